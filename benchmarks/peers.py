"""nbval, nbgrader and otter-grader on the same four exercises, each on every core.

Their notebook is far lighter than lesson 03: a slider, eight small figures, and thirty asserts an
exercise. Setting the assignment up and reading the scores back are not timed.
"""

import json
import os
import random
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import numpy as np
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.classes import MISTAKE_EDITS, build_answer, choose_statuses, read_exercise_cells
from benchmarks.timing import ROOT, require_result, run_python, time_call
from course_utils import ops

CORES = os.cpu_count()
NAMES = list(MISTAKE_EDITS)
# These graders would charge a wrong pool_out four times, so the answers count for themselves.
SETUP = """import numpy as np, matplotlib.pyplot as plt, ipywidgets
def count(n, k, s): return (n - k) // s + 1
ipywidgets.IntSlider()"""
FIGURE = "plt.figure(figsize=(3, 3)); plt.imshow(np.eye(6, k={})); plt.show()"


def _generate_asserts(name):
    rng = np.random.default_rng(0)
    for _ in range(30):
        kh, kw, stride = rng.integers(1, 4, 3).tolist()
        img = rng.integers(-9, 6, rng.integers(3, 7, 2))
        args = [img.size, kh, stride] if name == "pool_out" else [img, kh, kw, stride % 3 or None]
        if name.endswith("backward"):
            args.insert(1, rng.integers(1, 9, ops.max_pool(*args).shape))
        literals = (f"np.array({a.tolist()})" if np.ndim(a) else repr(a) for a in args)
        expected = np.asarray(getattr(ops, name)(*args)).tolist()
        yield f"np.testing.assert_allclose({name}({', '.join(literals)}), {expected})"


def _write_notebook(path, peer, states):
    solved, stubs = read_exercise_cells("03_max_pooling")
    cells = [new_code_cell(SETUP, id="setup")]
    cells += [new_code_cell(FIGURE.format(i), id=f"figure-{i}") for i in range(8)]
    if peer == "otter-grader":
        cells.insert(0, new_code_cell("import otter\ngrader = otter.Notebook()"))
    for name, state in states.items():
        source = build_answer(name, state, solved, stubs, random.Random(path.name))
        source = source if name == "pool_out" else source.replace("pool_out(", "count(")
        test = (
            f"grader.check({name!r})"
            if peer == "otter-grader"
            else "\n".join(_generate_asserts(name))
        )
        for key, text, graded in ((f"answer-{name}", source, False), (name, test, True)):
            role = {"grade": graded, "locked": graded, "solution": not graded}
            role |= {"grade_id": key, "schema_version": 3} | ({"points": 1} if graded else {})
            cells.append(new_code_cell(text, id=key, metadata={"nbgrader": role}))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=kernel), path)


def _run_peer(directory, *arguments):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
    run_python(*arguments, cwd=directory, env=environment, check=False)


def _time_nbval(directory, students):
    for student, states in students.items():
        _write_notebook(directory / f"{student}.ipynb", "nbval", states)
    options = ["--nbval-lax", f"-n{CORES}", "--dist=loadscope", "--tb=no", "--junitxml=out.xml"]
    time = time_call(lambda: _run_peer(directory, "-m", "pytest", *options))
    cases = list(ElementTree.parse(directory / "out.xml").iter("testcase"))
    clean = {(c.get("classname").split(".")[0], c.get("name")) for c in cases if not len(c)}
    tests = {f"Cell {10 + 2 * i}": name for i, name in enumerate(NAMES)}
    passed = {(student, tests[cell]) for student, cell in clean if cell in tests}
    # Now and then two kernels pick one port, and one does not start. That only saves nbval time.
    unstarted = {c.get("classname").split(".")[0] for c in cases if c.find("error") is not None}
    require_result(len(unstarted) <= 1 + len(students) // 100, f"no kernel for {unstarted}")
    return time, passed | _list_passes({student: students[student] for student in unstarted})


def _list_passes(students):
    return {
        (s, name) for s, states in students.items() for name in states if states[name] == "passed"
    }


def _time_nbgrader(directory, students):
    from nbgrader.api import Gradebook

    _write_notebook(
        directory / "source/pool/pool.ipynb", "nbgrader", dict.fromkeys(NAMES, "passed")
    )
    _run_peer(directory, "-m", "nbgrader", "generate_assignment", "pool")
    # It has no parallel option, so each core gets its own share of the students.
    for i, (student, states) in enumerate(students.items()):
        _write_notebook(
            directory / f"submitted/{i % CORES}-{student}/pool/pool.ipynb", "nbgrader", states
        )

    def grade_partition(core):
        _run_peer(directory, "-m", "nbgrader", "autograde", "pool", f"--student={core}-*")

    with ThreadPoolExecutor(CORES) as pool:
        time = time_call(lambda: list(pool.map(grade_partition, range(CORES))))
    with Gradebook(f"sqlite:///{directory}/gradebook.db") as book:
        return time, {
            (work.student.id.partition("-")[2], grade.name)
            for work in book.assignment_submissions("pool")
            for grade in work.notebooks[0].grades
            if grade.score
        }


def _time_otter(directory, students):
    (directory / "tests").mkdir()
    for name in NAMES:
        head = ["from otter.test_files import test_case", "OK_FORMAT = False", f"name = {name!r}"]
        head += ["@test_case(points=1)", f"def test(np, {name}):"]
        lines = [*head, *(f"    {line}" for line in _generate_asserts(name))]
        (directory / "tests" / f"{name}.py").write_text("\n".join(lines))
    _run_peer(directory, "-m", "otter", "generate")
    for student, states in students.items():
        _write_notebook(directory / "class" / f"{student}.ipynb", "otter-grader", states)
    time = time_call(lambda: _run_peer(directory, "-m", __name__))
    passed = json.loads((directory / "passed.json").read_text())
    return time, {(student, name) for student, names in passed.items() for name in names}


def _grade_with_otter(path):
    from otter.api import grade_submission

    result = grade_submission(str(path), "autograder.zip", quiet=True)
    return path.stem, [name for name in NAMES if result.get_score(name)]


PEERS = {"nbval": _time_nbval, "nbgrader": _time_nbgrader, "otter-grader": _time_otter}


def time_peer(peer, scratch_directory, size):
    """Seconds a submission."""
    directory, students = scratch_directory / f"{peer}-{size}", choose_statuses(NAMES, size)
    directory.mkdir()
    time, passed = PEERS[peer](directory, students)
    expected = _list_passes(students)
    require_result(passed == expected, f"{peer}: {sorted(passed ^ expected)[:6]}")
    return time / size


if __name__ == "__main__":
    # Otter grades a batch only in Docker; this is its API in a pool of long-lived processes.
    with ProcessPoolExecutor(CORES) as workers:
        results = dict(workers.map(_grade_with_otter, Path("class").glob("*.ipynb")))
    Path("passed.json").write_text(json.dumps(results))
