"""Made-up hand-ins, and a way to grade them as an instructor would."""

import csv
import io
import json
import zipfile
from contextlib import nullcontext

from click.testing import CliRunner

from course_utils.cli import main
from course_utils.exercises import find_lesson
from course_utils.grading.results import ExerciseResult

SOLUTIONS = {
    "pool_out": """\
def pool_out(n, k, s):
    return (n - k) // s + 1""",
    "max_pool": """\
def max_pool(img, kh, kw, stride=None):
    s = stride or kh
    out = np.zeros((pool_out(img.shape[0], kh, s), pool_out(img.shape[1], kw, s)))
    for i, j in np.ndindex(out.shape):
        out[i, j] = img[i * s : i * s + kh, j * s : j * s + kw].max()
    return out""",
    "avg_pool": """\
def avg_pool(img, kh, kw, stride=None):
    s = stride or kh
    out = np.zeros((pool_out(img.shape[0], kh, s), pool_out(img.shape[1], kw, s)))
    for i, j in np.ndindex(out.shape):
        out[i, j] = img[i * s : i * s + kh, j * s : j * s + kw].sum() / (kh * kw)
    return out""",
    "max_pool_backward": """\
def max_pool_backward(img, grad, kh, kw, stride=None):
    s = stride or kh
    dx = np.zeros(img.shape)
    for i, j in np.ndindex(grad.shape):
        window = img[i * s : i * s + kh, j * s : j * s + kw]
        row, col = divmod(window.argmax(), kw)
        dx[i * s + row, j * s + col] += grad[i, j]
    return dx""",
}
STUBS = {
    name: f'{code.splitlines()[0]}\n    """The contract."""\n    raise NotImplementedError'
    for name, code in SOLUTIONS.items()
}


def build_notebook(*cells):
    code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    document = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}}
    return json.dumps({"cells": [code | {"source": c} for c in cells]} | document).encode()


def build_answers(*done, **changed):
    """Lesson 03 with the exercises in `done` right, those in `changed` as given, and stubs."""
    cells = STUBS | {name: SOLUTIONS[name] for name in done} | changed
    return build_notebook("import numpy as np", *cells.values())


# Named by their points: the exercises are worth 10, 25, 25 and 40.
P0 = build_answers()
P10 = build_answers("pool_out")
P35 = build_answers("pool_out", "max_pool")
P60 = build_answers("pool_out", "max_pool", "avg_pool")
P100 = build_answers(*SOLUTIONS)
BROKEN = P100[:200]


def build_zip(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_files(path, files):
    """Write `files` as a folder, or as a zip if `path` ends so."""
    if path.suffix == ".zip":
        path.write_bytes(build_zip(files))
    else:
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    return path


def grade_without_kernels(tasks, **options):
    """A stand-in for the runner: any answer but a stub passes."""
    for task in tasks:
        code = [cell.source for cell in task.notebook.cells]
        results = []
        for exercise in find_lesson(task.lesson).exercises:
            found = [c for c in code if f"def {exercise.name}(" in c and "NotImplemented" not in c]
            status, fraction = ("passed", 1.0) if found else ("unanswered", 0.0)
            results.append(ExerciseResult(exercise.name, status, fraction, code="".join(found)))
        yield task.key, tuple(results)


def remove_kernels(monkeypatch):
    monkeypatch.setattr("course_utils.grading.batch.grade_notebooks", grade_without_kernels)
    monkeypatch.setattr("course_utils.cli.start_fork_servers", nullcontext)


def run_course(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def take_snapshot(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}
