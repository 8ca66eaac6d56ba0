"""Name an answer's mistakes, from the most specific explanation to the most general."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from course_utils.checking import violations
from course_utils.checking.cases import Case
from course_utils.checking.error_mistakes import (
    ERROR_MISTAKES,
    REJECTS_VALID_INPUT,
    SYMPTOM_IDS,
    find_error_mistake,
)
from course_utils.checking.mistake_search import MistakeSearch, ObservedCall, Variant
from course_utils.checking.partial_match import find_match_beside_errors, find_partial_match
from course_utils.checking.result_mistakes import (
    COMBINABLE_IDS,
    RESULT_MISTAKES,
    iter_result_variants,
)
from course_utils.checking.runner import CallResult
from course_utils.exercises import Exercise, Mistake

_PARTIAL_NOTE = "This explains only some of your wrong results, so something else is wrong too."


def list_mistakes(exercise: Exercise) -> list[Mistake]:
    """Return every mistake that an answer to `exercise` can be given, one for each id."""
    by_id: dict[str, Mistake] = {}
    for mistake in (*exercise.mistakes, *RESULT_MISTAKES, *ERROR_MISTAKES, *violations.ALL):
        by_id.setdefault(mistake.id, mistake)
    return list(by_id.values())


def diagnose_mistakes(
    exercise: Exercise,
    cases: Sequence[Case],
    call_results: Sequence[CallResult],
    is_correct: Sequence[bool],
) -> tuple[Mistake, ...]:
    """Return the mistakes that `call_results` prove, given which of `cases` they got right."""
    if all(is_correct):
        return ()
    calls = [ObservedCall(*call, {}) for call in zip(cases, call_results, is_correct, strict=True)]
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        found, is_partial = _find_mistakes(exercise, calls)
    ordered = (*exercise.mistakes, *RESULT_MISTAKES, *ERROR_MISTAKES)
    mistakes = list({mistake.id: mistake for mistake in ordered if mistake in found}.values())
    if mistakes and is_partial:
        mistakes[-1] = replace(mistakes[-1], question=f"{mistakes[-1].question} {_PARTIAL_NOTE}")
    return tuple(mistakes)


def _find_mistakes(exercise: Exercise, calls: list[ObservedCall]) -> tuple[set[Mistake], bool]:
    """Return the mistakes behind `calls`, and whether they leave some of them unexplained."""
    variants = [(mistake, options) for mistake in exercise.mistakes for options in mistake.variants]
    proved = _find_error_mistakes(calls)
    errors = set(filter(None, proved))
    # The answer's own `raise` could pass for an error that a model predicts.
    if REJECTS_VALID_INPUT not in errors:
        search = MistakeSearch(variants, calls)
        found = (
            search.find_single_mistake()
            or MistakeSearch(_list_result_variants(calls), calls).find_single_mistake()
            or search.find_mistakes()
        )
        if found:
            return found, False

    calls = [call for call, mistake in zip(calls, proved, strict=True) if mistake is None]
    if all(call.is_correct for call in calls):
        return errors, False
    combinable = [v for v in _list_result_variants(calls) if v[0].id in COMBINABLE_IDS]
    search = MistakeSearch([*variants, *combinable], calls)
    if found := search.find_mistakes(tries_pairs=False):
        return found | errors, False
    found = find_partial_match(variants, calls) or find_match_beside_errors(
        [variants, _list_result_variants(calls)], calls
    )
    return found | errors, True


def _find_error_mistakes(calls: list[ObservedCall]) -> list[Mistake | None]:
    """Return, for each of `calls`, the mistake that it proves by itself, or None."""
    proved = [None if call.is_correct else find_error_mistake(call.result) for call in calls]
    if all(mistake or call.is_correct for call, mistake in zip(calls, proved, strict=True)):
        return proved
    return [None if mistake and mistake.id in SYMPTOM_IDS else mistake for mistake in proved]


def _list_result_variants(calls: list[ObservedCall]) -> list[Variant]:
    case, result, *_ = next(call for call in calls if not call.is_correct)
    return list(iter_result_variants(case, result.value))
