"""What a feedback page tells the student to do first, chosen from the diagnosis."""

from dataclasses import dataclass

from course_utils.checking.diagnosis import list_mistakes
from course_utils.exercises import Exercise, Mistake
from course_utils.grading.gradebook.scores import ExerciseScore, StudentScore
from course_utils.grading.results import TIMEOUT_NOTE

_CHECK_AGAIN = "run its `check` cell until it passes."


@dataclass(frozen=True)
class Advice:
    exercise: str
    finding: str
    next_step: str


def find_mistake(exercise: Exercise, mistake_id: str) -> Mistake | None:
    """Return the mistake or violation `mistake_id` of `exercise`, if this version knows it."""
    return next((x for x in list_mistakes(exercise) if x.id == mistake_id), None)


def build_advice(score: StudentScore) -> Advice | None:
    """Return advice on the first unfinished exercise, since later ones may call it."""
    lessons = [x for x in score.lessons if x.notebook and x.points.final != x.points.maximum]
    first = next((x for lesson in lessons for x in lesson.exercises if x.is_unfinished), None)
    return Advice(first.exercise.name, *_diagnose_exercise(first)) if first else None


def select_hints(score: ExerciseScore) -> tuple[str, ...]:
    """Return the general hints, if the answer lacks the idea that they give.

    A named mistake has its own question, and an answer that passes the first rubric row has the
    method already. The last hint is nearly the solution.
    """
    result = score.result
    has_no_method = result.rubric_rows and not result.rubric_rows[0].passed and not result.mistakes
    is_needed = score.is_unfinished and (result.status == "unanswered" or has_no_method)
    return tuple(score.exercise.hints[:-1]) if is_needed else ()


def _diagnose_exercise(score: ExerciseScore) -> tuple[str, str]:
    result = score.result
    if result.status == "unanswered":
        return "It is not answered yet.", f"Read its hints below, write it, and {_CHECK_AGAIN}"
    if TIMEOUT_NOTE in result.notes:
        step = "Follow its loops on the input below: what should end each one? Then mend it, and"
        return "It does not finish on some inputs.", f"{step} {_CHECK_AGAIN}"
    if result.mistakes and (mistake := find_mistake(score.exercise, result.mistakes[0])):
        return mistake.finding, f"{mistake.question} Then mend your code, and {_CHECK_AGAIN}"
    if row := next((row for row in result.rubric_rows if not row.passed), None):
        step = "Work out the failing input below by hand, find where your code first differs, and"
        return f"It does not yet meet this rule: “{row.label}”.", f"{step} {_CHECK_AGAIN}"
    step = "Read the note below, restart the kernel, run all cells, and"
    return "It could not be run to the end.", f"{step} {_CHECK_AGAIN}"
