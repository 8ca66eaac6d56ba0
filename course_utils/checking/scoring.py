"""Compare call results with expected values: the status, the points and the mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from course_utils.checking import violations
from course_utils.checking.cases import Case
from course_utils.checking.diagnosis import diagnose_mistakes
from course_utils.checking.rubric import RubricRowResult, score_rubric
from course_utils.checking.runner import CallResult, ErrorKind
from course_utils.checking.values import Value, find_differences, is_identical
from course_utils.exercises import Exercise, Kind, Mistake

type Status = Literal["passed", "failed", "unanswered"]


class Difference(NamedTuple):
    """Where a returned value first differs from the expected one."""

    part: int | None  # of a result with several parts, to which the other fields then refer
    actual: Value
    expected: Value
    cell_index: tuple[int, ...] | None  # None unless the shapes agree and a cell differs


class Failure(NamedTuple):
    case: Case
    call_result: CallResult
    is_value_correct: bool

    @property
    def difference(self) -> Difference:
        case, part, index = self.case, None, None
        actual, expected = self.call_result.value, case.expected
        if (
            isinstance(actual, tuple)
            and isinstance(expected, tuple)
            and len(actual) == len(expected)
        ):
            pairs = list(zip(actual, expected, strict=True))
            part = next((i for i, pair in enumerate(pairs) if not case.is_close(*pair)), 0)
            actual, expected = pairs[part]
        if (
            isinstance(actual, np.ndarray)
            and isinstance(expected, np.ndarray)
            and actual.shape == expected.shape
        ):
            differing = find_differences(actual, expected, case.exercise.tolerance, case.scale)
            index = tuple(np.argwhere(differing)[0].tolist()) if differing.any() else None
        return Difference(part, actual, expected, index)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The result of an answer to `exercise`, from one of `call_results` for each of `cases`."""

    exercise: Exercise
    cases: Sequence[Case]
    call_results: Sequence[CallResult]
    uses_reference_dependencies: bool = False  # in place of the other exercises that it calls

    @cached_property
    def is_correct(self) -> list[bool]:
        """For each case, whether the answer returned the expected value."""
        return [
            call_result.error_info is None and case.is_close(call_result.value, case.expected)
            for case, call_result in zip(self.cases, self.call_results, strict=True)
        ]

    @cached_property
    def _violations(self) -> list[list[Mistake]]:
        return list(map(violations.find_violations, self.cases, self.call_results, strict=True))

    @cached_property
    def _all_violations(self) -> set[Mistake]:
        return {violation for per_call in self._violations for violation in per_call}

    @cached_property
    def status(self) -> Status:
        if all(
            result.error_info and result.error_info.name == "NotImplementedError"
            for result in self.call_results
        ):
            return "unanswered"
        return "passed" if all(self.is_correct) and not self._all_violations else "failed"

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        if violations.BORROWS_ANSWER in self._all_violations:
            return (violations.BORROWS_ANSWER,)
        seen = [mistake for mistake in violations.ALL if mistake in self._all_violations]
        if self.status == "unanswered":
            return tuple(seen)
        if violations.has_only_none_values(self.call_results):
            return violations.RETURNS_NOTHING, *seen
        return *diagnose_mistakes(
            self.exercise, self.cases, self.call_results, self.is_correct
        ), *seen

    @cached_property
    def failed_kinds(self) -> frozenset[Kind]:
        return frozenset(
            case.kind
            for case, is_correct in zip(self.cases, self.is_correct, strict=True)
            if not is_correct
        )

    @cached_property
    def rubric_rows(self) -> tuple[RubricRowResult, ...]:
        return score_rubric(self.exercise, self.failed_kinds, self._all_violations)

    @property
    def fraction(self) -> float:
        """The part of the exercise's points that the answer earned, from 0 to 1."""
        return round(sum(row.earned_fraction for row in self.rubric_rows), 9)

    @cached_property
    def failure(self) -> Failure | None:
        """The simplest failing case, or None if the answer passed."""
        seen = zip(
            map(Failure, self.cases, self.call_results, self.is_correct, strict=True),
            self._violations,
            strict=True,
        )
        failures = [failure for failure, found in seen if found or not failure.is_value_correct]
        return min(failures, key=_rank_failure, default=None)


def _rank_failure(failure: Failure) -> tuple[int, ...]:
    case, call_result, is_value_correct = failure
    was_not_run = (
        call_result.error_info is not None and call_result.error_info.kind is ErrorKind.NOT_RUN
    )
    cell_count = 0 if case.is_small else sum(array.size for array in case.arrays)
    return was_not_run, is_value_correct, cell_count, not case.is_tiny


def evaluate_answer(
    exercise: Exercise,
    cases: Sequence[Case],
    call_results: Sequence[CallResult],
    retry: Callable[[], Sequence[CallResult] | None] | None = None,
) -> Evaluation:
    """Evaluate `call_results`, one for each of `cases`.

    If they do not pass, `retry` is called for the results with reference dependencies, or None.
    Those count if they differ and score no less, so a dependency's error is charged only once.
    """
    evaluation = Evaluation(exercise, cases, call_results)
    if retry is None or evaluation.status == "passed":
        return evaluation
    if (retry_results := retry()) is None:
        return evaluation
    retried = Evaluation(exercise, cases, retry_results, uses_reference_dependencies=True)
    is_unchanged = retried._violations == evaluation._violations and all(
        map(_is_same_outcome, call_results, retry_results, strict=True)
    )
    return evaluation if is_unchanged or retried.fraction < evaluation.fraction else retried


def _is_same_outcome(a: CallResult, b: CallResult) -> bool:
    error_names = [result.error_info and result.error_info.name for result in (a, b)]
    return is_identical(a.value, b.value) and error_names[0] == error_names[1]
