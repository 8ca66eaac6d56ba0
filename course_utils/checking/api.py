"""What a lesson calls: `check`, `hint`, `ready` and `assert_complete`."""

import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from types import FunctionType
from typing import Any

from course_utils.checking.blocks import Block, Paragraph, Verbatim, render_html, render_text
from course_utils.checking.cases import get_cases
from course_utils.checking.dependencies import find_dependencies
from course_utils.checking.feedback import COLOURS, Feedback
from course_utils.checking.formatting import join_items
from course_utils.checking.locating.findings import Findings
from course_utils.checking.locating.locator import Locator
from course_utils.checking.medium import Medium
from course_utils.checking.runner import CallResult, run_answer
from course_utils.checking.scoring import Evaluation, Status, evaluate_answer
from course_utils.checking.values import copy_arguments
from course_utils.checking.violations import BORROWS_ANSWER
from course_utils.exercises import Args, Exercise, find_exercise, find_lesson, find_lesson_of

_hint_counts: Counter[str] = Counter()


class _Displayable(ABC):
    """Shows itself in a notebook, and as plain text anywhere else."""

    @abstractmethod
    def _build_blocks(self, is_illustrated: bool) -> list[Block]: ...

    def _get_colour(self) -> str:
        return "#0e8ad8"

    def __repr__(self) -> str:
        return render_text(self._build_blocks(is_illustrated=False))

    def _repr_mimebundle_(self, *_: object, **__: object) -> dict[str, str]:
        html = render_html(self._build_blocks(is_illustrated=True), self._get_colour())
        return {"text/plain": repr(self), "text/html": html}


@dataclass(frozen=True, repr=False)
class Result(_Displayable):
    """What `check` returns. It is true if the answer passed, and `str` gives the feedback."""

    evaluation: Evaluation
    # The other exercises that made this answer fail; None for one that is not defined.
    failed_dependencies: Mapping[str, Result | None]
    alias: str | None = None
    locator: Locator | None = None

    @property
    def status(self) -> Status:
        return "failed" if self.evaluation.uses_reference_dependencies else self.evaluation.status

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    @property
    def mistakes(self) -> tuple[str, ...]:
        ids = [mistake.id for mistake in self.evaluation.mistakes]
        for result in self.failed_dependencies.values():
            ids += () if result is None else result.mistakes
        return tuple(dict.fromkeys(ids))

    @property
    def args(self) -> Args:
        """The arguments of the failing case, to experiment with."""
        failure = self.evaluation.failure
        args = failure.case.args if failure else ()
        return copy_arguments(args)

    def render_page_html(self) -> str:
        """Return the feedback as HTML for the site, which has buttons in place of cells."""
        blocks = self._build_blocks(is_illustrated=True, medium=Medium.SITE)
        return render_html(blocks, self._get_colour())

    def _get_colour(self) -> str:
        return COLOURS[self.status]

    def _build_blocks(self, is_illustrated: bool, medium: Medium = Medium.NOTEBOOK) -> list[Block]:
        findings = self.locator.findings if self.locator else Findings()
        feedback = Feedback(self.evaluation, medium, self.alias, findings)
        if not self.evaluation.uses_reference_dependencies:
            return feedback.build_blocks(is_illustrated)
        name = self.evaluation.exercise.name
        names = join_items(f"`{dependency}`" for dependency in self.failed_dependencies)
        if self.evaluation.status == "passed":
            text = f"The fault is in {names}: with a right version, your `{name}` passes."
            blocks: list[Block] = [
                Paragraph(text, f"{name}: waiting for {join_items(self.failed_dependencies)}.")
            ]
        else:
            text = f"It calls {names}, which needs work too. A right version stood in for it here."
            blocks = [*feedback.build_blocks(is_illustrated), Paragraph(text)]
        for dependency, result in self.failed_dependencies.items():
            if result is None:
                text = (
                    "Define it in its own exercise above."
                    if medium is Medium.SITE
                    else "Run the cell that defines it."
                )
                blocks.append(Paragraph(text, f"{dependency}: not defined."))
            else:
                blocks += result._build_blocks(is_illustrated, medium)
        return blocks


def check(name: str, function: object) -> Result:
    """Test `function` as the answer to the exercise `name`.

    Returns a Result, which shows its feedback in a notebook. A bad answer never raises. Raises
    ValueError for an unknown `name`, and KeyboardInterrupt if the user interrupts the answer.
    """
    exercise, namespace = find_exercise(name), sys._getframe(1).f_globals
    alias = function.__name__ if isinstance(function, FunctionType) else name
    result = _check_answer(exercise, function, is_shown=True)
    return replace(result, alias=alias if namespace.get(alias) is function else None)


def _check_answer(
    exercise: Exercise, answer: object, dependents: tuple[str, ...] = (), *, is_shown: bool = False
) -> Result:
    """Check `answer` and, if it fails, its dependencies that are not among `dependents`.

    Only a result that `is_shown` can locate the error.
    """
    cases = get_cases(exercise)
    calls = [case.args for case in cases]
    call_results = run_answer(exercise, answer, calls)
    failed_dependencies: dict[str, Result | None] = {}

    def retry_with_references() -> tuple[CallResult, ...] | None:
        is_borrowed = any(result.depends_on_reference for result in call_results)
        chain = (*dependents, exercise.name)
        for name, namespace in find_dependencies(exercise, answer).items():
            if name not in namespace:
                failed_dependencies[name] = None
            elif name not in chain:
                result = _check_answer(
                    find_exercise(name), namespace[name], chain, is_shown=is_shown
                )
                # A dependency that only borrows is harmless, unless its value is what is returned.
                if not result.passed and (is_borrowed or not _is_correct_but_borrowed(result)):
                    failed_dependencies[name] = result
        if not failed_dependencies:
            return None
        return run_answer(exercise, answer, calls, uses_reference_dependencies=True)

    evaluation = evaluate_answer(exercise, cases, call_results, retry_with_references)
    return Result(
        evaluation,
        failed_dependencies if evaluation.uses_reference_dependencies else {},
        locator=Locator(evaluation, answer) if is_shown else None,
    )


def _is_correct_but_borrowed(result: Result) -> bool:
    return all(result.evaluation.is_correct) and result.mistakes == (BORROWS_ANSWER.id,)


@dataclass(frozen=True, repr=False)
class Hints(_Displayable):
    exercise: Exercise
    count: int

    def _build_blocks(self, is_illustrated: bool) -> list[Block]:
        hints = self.exercise.hints
        blocks: list[Block] = []
        for step, text in enumerate(hints[: self.count], start=1):
            blocks += build_hint_blocks(text, f"Hint {step} of {len(hints)}.")
        if self.count < len(hints):
            return [*blocks, Paragraph("Run this cell again for the next hint.")]
        location = (
            f"`solutions/{find_lesson_of(self.exercise).stem}.ipynb` in the course's repository"
        )
        return [*blocks, Paragraph(f"Still stuck? A worked solution is in {location}.")]


def build_hint_blocks(text: str, lead: str = "") -> list[Block]:
    """Return the hint `text` as a paragraph after `lead`, and any code after a blank line."""
    prose, _, outline = text.partition("\n\n")
    return [Paragraph(prose, lead), Verbatim("", outline)] if outline else [Paragraph(prose, lead)]


def hint(name: str) -> Hints:
    """Return the hints for the exercise `name`, one more at each call.

    They give the idea, the method and nearly the code. Raises ValueError for an unknown `name`.
    """
    exercise = find_exercise(name)
    _hint_counts[name] += 1
    return Hints(exercise, _hint_counts[name])


def ready(*names: str) -> bool:
    """Return whether the caller's functions called `names` pass, and print those that do not.

    Raises ValueError for an unknown name.
    """
    unfinished = _find_unfinished(names, sys._getframe(1).f_globals)
    if unfinished:
        print(f"This cell waits for {join_items(unfinished)}. Run it again once the check passes.")
    return not unfinished


class Incomplete(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).splitlines()


def assert_complete(lesson: str, *, optional: Collection[str] = ()) -> None:
    """Check the caller's answers to every exercise of `lesson`, a number or a notebook's name.

    The exercises named in `optional` are not required.
    Raises AssertionError with the exercises that do not pass, or ValueError for an unknown lesson.
    """
    found_lesson = find_lesson(lesson)
    names = tuple(e.name for e in found_lesson.exercises if e.name not in optional)
    unfinished = _find_unfinished(names, sys._getframe(1).f_globals, optional)
    if unfinished:
        remaining = "".join(f"\n  {name}: {state}" for name, state in unfinished.items())
        raise Incomplete(
            f"Lesson {found_lesson.number} is not complete yet. Still to do:{remaining}"
        )
    summary = f": {join_items(names)} passed" if names else ""
    print(f"Lesson {found_lesson.number} is complete{summary}.")


def _find_unfinished(
    names: tuple[str, ...], namespace: Mapping[str, Any], optional: Collection[str] = ()
) -> dict[str, str]:
    states = {}
    for name in names:
        exercise = find_exercise(name)
        if name not in namespace:
            states[name] = "not defined (run its cell)"
        elif not _is_finished(result := _check_answer(exercise, namespace[name]), optional):
            states[name] = _describe_state(result)
    return states


def _is_finished(result: Result | None, optional: Collection[str]) -> bool:
    """As in grading, an `optional` dependency, direct or not, does not hold back a right answer."""
    return (
        result is not None
        and result.evaluation.status == "passed"
        and all(
            name in optional or _is_finished(dependency, optional)
            for name, dependency in result.failed_dependencies.items()
        )
    )


def _describe_state(result: Result) -> str:
    if result.status == "unanswered":
        return "not answered"
    if result.evaluation.status == "passed":
        return f"waiting for {join_items(result.failed_dependencies)}"
    return f"not right yet ({', '.join(result.mistakes) or 'see its check'})"
