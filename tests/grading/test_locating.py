"""The student's own line in the grader's feedback, found in the sandbox."""

import sys
from types import SimpleNamespace

import pytest

from course_utils.grading.execution import Sandbox
from course_utils.grading.export.advice import _diagnose_exercise
from tests.grading.in_process import grade_in_process
from tests.grading.notebooks import MAX_POOL, NUMPY, POOL_OUT, grade_all

UNNAMED = MAX_POOL.replace("j * s + kw]", "j * s + kw + abs(kh - kw) * i]")
NAMED = MAX_POOL.replace(".max()", ".max(initial=0)")
# Only a guarded copy has the global `__step`.
CRASHES_WHEN_COPIED = UNNAMED.replace(
    "    s = ", "    if '__step' in max_pool.__globals__: __import__('os')._exit(1)\n    s = "
)


@pytest.fixture(scope="module")
def results():
    answers = {"unnamed": UNNAMED, "named": NAMED, "crashes": CRASHES_WHEN_COPIED}
    notebooks = {student: [NUMPY, POOL_OUT, answer] for student, answer in answers.items()}
    graded = grade_all(notebooks, Sandbox() if sys.platform == "linux" else None)
    return {student: exercises["max_pool"] for student, exercises in graded.items()}


def test_an_unnamed_error_is_located_by_repair(results):
    result = results["unnamed"]
    for feedback in (result.feedback_text, result.feedback_html):
        assert "Look at line 5." in feedback
        assert "A change to this line alone makes every case of the notebook" in feedback


def test_a_named_mistake_is_traced_without_a_search(results):
    text = results["named"].feedback_text
    assert "Start at line 5." in text
    assert "`max(-3, -1, -6, -2) = -1`" in text


def test_the_line_is_found_without_a_seed_as_in_course_check():
    result = grade_in_process([NUMPY, POOL_OUT, NAMED])["max_pool"]
    assert "Start at line 5." in result.feedback_text


def test_the_advice_on_an_endless_loop_says_that_it_does_not_finish():
    result = grade_in_process(["def pool_out(n, k, s):\n    while n: pass"])["pool_out"]
    finding, _ = _diagnose_exercise(SimpleNamespace(result=result))
    assert finding == "It does not finish on some inputs."


def test_a_crash_while_locating_costs_only_the_lines(results):
    crashed, located = results["crashes"], results["unnamed"]
    assert (crashed.status, crashed.rubric_rows) == ("failed", located.rubric_rows)
    assert crashed.fraction == located.fraction > 0
    assert "not yet" in crashed.feedback_text
    assert "→ line" not in crashed.feedback_text
