"""The answers of `tests/answers` get the same marks in the WebAssembly sandbox as in this process.

All of them take minutes, so a sample runs unless COURSE_ALL_ANSWERS is set, as it is in CI.
"""

import os
from pathlib import Path

import numpy as np
import pytest

from course_utils.checking.cases import get_cases
from course_utils.checking.runner import run_answer
from course_utils.checking.scoring import Evaluation
from course_utils.exercises import find_exercise, iter_exercises, iter_lessons
from course_utils.grading.execution import ResourceLimits, Task
from course_utils.grading.execution.grader import grade_notebook
from course_utils.grading.extraction import read_notebook
from course_utils.grading.replay.protocol import Position, Request, Step, Target
from course_utils.grading.sandbox.wasm import process
from tests import answers
from tests.grading.in_deno import open_runner
from tests.grading.notebooks import MAX_POOL, POOL_OUT, SMALL_LIMITS

SAMPLE_STEP = 1 if os.environ.get("COURSE_ALL_ANSWERS") else 30
ANSWERS = answers.list_sorted_answers()
# The answers' modules import it; an answer that uses it gets an error, as a student's would.
SCIPY = """
class Missing:
    def __getattr__(self, name):
        raise ModuleNotFoundError("scipy")
signal = ndimage = Missing()
"""
RUNNING_MAXIMUM = MAX_POOL.replace(".max()", ".max(initial=START)")
# Each would overflow, or start too high, if the size of an integer mattered.
INTEGER_ANSWERS = [
    ("max_pool", MAX_POOL.replace("s)))", "s)), dtype=int)")),
    ("max_pool", MAX_POOL.replace(".max()", ".astype(int).max()")),
    ("max_pool", RUNNING_MAXIMUM.replace("START", "-sys.maxsize")),
    ("max_pool", RUNNING_MAXIMUM.replace("START", "np.iinfo(int).min")),
    (
        "count_weights",
        "def count_weights(layer, h, w, c, k):\n"
        "    units = 1 if layer == 'shared' else np.prod([h - k + 1, w - k + 1])\n"
        "    return units * np.prod([h, w, c] if layer == 'dense' else [k, k, c])",
    ),
]


@pytest.fixture(scope="module")
def runner():
    paths = Path(answers.__file__).parent.glob("*.py")
    files = {f"/library/tests/answers/{path.name}": path.read_bytes() for path in paths}
    files["/library/scipy.py"] = SCIPY.encode()
    # Under a small `memory_mb`, importing the answers would count as a leak and end each process.
    with (
        pytest.MonkeyPatch.context() as patch,
        open_runner(files, ResourceLimits(cpu_seconds=30)) as runner,
    ):
        patch.setattr(process, "COMPILER_FLAGS", ())  # a long process gains from optimizing
        yield runner


def summarize_marks(exercise, call_results):
    evaluation = Evaluation(exercise, get_cases(exercise), call_results)
    return evaluation.status, evaluation.fraction, [mistake.id for mistake in evaluation.mistakes]


def assert_equal_marks(runner, name, function, code):
    """`code` binds `name` in the sandbox to what `function` is here."""
    exercise = find_exercise(name)
    target = Target(name, Position(0, 0), False, 2, runner.write_calls(exercise, None))
    request = Request((Step(0, 1, 1, code, 20, False),), (name,), 20, target)
    actual = runner.run_request(request).call_results
    if any(result.error_info and result.error_info.message == "scipy" for result in actual):
        pytest.skip("it needs SciPy, so it is ungraded")
    expected = run_answer(exercise, function, [case.args for case in get_cases(exercise)])
    assert summarize_marks(exercise, actual) == summarize_marks(exercise, expected)


@pytest.mark.parametrize(
    "index", range(0, len(ANSWERS), SAMPLE_STEP), ids=lambda i: str(ANSWERS[i])
)
def test_an_answer_gets_the_same_marks(runner, index):
    name, function, _ = ANSWERS[index]
    code = "import sys; sys.path.append('/library'); from tests import answers"
    code += f"; {name} = answers.list_sorted_answers()[{index}].function"
    assert_equal_marks(runner, name, function, code)


@pytest.mark.parametrize(("name", "source"), INTEGER_ANSWERS, ids=range(len(INTEGER_ANSWERS)))
def test_the_size_of_an_integer_changes_no_mark(runner, name, source):
    code, namespace = f"import sys, numpy as np\n{POOL_OUT}\n{source}", {}
    exec(code, namespace)
    assert_equal_marks(runner, name, namespace[name], code)


@pytest.mark.parametrize("lesson", list(iter_lessons()), ids=lambda lesson: lesson.number)
@pytest.mark.parametrize(
    ("edition", "status"), [("solutions", "passed"), ("notebooks", "unanswered")]
)
def test_a_whole_lesson_gets_its_marks(runner, lesson, edition, status):
    notebook = read_notebook(Path(__file__).parents[2] / edition / f"{lesson.stem}.ipynb")
    results = grade_notebook(Task("", lesson.number, notebook), runner, None, SMALL_LIMITS, True)
    assert {(result.status, result.notes) for result in results} == {(status, ())}


@pytest.mark.parametrize("exercise", list(iter_exercises()), ids=lambda exercise: exercise.name)
def test_a_kind_of_case_that_exceeds_32_bits_also_exceeds_64(exercise):
    """Then an answer that computes in NumPy's default integer fails it on every system, or none."""
    maxima = dict.fromkeys(exercise.kinds, 0)
    for case in get_cases(exercise, 7):
        parts = case.expected if isinstance(case.expected, tuple) else [case.expected]
        for value in (*case.args, *parts):
            if isinstance(value, np.ndarray | int | float):
                maxima[case.kind] = max(maxima[case.kind], np.abs(value).max(initial=0))
    assert [kind.label for kind, maximum in maxima.items() if 2**31 <= maximum < 2**63] == []
