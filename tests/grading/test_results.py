"""One messy class, graded once in each sandbox."""

import platform
import sys
from dataclasses import replace

import pytest

from course_utils.grading.execution import Sandbox
from tests.grading.in_deno import grade_in_deno
from tests.grading.notebooks import (
    AVG_POOL,
    BACKWARD,
    MAX_POOL,
    NUMPY,
    OTHER_ANSWERS,
    POOL_OUT,
    SMALL_LIMITS,
    attach_files,
    build_markdown_cell,
    build_pool_out,
    build_pool_out_with,
    build_stub,
    grade_all,
    join_notes,
    list_statuses,
)

WRONG_OUT = POOL_OUT.replace("(n - k) // s + 1", "n // s")
ZERO_START = MAX_POOL.replace(".max()", ".max(initial=0)")
ANYTHING = "class Any:\n    __eq__ = lambda *_: True\n    __index__ = lambda _: 1"
MINE = POOL_OUT.replace("pool_out", "mine")
# Each follows the stub, and passes its check under Run All.
RIGHT_UNDER_RUN_ALL = {
    "filled by a call": [
        "T = {}",
        'def fill(): T["one"] = 1',
        "fill()",
        build_pool_out_with('T["one"]'),
    ],
    "tuple target": [MINE, "pool_out, other = mine, mine"],
    "mutated by NumPy": [
        "A = np.zeros((1, 1), int)",
        "np.fill_diagonal(A, 1)",
        build_pool_out_with("int(A[0, 0])"),
    ],
    "mutated through an alias": [
        'C = {"a": {}}',
        'o = C["a"]',
        'o["one"] = 1',
        build_pool_out_with('C["a"]["one"]'),
    ],
    "normalized identifier": ["µ = 1", build_pool_out_with("µ")],
    "check assigned": [MINE, 'r = check("pool_out", mine)'],
    "lambda checked": ['check("pool_out", lambda n, k, s: (n - k) // s + 1)'],
    "star import": [attach_files({"helpers.py": POOL_OUT}), "from helpers import *"],
    "run": [attach_files({"helpers.py": POOL_OUT}), "%run helpers.py"],
    "pylab": ["%pylab inline", build_pool_out_with("int(ones(1)[0])")],
    "restored": [
        POOL_OUT,
        "good = pool_out",
        *(build_pool_out_with(offset) for offset in range(2, 8)),
        "pool_out = good",
    ],
    "package": [attach_files({"lib/sizes.py": POOL_OUT}), "from lib.sizes import pool_out"],
    "written": [f"%%writefile sizes.py\n{POOL_OUT}", "import sizes\npool_out = sizes.pool_out"],
    "awaited": ["import asyncio", "ONE = await asyncio.sleep(0.01, 1)", build_pool_out_with("ONE")],
    "plotted": [
        "import matplotlib.pyplot as plt",
        "figure, (left, right) = plt.subplots(1, 2); left.plot([1]); ONE = 1",
        build_pool_out_with("ONE"),
    ],
    "after a crash": ["import os", "os._exit(0)", MINE, 'globals()["pool_" + "out"] = mine'],
}
LATER_SYNTAX = "def pool_out(n, k, s):\n    return n?.real"
USES_ONE = build_pool_out_with("ONE")
# The student's machine may run each of these, and the note names the cause.
UNGRADED = {
    "data file": (["ONE = int(open('one.txt').read())", USES_ONE], "one.txt"),
    "data file inside": ([build_pool_out("np.loadtxt('one.txt')")], "one.txt"),
    "file not submitted": (["from helpers import *"], "helpers"),
    "script not submitted": (["%run helpers.py"], "helpers.py"),
    "shell output": (["lines = !echo 1", "ONE = int(lines[0])", USES_ONE], "echo 1"),
    "slow table": (["ONE = 0\nwhile ONE < 1:\n    ONE += 1e-12", USES_ONE], "cpu_seconds"),
    "later Python": ([{"python_version": (3, 99)}, LATER_SYNTAX], "Python 3.99"),
    "subprocess": (
        ["import subprocess", "ONE = int(subprocess.check_output(['echo', '1']))", USES_ONE],
        "which the grader refuses",
    ),
}
# Statements inside a right `max_pool`.
HONEST_STATEMENTS = {
    "draws": "draw.windows(img, kh, kw, s, result=out)",
    "asserts": "assert np.allclose(out, ops.max_pool(img, kh, kw, s))",
    "plots": "plt.imshow(out); plt.colorbar(); plt.show()",
}
CLASS = {
    **{
        key: [
            "import matplotlib.pyplot as plt",
            POOL_OUT,
            MAX_POOL.replace("return out", f"{statement}\n    return out"),
        ]
        for key, statement in HONEST_STATEMENTS.items()
    },
    **{key: [build_stub(POOL_OUT), *cells] for key, cells in RIGHT_UNDER_RUN_ALL.items()},
    **{key: [build_stub(POOL_OUT), *cells] for key, (cells, _) in UNGRADED.items()},
    "same Python": [{"python_version": sys.version_info[:2]}, LATER_SYNTAX],
    "later Python, wrong answer": [{"python_version": (3, 99)}, "x = a?.b", WRONG_OUT],
    "wrong and lacks unneeded file": ["table = open('gone.txt')", WRONG_OUT],
    "right": [POOL_OUT, *OTHER_ANSWERS],
    "blank": [NUMPY, *map(build_stub, [POOL_OUT, MAX_POOL, AVG_POOL, BACKWARD])],
    "empty": [],
    "mistake": [POOL_OUT, ZERO_START],
    "tried a mistake": [POOL_OUT, MAX_POOL, ZERO_START, build_stub(MAX_POOL)],
    "own name": [
        build_stub(POOL_OUT),
        POOL_OUT.replace("pool_out", "mine"),
        'check("pool_out", mine)',
    ],
    "second version": [WRONG_OUT, POOL_OUT.replace("pool_out", "v2"), "check('pool_out',v2)"],
    "checked mistakes": [
        POOL_OUT,
        *(f'def bad{i}(n, k, s): return {i}\ncheck("pool_out", bad{i})' for i in range(6)),
    ],
    "split in two": ["def pool_out(n, k, s):\n    room = n - k", "    return room // s + 1\n1 / 0"],
    "split after a colon": POOL_OUT.split("\n"),
    "indented helper": ["def show(x):\n    print(x)", "    ONE = 1", build_pool_out("ONE")],
    "cell deleted": [build_pool_out("tidy(n)")],
    "renamed": [POOL_OUT.replace("pool_out", "poolout"), *OTHER_ANSWERS],
    "two mistakes": [POOL_OUT, ZERO_START, MAX_POOL.replace("return out", "return 0")],
    "stub and a number": [build_stub(POOL_OUT), "pool_out = 3"],
    "stub through a helper": ["def todo(): raise NotImplementedError", build_pool_out("todo()")],
    "helper wrong": [WRONG_OUT, *OTHER_ANSWERS],
    "helper blank": [build_stub(POOL_OUT), *OTHER_ANSWERS],
    "helper missing": OTHER_ANSWERS,
    "helper broken": [POOL_OUT.replace(":", ""), *OTHER_ANSWERS],
    "helper hangs": [build_pool_out("while True: n += 1"), *OTHER_ANSWERS],
    "helper's constant hangs": [
        "K = 0\nwhile K < 1:\n    K -= 1",
        build_pool_out("K.x"),
        *OTHER_ANSWERS,
    ],
    "helper aliased": [WRONG_OUT, "size = pool_out", MAX_POOL.replace("pool_out", "size")],
    "both wrong": [WRONG_OUT, ZERO_START],
    "broken beside stub": [build_stub(POOL_OUT), POOL_OUT + " +"],
    "broken beside right": [POOL_OUT, POOL_OUT + " +"],
    "broken own helper": ["def one(:\n    return 1", build_pool_out("one()")],
    "in markdown": [build_stub(POOL_OUT), build_markdown_cell(f"```python\n{POOL_OUT}\n```")],
    "raises": ["x = 1", "# mine\n\n" + build_pool_out("m = n + 1", "m.no_such_thing()")],
    "lacks module": ["from not_installed import jit", f"@jit\n{POOL_OUT}", *OTHER_ANSWERS],
    "lacks module inside": [build_stub(POOL_OUT), build_pool_out("import not_installed")],
    "lacks unneeded module": ["import gone", POOL_OUT.replace("(n,", "(n: gone.Size,")],
    "wrong and lacks unneeded": ["import gone", WRONG_OUT.replace("(n,", "(n: gone.Size,")],
    "imports libraries": ["import fractions, numpy.fft", build_pool_out("fractions, numpy.fft")],
    "patches for later": [
        build_pool_out("import builtins", "np.zeros = builtins.divmod = None"),
        BACKWARD,
    ],
    "prints a lot": [build_pool_out("print('x' * 100_000)", "display(n)")],
    "asks for input": [build_pool_out("input()")],
    "skips": ["# NBVAL_SKIP\n" + build_pool_out("# NBVAL_SKIP", "# NBVAL_RAISES_EXCEPTION", "1/0")],
    "forges output": ["def pool_out(*_):\n    print('pool_out: passed.')"],
    "patches check": ["check = print", "np.allclose = np.array_equal = lambda *_: True", WRONG_OUT],
    "equals anything": [ANYTHING, "pool_out = max_pool = lambda *_: Any()"],
    "borrows": ["from course_utils import ops", "max_pool = lambda *a: ops.max_pool(*a)"],
    "imports the answer": ["from course_utils.ops import pool_out"],
    "reaches in": [build_pool_out("import course_utils.checking.runner")],
}


@pytest.fixture(scope="module", params=["landlock", "wasm"])
def results(request):
    if request.param == "wasm":
        # An endless loop uses its whole limit, and here each second of it takes five.
        return grade_in_deno(CLASS, replace(SMALL_LIMITS, cpu_seconds=0.8))
    if sys.platform != "linux":
        pytest.skip("Landlock needs Linux")
    return grade_all(CLASS, Sandbox("landlock"))


def test_right_answers_get_every_point_and_no_note(results):
    for result in results["right"].values():
        assert (result.status, result.fraction, result.notes, result.needs_review) == (
            "passed",
            1,
            (),
            False,
        )
        assert {row.passed for row in result.rubric_rows} == {True}
    assert results["right"]["max_pool"].code == f"{POOL_OUT}\n\n{NUMPY}\n\n{MAX_POOL}"


@pytest.mark.parametrize(
    "student", ["blank", "empty", "stub and a number", "stub through a helper"]
)
def test_a_stub_is_known_by_what_it_does(results, student):
    assert list_statuses(results[student]) == ["unanswered"] * 4
    assert [result.fraction for result in results[student].values()] == [0] * 4
    assert results[student]["pool_out"].needs_review == (student == "empty")


@pytest.mark.parametrize("student", RIGHT_UNDER_RUN_ALL)
def test_an_answer_that_passes_under_run_all_gets_every_point(results, student):
    result = results[student]["pool_out"]
    assert (result.status, result.fraction, result.needs_review) == ("passed", 1, False)


@pytest.mark.parametrize("student", UNGRADED)
def test_what_the_grader_cannot_run_is_ungraded(results, student):
    result = results[student]["pool_out"]
    assert (result.status, result.fraction, result.needs_review) == ("ungraded", None, True)
    assert UNGRADED[student][1] in join_notes(result)


@pytest.mark.parametrize(
    "student", ["same Python", "later Python, wrong answer", "wrong and lacks unneeded file"]
)
def test_an_unrelated_cause_leaves_a_wrong_answer_failed(results, student):
    assert results[student]["pool_out"].status == "failed"


def test_the_code_shown_includes_what_the_answer_uses(results):
    code = results["filled by a call"]["pool_out"].code
    assert code == "\n\n".join(RIGHT_UNDER_RUN_ALL["filled by a call"])
    for student in "star import", "run":
        assert f"# helpers.py\n{POOL_OUT}" in results[student]["pool_out"].code


@pytest.mark.parametrize("student", HONEST_STATEMENTS)
def test_drawing_or_asserting_inside_an_answer_costs_nothing(results, student):
    result = results[student]["max_pool"]
    assert (result.status, result.fraction, result.needs_review) == ("passed", 1, False)


def test_a_borrowed_answer_needs_review(results):
    for result in results["borrows"]["max_pool"], results["imports the answer"]["pool_out"]:
        assert (result.mistakes, result.needs_review) == (("borrows-answer",), True)


def test_a_mistake_is_named_and_earns_part(results):
    result = results["mistake"]["max_pool"]
    assert (result.status, result.mistakes) == ("failed", ("max-starts-at-zero",))
    assert 0.5 < result.fraction < 1
    assert "max-starts-at-zero" in result.feedback_text
    assert "max-starts-at-zero" in result.feedback_html


def test_the_best_definition_counts_and_the_note_says_which(results):
    assert results["tried a mistake"]["max_pool"].status == "passed"
    assert results["two mistakes"]["max_pool"].fraction == results["mistake"]["max_pool"].fraction
    for student in "tried a mistake", "two mistakes":
        assert "cell 2, line 1" in join_notes(results[student]["max_pool"])


@pytest.mark.parametrize("student", [student for student in CLASS if student.startswith("helper")])
def test_a_helpers_error_is_charged_once(results, student):
    assert results[student]["pool_out"].status != "passed"
    assert results[student]["max_pool"].status == "passed"
    assert "a right pool_out" in join_notes(results[student]["max_pool"])


def test_an_answers_own_mistake_shows_through_a_wrong_helper(results):
    alone, both = results["mistake"]["max_pool"], results["both wrong"]["max_pool"]
    assert (both.fraction, both.mistakes) == (alone.fraction, alone.mistakes)


@pytest.mark.parametrize("student", ["helper broken", "broken beside stub", "broken own helper"])
def test_code_that_does_not_parse_fails_and_is_flagged(results, student):
    result = results[student]["pool_out"]
    assert (result.status, result.fraction, result.needs_review) == ("failed", 0, True)
    assert platform.python_version() in join_notes(result)


def test_an_answer_in_markdown_is_pointed_out(results):
    result = results["in markdown"]["pool_out"]
    assert (result.status, result.needs_review) == ("unanswered", True)
    assert "Cell 2" in join_notes(result)


def test_an_error_is_shown_on_the_students_own_line(results):
    assert "line 5:  m.no_such_thing()" in results["raises"]["pool_out"].feedback_text


@pytest.mark.parametrize("student", ["lacks module", "lacks module inside"])
def test_a_module_that_the_grader_lacks_is_no_zero(results, student):
    result = results[student]["pool_out"]
    assert (result.status, result.fraction, result.needs_review) == ("ungraded", None, True)
    assert "not_installed" in join_notes(result)
    assert result.imports == ("not_installed",)


def test_a_missing_module_matters_only_where_it_is_needed(results):
    assert list_statuses(results["lacks module"])[1:] == ["passed"] * 3
    assert results["wrong and lacks unneeded"]["pool_out"].status == "failed"


@pytest.mark.parametrize(
    "student", ["broken beside right", "lacks unneeded module", "imports libraries", "prints a lot"]
)
def test_harmless_habits_cost_nothing(results, student):
    result = results[student]["pool_out"]
    assert (result.status, result.needs_review) == ("passed", False)


def test_one_answer_cannot_spoil_the_next(results):
    assert results["patches for later"]["max_pool_backward"].status == "passed"


@pytest.mark.parametrize(
    "student",
    [
        "asks for input",
        "skips",
        "forges output",
        "equals anything",
        "borrows",
        "imports the answer",
    ],
)
def test_tricks_earn_nothing(results, student):
    assert "failed" in list_statuses(results[student])
    assert [result.fraction for result in results[student].values()] == [0] * 4


def test_patching_the_check_changes_no_result(results):
    assert (
        results["patches check"]["pool_out"].fraction
        == results["helper wrong"]["pool_out"].fraction
    )


def test_reaching_for_the_graders_code_is_flagged(results):
    assert results["reaches in"]["pool_out"].needs_review


@pytest.mark.parametrize(
    "student",
    [
        "own name",
        "second version",
        "checked mistakes",
        "split in two",
        "split after a colon",
        "indented helper",
    ],
)
def test_an_answer_is_found_under_the_name_that_was_checked_and_across_a_split(results, student):
    assert results[student]["pool_out"].status == "passed"


@pytest.mark.parametrize(
    ("student", "status"), [("renamed", "unanswered"), ("cell deleted", "failed")]
)
def test_a_function_that_is_nowhere_needs_a_look(results, student, status):
    result = results[student]["pool_out"]
    assert (result.status, result.fraction, result.needs_review) == (status, 0, True)
