"""Which answers a replay finds. It runs in this process, without a kernel."""

import json
import subprocess
import sys
from pathlib import Path

import IPython
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.exercises import find_lesson, iter_lessons
from course_utils.grading.execution import attempts
from course_utils.grading.extraction import read_notebook
from course_utils.grading.extraction.finding import has_answers
from course_utils.grading.extraction.handout import list_statements
from course_utils.grading.extraction.programs import ProgramBuilder
from tests.grading.in_process import InProcessRunner, grade_in_process
from tests.grading.notebooks import (
    MAX_POOL,
    POOL_OUT,
    attach_files,
    build_markdown_cell,
    build_notebook,
    build_pool_out_with,
    build_stub,
    join_notes,
)

CHECKOUT = Path(__file__).parents[2]
RELEASED_CELLS = json.loads((CHECKOUT / "tests/fixtures/release_0_1_0_cells.json").read_bytes())


def grade_pool_out(cells):
    return grade_in_process(cells)["pool_out"]


def indent_code(source):
    return "\n".join(f"    {line}" for line in source.split("\n"))


RAISES = "raise SystemError('unrelated')"
SPOILERS = [
    "%pip install numpy",
    "!ls -l",
    "files = !ls",
    "np.max?",
    "%matplotlib inline",
    "from google.colab import drive",
    "name = input()",
    "print(pool_out(1, 1, 0)",
    "print('oops)",
    ")",
    "else:",
    "this is not Python, it's prose",
    "for i in range(3)\n    print(i)",
    "if True:\n    !ls",
    "return 3",
    "x = '\0'",
    "x = " + "(" * 500 + ")" * 500,
    "x = " + "1 + " * 20_000 + "1",
    "while True:\n    pass",
    "pool_out(1, 1, 0)",
    "assert pool_out(1, 1, 0) == 1",
    "n, k, s = 0, 0, 0",
    "del pool_out",
    "pool_out: int",
    "pool_out(1, 1, 0).bit_length()",
    "pool_out = (4 - 2) // 2 + 1",
    "for pool_out in range(10**9):\n    pass",
    "pool_out = pool_out(1, 1, 0)",
    RAISES,
]


@pytest.mark.parametrize("spoiler", SPOILERS, ids=lambda text: text[:20].replace("\0", ""))
def test_nothing_else_in_the_cell_or_notebook_costs_points(spoiler):
    for cells in [spoiler, POOL_OUT, spoiler], [f"{spoiler}\n\n{POOL_OUT}\n\n{spoiler}"]:
        result = grade_pool_out(cells)
        assert (result.status, result.code, result.needs_review) == ("passed", POOL_OUT, False)


RIGHT_ANSWERS = {
    "lambda": ["pool_out = lambda n, k, s: (n - k) // s + 1"],
    "semicolons": [f"é = 'é'; pool_out = lambda n, k, s: (n - k) // s + 1; {RAISES}"],
    "alias": [POOL_OUT.replace("pool_out", "size"), "pool_out = size"],
    "factory": ["def make(d):\n    return lambda n, k, s: (n - k) // s + d", "pool_out = make(1)"],
    "instance": [
        "class Size:\n    one = ONE\n    def __call__(_, n, k, s): return (n - k) // s + _.one",
        "ONE = 1",
        "pool_out = Size()",
    ],
    "decorated": ["from functools import cache", f"@cache\n# why not\n{POOL_OUT}\n!ls"],
    "wrapped": ["import functools", POOL_OUT, "pool_out = functools.cache(pool_out)"],
    "in if": [f"if __name__ == '__main__':\n{indent_code(POOL_OUT)}\n    print(pool_out(1, 1, 0))"],
    "in try": [f"%ls\ntry:\n{indent_code(POOL_OUT)}\nexcept ImportError:\n    pass"],
    "timed cell": [f"%%time\n{POOL_OUT}"],
    "magic inside": ["def pool_out(n, k, s):\n    !ls\n    %time m = n - k\n    return m // s + 1"],
    "modulo is no magic": ["!ls\ndef pool_out(n, k, s):\n    return (n - k) // s + (5\n    % 4)"],
    "indented cell": [indent_code(POOL_OUT)],
    "prompts": [">>> def pool_out(n, k, s):\n...     return (n - k) // s + 1"],
    "text at the margin": [
        "!ls\ndef pool_out(n, k, s\n):\n    '''One\ntwo\n'''\n    return (n - k) // s + 1\n)"
    ],
    "constant below": [build_pool_out_with("ONE"), "ONE = 1"],
    "constant reused below": ["ONE = 1", build_pool_out_with("ONE"), "ONE = 5"],
    "constant fixed above": ["ONE = 5", "ONE = 1", build_pool_out_with("ONE")],
    "constant from an earlier value": ["a = 1", "ONE = a", "a = 0", build_pool_out_with("ONE + a")],
    "unpacked": ["ZERO, ONE = range(2)", build_pool_out_with("ONE")],
    "grown": ["ONE = 0", "ONE += 1", build_pool_out_with("ONE")],
    "table": [
        "T = {}",
        "for i in range(3):\n    T[i] = i",
        "T.update(a=0)",
        build_pool_out_with("T[1] + T['a']"),
    ],
    "two tables": [
        "A = []; B = []",
        "for i in (1, 2):\n    B.append(i); A.append(i)",
        build_pool_out_with("A[0]"),
    ],
    "table filled above": ["T['a'] = 1", build_pool_out_with("T['a']"), "T = {}"],
    "table lent": [
        "T = []",
        "def fill(t):\n    t.append(1)",
        "fill(T)",
        build_pool_out_with("T[0]"),
    ],
    "helper tried out": [
        "def put(t):\n    t[0] = 1\n    return 1",
        "put(None)",
        build_pool_out_with("put([0])"),
    ],
    "global": ["def init():\n    global ONE\n    ONE = 1", "init()", build_pool_out_with("ONE")],
    "method added": [
        "class C: pass",
        "C.one = staticmethod(lambda: 1)",
        build_pool_out_with("C.one()"),
    ],
    "helper of helper": [
        build_pool_out_with("a()"),
        "def a(): return b(2)",
        "def b(x): return x and b(x-1) or 1",
    ],
    "helper's name reused": [
        "def one(): return 1",
        f"one = 1 / 0\n{RAISES}",
        build_pool_out_with("one()"),
    ],
    "scratch builtin": ["max = [1].max()", build_pool_out_with("max(0, 1)")],
    "own builtin": ["def sum(x): return 1", build_pool_out_with("sum(None)")],
    "builtin as a constant": ["min = 1", build_pool_out_with("min")],
    "import lost": [build_pool_out_with("int(np.ones(1)[0])")],
    "lesson's import lost": [build_pool_out_with("ops.pool_out(1, 1, 1)")],
    "np reused": ["import numpy as np", "np = 3", build_pool_out_with("int(np.ones(1)[0])")],
    "np patched": [
        "import numpy as np",
        "np.ones.x = 1",
        build_pool_out_with("int(np.ones(1)[0])"),
    ],
    "import among others": ["import not_installed, math", build_pool_out_with("math.floor(1.5)")],
    "star import": ["from math import *", build_pool_out_with("floor(1.5)")],
    "import with a fallback": [
        "try:\n    from nowhere import ONE\nexcept ImportError:\n    ONE = 1",
        build_pool_out_with("ONE"),
    ],
    "parameter is not the global": ["n = 1 / 0", POOL_OUT],
    "helper fixed below": [
        "def one(): return 5",
        build_pool_out_with("one()"),
        "def one(): return 1",
    ],
    "helper spoiled above": [
        "def one(): return 1",
        "def one(): return 5",
        build_pool_out_with("one()"),
    ],
    "constants fixed below": ["A = B = 5", build_pool_out_with("A * B"), "A = 1", "B = 1"],
    "constant spoiled above": ["ONE = 1", "ONE = 5", build_pool_out_with("ONE")],
    "constant below two definitions": [
        build_pool_out_with("ONE"),
        build_pool_out_with("2"),
        "ONE = 1",
    ],
    "table cleared above": ["T = [1]", "T.clear()", build_pool_out_with("T[0]")],
    "table filled below": ["T = []", build_pool_out_with("T[0]"), "T.append(1)"],
    "builtin hidden by a star import": ["from math import *", build_pool_out_with("pow(1, 1, 2)")],
    "builtin replaced by a star import": [
        "from numpy import *",
        build_pool_out_with("int(sum([[1]], axis=1)[0])"),
    ],
    "many wrong versions": [POOL_OUT, *(build_pool_out_with(offset) for offset in range(2, 14))],
    "several scratch names": [
        "def one(): return 1",
        "max = min = 3",
        "np = 3",
        "one = 0",
        build_pool_out_with("max(0, min(1, int(np.ones(1)[0]))) * one()"),
    ],
    "two definitions in if": [
        "if True:\n    def one(): return 1\n    one(0)\n"
        + indent_code(build_pool_out_with("one()"))
    ],
    "right only when checked": [
        "T = [5]",
        build_pool_out_with("T[0]"),
        "def rotate(value):\n    globals()['T'][0] = value",
        "for value in 4, 1, 3:\n    rotate(value)\n    check('pool_out', pool_out)",
    ],
    "check's result read": [
        "first = lambda n, k, s: 0",
        f"if not check('pool_out', first).passed:\n{indent_code(POOL_OUT)}",
    ],
    "state in a file": [
        build_pool_out_with("int(open('one').read())"),
        "open('one', 'w').write('2')",
        "check('pool_out', pool_out)",
        "open('one', 'w').write('1')",
        "check('pool_out', pool_out)",
        "open('one', 'w').write('3')",
    ],
    "file appended once": [
        attach_files({"sizes.py": "ONE = 0\n"}),
        "%%writefile -a sizes.py\nONE += 1",
        "from sizes import ONE",
        build_pool_out_with("ONE"),
    ],
    "hangs without a hidden assignment": [
        "ONE = 0",
        "globals()['O' + 'NE'] = 1",
        "def pool_out(n, k, s):\n    while not ONE: pass\n    return (n - k) // s + 1",
    ],
    "last result": ["2 - 1", "ONE = _", build_pool_out_with("ONE")],
    "long sleep": ["import time", "ONE = time.sleep(1000) or 1", build_pool_out_with("ONE")],
    "loop that swallows errors": [
        "while True:\n    try:\n        ONE = 1\n    except: pass",
        build_pool_out_with("ONE"),
    ],
    "continued shell command": ["!pip install \\\n    numpy\nONE = 1", build_pool_out_with("ONE")],
    "demonstration's variable": [
        *RELEASED_CELLS["03_max_pooling"][:3],
        build_pool_out_with("int(img[0, 0])"),
    ],
}


@pytest.mark.parametrize("name", RIGHT_ANSWERS)
def test_a_right_answer_is_found(name):
    assert grade_pool_out(RIGHT_ANSWERS[name]).status == "passed"


def test_definitions_past_the_limit_are_flagged(monkeypatch):
    monkeypatch.setattr(attempts, "MAX_ATTEMPTS", 3)
    result = grade_pool_out([build_pool_out_with(offset) for offset in range(1, 6)])
    assert (result.status, result.needs_review) == ("failed", True)
    assert "more definitions than the grader tries" in join_notes(result)


def test_an_answer_whose_state_never_changes_is_called_once(monkeypatch):
    requests, run_request = [], InProcessRunner.run_request

    def record_request(runner, request):
        requests.append(request)
        return run_request(runner, request)

    monkeypatch.setattr(InProcessRunner, "run_request", record_request)
    wrong = build_pool_out_with("T[0] + int(np.max(np.zeros(np.shape(T))))")
    assert grade_pool_out(["T = [2]", wrong, "check('pool_out', pool_out)"]).status == "failed"
    listing, call, trace = (request.target for request in requests)
    assert listing is None
    assert call.locate_options is None
    assert trace.locate_options is not None


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("right only when checked", "def rotate"),
        ("hangs without a hidden assignment", "globals()['O' + 'NE'] = 1"),
        ("file appended once", "ONE += 1"),
        ("helper of helper", "def b(x)"),
    ],
)
def test_the_code_shown_includes_what_made_it_pass(name, expected):
    assert expected in grade_pool_out(RIGHT_ANSWERS[name]).code


def test_reaching_for_the_grader_outside_the_answer_is_flagged():
    result = grade_pool_out(["import course_utils.checking.runner", build_pool_out_with("2")])
    assert "It uses course_utils.checking" in join_notes(result)


def test_a_submodule_of_the_course_is_found_in_every_replay():
    cells = ["import course_utils.publishing", "ONE = int(bool(course_utils.publishing))"]
    assert grade_pool_out([*cells, build_pool_out_with("ONE")]).status == "passed"


def test_a_notebook_past_the_statement_limit_is_ungraded():
    result = grade_pool_out([POOL_OUT, "a = 1\n" * 5000])
    assert (result.status, result.notes) == (
        "ungraded",
        ("The notebook has more than 5000 top-level statements.",),
    )


def test_what_is_not_python_code_is_no_answer():
    cells = [
        f"%%writefile a.py\n{POOL_OUT}",
        f"'''\n{POOL_OUT}\n'''",
        build_markdown_cell(POOL_OUT),
    ]
    result = grade_pool_out(cells)
    assert result.status == "unanswered"
    assert "Cell 3 holds a definition" in join_notes(result)


def test_a_definition_that_does_not_parse_is_reported_with_its_line():
    result = grade_pool_out(["x = 1\n\ndef pool_out(n, k, s):\n    return (n - k // s\nprint(x)"])
    assert result.status == "failed"
    assert "cell 1, line 4: '(' was never closed" in join_notes(result)


def test_a_definition_that_raises_fails_and_is_flagged():
    result = grade_pool_out([build_stub(POOL_OUT), f"@cahce\n{POOL_OUT}"])
    assert (result.status, result.needs_review) == ("failed", True)
    assert "cahce" in join_notes(result)


def test_a_default_argument_takes_the_reference_dependency():
    answer = MAX_POOL.replace("pool_out", "size").replace("None)", "None, size=pool_out)")
    assert grade_in_process([build_pool_out_with("0"), answer])["max_pool"].status == "passed"


PARTS = [
    "import math",
    "ONE = math.floor(1.5)",
    "def one(): return ONE",
    build_pool_out_with("one()"),
]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.data())
def test_cells_may_be_reordered_duplicated_joined_and_padded(data):
    extras = data.draw(st.lists(st.sampled_from([*PARTS, *SPOILERS[:12], RAISES]), max_size=8))
    cells = [""]
    for part in data.draw(st.permutations([*PARTS, *extras])):
        cells += [part] if data.draw(st.booleans()) else [f"{cells.pop()}\n{part}"]
    assert grade_pool_out(cells).status == "passed"


@pytest.mark.parametrize("lesson", list(iter_lessons()), ids=lambda lesson: lesson.number)
def test_no_demonstration_of_this_or_a_released_handout_is_replayed(lesson):
    handout = read_notebook(CHECKOUT / "notebooks" / f"{lesson.stem}.ipynb")
    assert not has_answers(handout, lesson)
    names = [exercise.name for exercise in lesson.exercises]
    released = (
        [build_notebook(RELEASED_CELLS[lesson.stem])] if lesson.stem in RELEASED_CELLS else []
    )
    for notebook in handout, *released:
        program = ProgramBuilder(list_statements(notebook, lesson), names).full_program
        others = [s.source.code for s in program if not s.source.is_definition]
        assert others
        assert [code for code in others if not code.startswith("check(")] == []


def test_an_edited_training_cell_costs_no_points():
    cells = RELEASED_CELLS["06_train_a_cnn"]
    edited = [cell.replace("runs(body + head)", "runs(body + head, epochs=900)") for cell in cells]
    edited = [cell.replace("return losses.mean()", "return losses.sum()") for cell in edited]
    assert sum(a != b for a, b in zip(cells, edited, strict=True)) == 2
    results = grade_in_process(edited, "06")
    assert [result.status for result in results.values()] == ["passed", "passed", "failed"]


def test_a_lessons_own_wrong_answer_counts_only_once_edited():
    demonstration = [cell for cell in RELEASED_CELLS["00_start_here"] if "first_try" in cell]
    assert grade_in_process(demonstration, "00")["window"].status == "unanswered"
    fixed = [
        c.replace("top:kh, left:kw", "top : top + kh, left : left + kw") for c in demonstration
    ]
    assert grade_in_process(fixed, "00")["window"].status == "passed"


def test_an_untouched_notebook_may_import_its_answers():
    cells = [build_stub(POOL_OUT), attach_files({"helpers.py": POOL_OUT})]
    assert not has_answers(build_notebook(cells), find_lesson("03"))
    assert has_answers(build_notebook([*cells, "from helpers import *"]), find_lesson("03"))


def test_the_replay_package_imports_no_library_but_numpy():
    blocked = ["IPython", "matplotlib", "PIL", "ipywidgets", "psutil"]
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked}))\n"
    script += "import course_utils.grading.replay.handler"
    subprocess.run([sys.executable, "-c", script], cwd=CHECKOUT, check=True)


def test_a_replay_leaves_no_substitute_shell_behind():
    grade_in_process([POOL_OUT])
    assert IPython.get_ipython() is None
