"""The result of grading one exercise of one notebook."""

from dataclasses import dataclass
from typing import Literal

from course_utils.checking.rubric import RubricRowResult

Status = Literal["passed", "failed", "unanswered", "ungraded"]
TIMEOUT_NOTE = "It ran out of time on a case, and was stopped."


@dataclass(frozen=True)
class ExerciseResult:
    exercise: str
    status: Status
    fraction: float | None = None  # of the exercise's points, from 0 to 1; None when ungraded
    mistakes: tuple[str, ...] = ()  # ids
    rubric_rows: tuple[RubricRowResult, ...] = ()  # empty when the answer could not be tried
    code: str = ""  # the definition that counted, with the statements that it needs
    feedback_text: str = ""
    feedback_html: str = ""  # an escaped, self-contained fragment with no solution in it
    notes: tuple[str, ...] = ()  # sentences for student and instructor; the cause if ungraded
    needs_review: bool = False  # a person should read the notes
    imports: tuple[str, ...] = ()  # modules it needs that do not come with Python or the course


def build_ungraded_result(exercise: str, cause: str, code: str = "") -> ExerciseResult:
    """Return a result without points for `exercise`, with `cause` as its note."""
    return ExerciseResult(exercise, "ungraded", code=code, notes=(cause,), needs_review=True)


def build_grader_error(exercise: str, detail: str) -> ExerciseResult:
    """Return an ungraded result for `exercise` after the internal error `detail`."""
    return build_ungraded_result(exercise, f"The grader failed on this answer: {detail}")
