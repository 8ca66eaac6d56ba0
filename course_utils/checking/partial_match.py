"""Name a known mistake in an answer that also has an unknown one.

A single unknown mistake can resemble a known one on a few cases. So the calls must show two
independent causes: each where the other has no effect.
"""

from collections.abc import Sequence

import numpy as np

from course_utils.checking.mistake_search import MistakeSearch, ObservedCall, Variant
from course_utils.checking.simulation import Simulation, is_same_behaviour, simulate_call
from course_utils.exercises.declaration import Kind, Mistake, Options

_MIN_EVIDENCE_COUNT = 2  # wrong values that the known mistake reproduces
_MIN_EVIDENCE_FRACTION = 0.75  # of the unmixed cases on which it would change the value


def find_partial_match(variants: Sequence[Variant], calls: Sequence[ObservedCall]) -> set[Mistake]:
    """Return the one mistake among `variants` that `calls` prove best, or an empty set."""
    counts = [
        (mistake, _count_evidence(options, calls))
        for mistake, options in MistakeSearch(variants, calls).list_suspects()
    ]
    max_count = max((count for _, count in counts), default=0)
    best = {mistake for mistake, count in counts if count == max_count}
    return best if len(best) == 1 and max_count >= _MIN_EVIDENCE_COUNT else set()


def find_match_beside_errors(
    variant_groups: Sequence[Sequence[Variant]], calls: Sequence[ObservedCall]
) -> set[Mistake]:
    """Return one mistake, from the first group that has it, that explains every returned value.

    It must show on the basic cases, and none of them may raise: the errors then have another cause.
    """
    basic_calls = [call for call in calls if call.case.kind is call.case.exercise.kinds[0]]
    wrong_count = sum(not call.is_correct for call in basic_calls)
    if wrong_count < _MIN_EVIDENCE_COUNT or any(call.result.error_info for call in basic_calls):
        return set()
    returned = [call for call in calls if call.result.error_info is None]
    found = (MistakeSearch(variants, returned).find_single_mistake() for variants in variant_groups)
    return next(filter(None, found), set())


def _count_evidence(options: Options, calls: Sequence[ObservedCall]) -> int:
    """Return how many wrong values `options` reproduce, or 0 if `calls` do not prove them."""
    evidence_kinds: list[Kind] = []  # one entry for each reproduced value
    other_kinds: set[Kind] = set()  # where the answer is wrong and `options` have no effect
    affected_count, simulation = 0, Simulation.from_options(options)
    for case, result, is_correct, _ in calls:
        modelled = simulate_call(case, simulation)
        if modelled is None:
            affected_count += not case.kind.mixed
            continue
        is_match = is_same_behaviour(case, result, modelled)
        if not is_match and (is_correct or case.kind is case.exercise.kinds[0]):
            return 0
        if case.is_close(modelled.value, case.expected):
            if not is_match:
                other_kinds.add(case.kind)
        elif not case.kind.mixed:
            affected_count += 1
            is_empty = isinstance(result.value, np.ndarray) and not result.value.size
            if is_match and result.error_info is None and not is_empty:
                evidence_kinds.append(case.kind)
    is_independent = other_kinds.difference(evidence_kinds) and set(evidence_kinds) - other_kinds
    is_frequent = len(evidence_kinds) >= _MIN_EVIDENCE_FRACTION * affected_count
    return len(evidence_kinds) if is_independent and is_frequent else 0
