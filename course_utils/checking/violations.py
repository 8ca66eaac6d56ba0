"""Mistakes that any exercise can have, which show in a CallResult and need no model."""

from collections.abc import Sequence

from course_utils.checking.cases import Case
from course_utils.checking.runner import CallResult
from course_utils.exercises import Mistake

MUTATES_INPUT = Mistake(
    "mutates-input",
    "Your function changes an array that it was given, and the caller still needs that array.",
    "Which line writes into an argument, or into a slice of one? A slice shares its numbers.",
)
REUSES_RESULT = Mistake(
    "reuses-result",
    "The array that your function returned was changed by the next call: both calls share it.",
    "Where is your result first made: inside the function, once a call, or somewhere that lasts?",
)
LOOPS_IN_PYTHON = Mistake(
    "loops-in-python",
    "Your function loops in Python over a large input, and this exercise asks for array code.",
    "Which of your loops runs longer as the input grows? Can NumPy take that axis in one step?",
)
RETURNS_NOTHING = Mistake(
    "returns-nothing",
    "Your function hands nothing back, so its caller gets `None`. Printing only shows a value.",
    "Which statement hands a result to the caller, and does every path reach it?",
)
BORROWS_ANSWER = Mistake(
    "borrows-answer",
    "What your function returns comes from the course's own version, or from a library such as"
    " SciPy or PyTorch. Comparing with them is fine, but the answer has to be your own.",
    "How would you do one small case by hand? Start from that.",
)
ALL = (MUTATES_INPUT, REUSES_RESULT, LOOPS_IN_PYTHON, RETURNS_NOTHING, BORROWS_ANSWER)


def find_violations(case: Case, call_result: CallResult) -> list[Mistake]:
    """Return the rules that `call_result` broke on `case`, whatever its value."""
    budget = case.exercise.line_budget
    conditions = (
        (BORROWS_ANSWER, call_result.depends_on_reference),
        (MUTATES_INPUT, call_result.mutated_indices),
        (REUSES_RESULT, call_result.is_overwritten),
        (
            LOOPS_IN_PYTHON,
            budget and not call_result.error_info and call_result.line_count > budget(*case.args),
        ),
    )
    return [mistake for mistake, is_found in conditions if is_found]


def has_only_none_values(call_results: Sequence[CallResult]) -> bool:
    return call_results[0].error_info is None and all(
        call_result.value is None for call_result in call_results
    )
