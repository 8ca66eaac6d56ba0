"""Generated classes, and `course grade` run on them."""

import csv
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from time import perf_counter

import psutil

from benchmarks.timing import COURSE, ROOT, require_result
from course_utils.exercises import find_lesson

MISTAKE_EDITS = {
    "pool_out": [(" + 1", ""), ("(n - k) // s + 1", "n // s")],
    "max_pool": [(".max()", ".max(initial=0)"), ("stride = kh", "stride = 1")],
    "avg_pool": [("(kh * kw)", "(kh + kw)"), ("(kh * kw)", "stride**2")],
    "max_pool_backward": [("+=", "="), ("window.argmax()", "grad[i, j].argmax()")],
}


def choose_statuses(names, size):
    """For each student, whether each answer is right, wrong or blank: a third of each."""
    rng = random.Random(size)
    states = ("passed", "failed", "unanswered")
    return {f"s{i:04}": {name: rng.choice(states) for name in names} for i in range(size)}


def read_exercise_cells(stem):
    """Each exercise's cell in the solution edition and in the student edition."""
    editions = []
    for directory in ("solutions", "notebooks"):
        cells = json.loads((ROOT / directory / f"{stem}.ipynb").read_bytes())["cells"]
        sources = ["".join(cell["source"]) for cell in cells]
        editions.append({m[1]: s for s in sources if (m := re.match(r"def (\w+)", s))})
    return editions


def build_answer(name, state, solved, stubs, rng):
    """The cell of lesson 03's exercise `name`; a wrong one has a common mistake."""
    if state != "failed":
        return (solved if state == "passed" else stubs)[name]
    head, docstring, body = solved[name].split('"""')
    return '"""'.join([head, docstring, body.replace(*rng.choice(MISTAKE_EDITS[name]))])


def write_class(directory, number, size, build_cell=build_answer):
    """Write whole lessons with their pictures, and return the expected statuses."""
    lesson = find_lesson(number)
    solved, stubs = read_exercise_cells(lesson.stem)
    notebook = json.loads((ROOT / "solutions" / f"{lesson.stem}.ipynb").read_bytes())
    by_source = {"".join(cell["source"]): cell for cell in notebook["cells"]}
    students = choose_statuses([exercise.name for exercise in lesson.exercises], size)
    rng = random.Random(0)
    directory.mkdir()
    for student, states in students.items():
        for name, state in states.items():
            source = build_cell(name, state, solved, stubs, rng)
            by_source[solved[name]]["source"] = f"# {student}\n{source}"
        (directory / f"{student}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return students


def time_grading(scratch_directory, number, size, sandbox="landlock", build_cell=build_answer):
    """Seconds a submission, and the peak memory of all the grader's processes."""
    parent = Path(tempfile.mkdtemp(dir=scratch_directory))
    directory, out = parent / "class", parent / "graded"
    students = write_class(directory, number, size, build_cell)
    command = [sys.executable, *COURSE, "grade", directory, "--out", out, "--lesson", number]
    command += ["--sandbox", sandbox]
    start, peak = perf_counter(), 0
    grader = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while grader.poll() is None:
        with suppress(psutil.Error):
            processes = [grader, *grader.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in processes))
        with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
            grader.wait(timeout=1)
    elapsed = perf_counter() - start
    with (out / "results.csv").open(encoding="utf-8-sig") as file:
        found = {(row["student"], row["exercise"]): row["status"] for row in csv.DictReader(file)}
    expected = {
        (s, name): state for s, states in students.items() for name, state in states.items()
    }
    require_result(
        found == expected, f"lesson {number}: {sorted(found.items() ^ expected.items())[:6]}"
    )
    require_result(len(list(out.glob("feedback/*.html"))) == size, "a feedback page a student")
    shutil.rmtree(parent)
    return elapsed / size, peak
