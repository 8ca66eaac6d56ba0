"""Search for the statements at which a small edit makes every case pass."""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import batched, groupby, islice
from typing import Any, NamedTuple

from course_utils.checking.cases import Case
from course_utils.checking.locating.copies import CopyFactory, call_copy
from course_utils.checking.locating.edits import Edit, list_edits
from course_utils.checking.locating.expression_edits import Scope, Tier
from course_utils.checking.locating.findings import RepairKind
from course_utils.checking.locating.program import SourceFunction
from course_utils.checking.locating.schemata import SELECTOR, can_merge, merge_mutants
from course_utils.checking.locating.trees import Replacements, find_parents, replace_nodes
from course_utils.checking.runner import run_answer
from course_utils.checking.scoring import Evaluation

# All bounds are counts, so that the result does not depend on the machine's speed.
_MAX_VERIFICATION_COUNT = 3
_MAX_STEP_COUNT = 250_000
_MAX_SCREEN_COUNT = 16  # of the cases that failed, and of those that passed
_BATCH_SIZE = 32  # of mutants that are compiled together
_COMPILE_ERRORS = SyntaxError, ValueError, TypeError  # such as `break` outside a loop

type Scopes = Mapping[SourceFunction, Mapping[ast.stmt, Scope]]


class Repair(NamedTuple):
    """Where the search succeeded. The edit itself is not kept."""

    statements: tuple[ast.stmt, ...]
    kind: RepairKind


class _Mutant(NamedTuple):
    function: SourceFunction
    edits: tuple[Edit, ...]

    @property
    def replacements(self) -> Replacements:
        return {old: new for edit in self.edits for old, new in edit.locate_nodes().items()}


type _Answer = Callable[..., Any]


class RepairSearch:
    """Tries edits of the statements in `scopes`, on the cases of the failed `evaluation`."""

    def __init__(self, factory: CopyFactory, evaluation: Evaluation, scopes: Scopes) -> None:
        self._factory, self._evaluation, self._scopes = factory, evaluation, scopes
        self._parents = {function: find_parents(function.tree) for function in scopes}
        self._verification_count = 0
        self._edits: dict[Tier, list[_Mutant]] = {}
        assert evaluation.failure
        results = zip(evaluation.cases, evaluation.is_correct, strict=True)
        ordered = sorted(results, key=lambda pair: sum(a.size for a in pair[0].arrays))
        self._failing_cases = [
            evaluation.failure.case,
            *_select_evenly([case for case, is_correct in ordered if not is_correct]),
        ]
        self._passing_cases = _select_evenly([case for case, is_correct in ordered if is_correct])
        # The best edit that corrects the reported case, breaks none, and is not enough.
        self._partial: tuple[int, _Mutant, list[Case]] | None = None

    def find_repair(self, max_candidate_count: int) -> Repair | None:
        """Return the first repair among `max_candidate_count` mutants, of one edit or two."""
        for mutant, answer in islice(self._iter_mutants(), max_candidate_count):
            if (
                self._verification_count == _MAX_VERIFICATION_COUNT
                or self._factory.limits.step_count > _MAX_STEP_COUNT
            ):
                break
            if answer and self._is_repair(mutant, answer):
                is_move = any(edit.is_move for edit in mutant.edits)
                return _build_repair(mutant, RepairKind.MOVE if is_move else RepairKind.CHANGE)
        if self._partial:
            remaining_count, mutant, _ = self._partial
            case_count = len(set(self._failing_cases))
            # Fewer corrected cases are likely to be a coincidence.
            if case_count - remaining_count >= max(3, case_count / 3):
                return _build_repair(mutant, RepairKind.PARTIAL)
        return None

    def _iter_mutants(self) -> Iterator[tuple[_Mutant, _Answer | None]]:
        extended = None
        for tier in Tier:
            yield from self._iter_copies(self._list_mutants(tier))
            if tier is not Tier.COMMON and self._partial and self._partial[1] is not extended:
                _, extended, remaining_cases = self._partial
                self._failing_cases.insert(0, remaining_cases[0])
                yield from self._iter_copies(self._iter_extensions(extended))
                del self._failing_cases[0]

    def _iter_extensions(self, base: _Mutant) -> Iterator[_Mutant]:
        [first] = base.edits
        for mutant in self._list_mutants(Tier.COMMON):
            [second] = mutant.edits
            if mutant.function is base.function and not (first.is_move or second.is_move):
                yield _Mutant(base.function, (first, second))

    def _list_mutants(self, tier: Tier) -> list[_Mutant]:
        if tier not in self._edits:
            self._edits[tier] = [
                _Mutant(function, (edit,))
                for function, scopes in self._scopes.items()
                for edit in list_edits(self._parents[function], scopes, tier)
            ]
        return self._edits[tier]

    def _iter_copies(self, mutants: Iterable[_Mutant]) -> Iterator[tuple[_Mutant, _Answer | None]]:
        """Yield each of `mutants` with its copy of the answer, or None if it does not compile."""
        for function, group in groupby(mutants, lambda mutant: mutant.function):
            for batch in batched(group, _BATCH_SIZE, strict=False):
                replacements, codes = [mutant.replacements for mutant in batch], None
                with suppress(*_COMPILE_ERRORS):
                    mergeable = [x if can_merge(x) else {} for x in replacements]
                    tree = merge_mutants(function.tree, self._parents[function], mergeable)
                    codes = self._factory.compile_trees({function: tree})
                for index, mutant in enumerate(batch):
                    if codes and can_merge(replacements[index]):
                        yield mutant, self._factory.bind_codes(codes, {SELECTOR: index})
                    else:
                        yield mutant, self._build_copy(mutant)

    def _build_copy(self, mutant: _Mutant) -> _Answer | None:
        function = mutant.function
        tree = replace_nodes(function.tree, self._parents[function], mutant.replacements)
        try:
            return self._factory.build_copy({function: tree})
        except _COMPILE_ERRORS:
            return None

    def _is_repair(self, mutant: _Mutant, answer: _Answer) -> bool:
        if not _is_passed(answer, self._failing_cases[0]):
            return False
        for case in self._passing_cases:
            if not _is_passed(answer, case):
                self._passing_cases.remove(case)
                self._passing_cases.insert(0, case)  # it is likely to reject the next mutant too
                return False
        remaining_cases = [case for case in self._failing_cases if not _is_passed(answer, case)]
        if not remaining_cases:
            unmerged = self._build_copy(mutant)
            return unmerged is not None and self._verify_repair(unmerged)
        if len(mutant.edits) == 1 and (
            not self._partial or len(remaining_cases) < self._partial[0]
        ):
            self._partial = len(remaining_cases), mutant, remaining_cases
        return False

    def _verify_repair(self, answer: _Answer) -> bool:
        """Run the whole check, which also finds violations."""
        self._verification_count += 1
        exercise, cases = self._evaluation.exercise, self._evaluation.cases
        step_count = self._factory.limits.step_count
        call_results = run_answer(exercise, answer, [case.args for case in cases])
        self._factory.limits.step_count = step_count
        failure = Evaluation(exercise, cases, call_results).failure
        if failure:
            self._failing_cases.append(failure.case)
        return failure is None


def _build_repair(mutant: _Mutant, kind: RepairKind) -> Repair:
    statements = dict.fromkeys(statement for edit in mutant.edits for statement in edit.statements)
    return Repair(tuple(statements), kind)


def _select_evenly(cases: Sequence[Case]) -> list[Case]:
    """Select from the first three quarters of `cases`, since the largest are slow."""
    candidates = cases[: max(len(cases) * 3 // 4, 2)]
    return list(candidates[:: len(candidates) // _MAX_SCREEN_COUNT + 1])


def _is_passed(answer: _Answer, case: Case) -> bool:
    result = call_copy(answer, case.args)
    return not (result.error_info or result.mutated_indices) and case.is_close(
        result.value, case.expected
    )
