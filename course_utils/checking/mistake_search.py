"""Find the known mistakes that behave as an answer did, on every case.

A beam search starts from the correct model. It takes the smallest calls still unexplained, adds
each mistake that would explain one, and continues from the best candidates. It reports only a
hypothesis that no call contradicts, and only the mistakes that all alternatives share.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from course_utils.checking.cases import Case
from course_utils.checking.runner import CallResult
from course_utils.checking.simulation import Simulation, is_same_behaviour, simulate_call
from course_utils.exercises.declaration import Kind, Mistake, Options

_MAX_MISTAKE_COUNT = 4
_BEAM_WIDTH = 4
_MAX_FALLBACK_CASE_COUNT = 12
_MAX_KIND_COUNT = 6  # two mistakes can show together in one kind of case, and apart in the next
_MIN_REPRODUCED_FRACTION = 0.1  # of the incorrect calls: combined mistakes leave most unspecified
_MAX_MASKED_CASE_COUNT = 2  # one mistake can hide another on a case or two

type Variant = tuple[Mistake, Options]


class _Comparison(Enum):
    """How a simulated call relates to the observed one."""

    UNSPECIFIED = auto()
    DIFFERENT = auto()
    SAME_ERROR_TYPE = auto()
    SAME = auto()


class ObservedCall(NamedTuple):
    case: Case
    result: CallResult
    is_correct: bool
    comparisons: dict[Simulation, _Comparison]  # a cache that the searches of one diagnosis share


class _Hypothesis(NamedTuple):
    """A set of mistakes, each in one of its variants."""

    variants: tuple[Variant, ...] = ()

    @property
    def options(self) -> Options:
        return {name: value for _, variant in self.variants for name, value in variant.items()}

    @property
    def mistakes(self) -> set[Mistake]:
        return {mistake for mistake, _ in self.variants}

    @property
    def simulation(self) -> Simulation:
        return Simulation.from_options(self.options)

    def is_consistent(self) -> bool:
        if len(self.variants) == 1:
            return True
        options = self.options.items()
        agreed = all(variant.items() <= options for _, variant in self.variants)
        return agreed and len(self.mistakes) == len(self.variants)


def _iter_exchanges(
    variants: tuple[Variant, ...], count: int, others: list[Variant]
) -> Iterator[_Hypothesis]:
    """Yield each way to remove `count` of `variants` and add one of `others`."""
    for kept in combinations(variants, len(variants) - count):
        yield from (_Hypothesis((*kept, other)) for other in others)


def _find_shared_mistakes(hypotheses: list[_Hypothesis]) -> set[Mistake]:
    return set.intersection(*(h.mistakes for h in hypotheses)) if hypotheses else set()


class _Candidate(NamedTuple):
    hypothesis: _Hypothesis
    unexplained_indices: list[int]  # the calls that contradict it, smallest first
    reproduced_count: int  # of the incorrect calls


class MistakeSearch:
    """A search among `variants` for the mistakes behind `calls`, of which some are incorrect."""

    def __init__(self, variants: Sequence[Variant], calls: Sequence[ObservedCall]) -> None:
        self._variants, self._calls = variants, calls
        self._cases = [call.case for call in calls]
        self._is_correct = [call.is_correct for call in calls]
        self._has_values = any(call.result.error_info is None for call in calls)
        self._size_order = sorted(range(len(calls)), key=lambda i: not self._cases[i].is_small)
        self._test_order = list(self._size_order)  # calls that reject hypotheses move to the front
        incorrect_indices = [i for i in self._size_order if not self._is_correct[i]]
        self._start = _Candidate(_Hypothesis(), incorrect_indices, 0)

    def find_single_mistake(self) -> set[Mistake]:
        """Return the one mistake that explains every call by itself, if no other does too."""
        fits = self._select_best_fits(self._iter_extensions(self._start))
        return _find_shared_mistakes([fit.hypothesis for fit in fits])

    def find_mistakes(self, *, tries_pairs: bool = True) -> set[Mistake]:
        """Return the fewest mistakes that explain every call; of alternatives, the shared ones.

        `tries_pairs` adds the slow search for two mistakes that never show apart.
        """
        start = self._start
        found = self._search_from(start, self._iter_extensions(start))
        if not found and tries_pairs:
            found = self._search_from(start, self._iter_pairs(start.unexplained_indices[0]))
        found = found or self._search_from(start, self._iter_extensions(start, _MAX_KIND_COUNT))
        return _find_shared_mistakes(found)

    def list_suspects(self) -> list[Variant]:
        """Return the variants that reproduce the smallest incorrect call of some kind."""
        return [h.variants[0] for h in self._iter_extensions(self._start, _MAX_KIND_COUNT)]

    def _search_from(
        self, start: _Candidate, hypotheses: Iterator[_Hypothesis]
    ) -> list[_Hypothesis]:
        steps = [(start, hypothesis) for hypothesis in hypotheses]
        for _ in range(_MAX_MISTAKE_COUNT):
            if fits := self._select_best_fits(hypothesis for _, hypothesis in steps):
                return self._collect_alternatives(fits)
            tested = (
                self._evaluate_hypothesis(
                    hypothesis, candidate.unexplained_indices, _MAX_MASKED_CASE_COUNT
                )
                for candidate, hypothesis in steps
            )
            ranked = sorted(
                filter(None, tested),
                key=lambda x: (-x.reproduced_count, len(x.unexplained_indices)),
            )
            steps = [
                (candidate, hypothesis)
                for candidate in ranked[:_BEAM_WIDTH]
                for hypothesis in self._iter_extensions(candidate)
            ]
        return []

    def _iter_extensions(self, candidate: _Candidate, kind_count: int = 1) -> Iterator[_Hypothesis]:
        """Yield `candidate` plus each mistake that explains a kind's smallest unexplained call."""
        by_kind: dict[Kind, list[int]] = {}
        for index in candidate.unexplained_indices:
            by_kind.setdefault(self._cases[index].kind, []).append(index)
        index_groups = [candidate.unexplained_indices, *list(by_kind.values())[1:kind_count]]
        for part in self._variants:
            hypothesis = _Hypothesis((*candidate.hypothesis.variants, part))
            if hypothesis.is_consistent():
                simulation = hypothesis.simulation
                if any(self._matches_first_specified(simulation, group) for group in index_groups):
                    yield hypothesis

    def _matches_first_specified(self, simulation: Simulation, indices: list[int]) -> bool:
        """Test the first of `indices` or, if the model leaves it unspecified, the next few."""
        first = bool(indices) and self._matches_call(simulation, indices[0])
        if first is not None:
            return first
        fallback_indices = indices[1 : _MAX_FALLBACK_CASE_COUNT + 1]
        return any(self._matches_call(simulation, index) for index in fallback_indices)

    def _iter_pairs(self, index: int) -> Iterator[_Hypothesis]:
        """Yield the pairs of mistakes that both affect call `index`, and explain it together."""
        case = self._cases[index]
        showing = [
            part
            for part in self._variants
            if (alone := simulate_call(case, Simulation.from_options(part[1])))
            and not case.is_close(alone.value, case.expected)
        ]
        for hypothesis in map(_Hypothesis, combinations(showing, 2)):
            if hypothesis.is_consistent() and self._matches_call(hypothesis.simulation, index):
                yield hypothesis

    def _evaluate_hypothesis(
        self, hypothesis: _Hypothesis, ignored_indices: list[int], allowed_count: int
    ) -> _Candidate | None:
        """Return None if over `allowed_count` calls outside `ignored_indices` contradict it."""
        simulation, unexplained_indices, reproduced_count = hypothesis.simulation, set(), 0
        for index in tuple(self._test_order):
            explained = self._matches_call(simulation, index)
            reproduced_count += bool(explained) and not self._is_correct[index]
            if explained is False:
                unexplained_indices.add(index)
                allowed_count -= index not in ignored_indices
                if allowed_count < 0:
                    self._test_order.remove(index)
                    self._test_order.insert(0, index)
                    return None
        return _Candidate(
            hypothesis, [i for i in self._size_order if i in unexplained_indices], reproduced_count
        )

    def _select_best_fits(self, hypotheses: Iterable[_Hypothesis]) -> list[_Candidate]:
        """Return those of `hypotheses` that no call contradicts and that reproduce the most."""
        tested = (
            self._evaluate_hypothesis(hypothesis, [], allowed_count=0)
            for hypothesis in hypotheses
            if hypothesis.is_consistent()
        )
        min_count = _MIN_REPRODUCED_FRACTION * self._is_correct.count(False)
        fits = [
            fit
            for fit in tested
            if fit
            and fit.reproduced_count > (min_count if len(fit.hypothesis.variants) > 1 else 0)
            and self._predicts_specific_result(fit.hypothesis.simulation)
        ]
        max_count = max((fit.reproduced_count for fit in fits), default=0)
        return [fit for fit in fits if fit.reproduced_count == max_count]

    def _predicts_specific_result(self, simulation: Simulation) -> bool:
        """Return whether `simulation` gives a value or an error's message on any case."""
        results = (simulate_call(self._cases[index], simulation) for index in self._size_order)
        return any(x and (not x.error_info or x.error_info.message) for x in results)

    def _collect_alternatives(self, fits: list[_Candidate]) -> list[_Hypothesis]:
        """Mistakes can mimic or cancel each other: search for a shorter fit, then equal ones."""
        variants = fits[0].hypothesis.variants
        if len(variants) == 1:
            return [fit.hypothesis for fit in fits]  # every single mistake has been tried
        own = [part for part in self._variants if part[0] in fits[0].hypothesis.mistakes]
        if shorter := self._select_best_fits(_iter_exchanges(variants, 2, own)):
            return self._collect_alternatives(shorter)
        others = [part for part in self._variants if part[0] not in fits[0].hypothesis.mistakes]
        candidates = [*(fit.hypothesis for fit in fits), *_iter_exchanges(variants, 1, others)]
        alternatives = [fit.hypothesis for fit in self._select_best_fits(candidates)]
        # One that only adds an ineffective option to another is no alternative.
        settings = [hypothesis.options.items() for hypothesis in alternatives]
        return [
            hypothesis
            for hypothesis in alternatives
            if not any(hypothesis.options.items() > other for other in settings)
        ]

    def _matches_call(self, simulation: Simulation, index: int) -> bool | None:
        """Return whether `simulation` reproduces call `index`, or None if that proves nothing."""
        call = self._calls[index]
        if (comparison := call.comparisons.get(simulation)) is None:
            comparison = call.comparisons[simulation] = _compare_call(call, simulation)
        # Unrelated mistakes raise the same type of error, so it counts only beside some values.
        if comparison is _Comparison.SAME_ERROR_TYPE:
            return self._has_values or None
        return None if comparison is _Comparison.UNSPECIFIED else comparison is _Comparison.SAME


def _compare_call(call: ObservedCall, simulation: Simulation) -> _Comparison:
    modelled = simulate_call(call.case, simulation)
    if modelled is None:
        return _Comparison.UNSPECIFIED
    if not is_same_behaviour(call.case, call.result, modelled):
        return _Comparison.DIFFERENT
    is_type_only = modelled.error_info and not modelled.error_info.message
    return _Comparison.SAME_ERROR_TYPE if is_type_only else _Comparison.SAME
