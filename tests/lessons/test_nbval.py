"""nbval itself tells a finished notebook from an unfinished or a mistaken one."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from nbformat import NotebookNode, v4

from course_utils.exercises import find_lesson, iter_lessons
from tests.answers import get_source, list_answers
from tests.test_released_notebooks import SHORTEN_TRAINING

ROOT = Path(__file__).parents[2]
POOLING = find_lesson("03")
COMMON = {
    "max-starts-at-zero",
    "default-stride-one",
    "wrong-divisor",
    "overwrites-overlap",
    "gradient-to-whole-window",
    "routes-by-gradient",
}
IDS = sorted(
    {mistake.id for exercise in POOLING.exercises for mistake in exercise.mistakes}
    | {"mutates-input", "returns-nothing"}
)


def collect_nbval_failures(notebook, flag, directory):
    """Return nbval's message for each cell that it fails, by the cell's id."""
    nbformat.write(notebook, directory / "lesson.ipynb")
    sanitize = ROOT / "solutions" / "sanitize.cfg"
    options = [
        *("--disable-plugin-autoload", "-p", "nbval.plugin"),  # the others only delay the start
        flag,
        "--nbval-current-env",
        f"--nbval-sanitize-with={sanitize}",
        "--junitxml=out.xml",
    ]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options], cwd=directory, capture_output=True
    )
    ids = [cell.id for cell in notebook.cells if cell.cell_type == "code"]
    cases = ElementTree.parse(directory / "out.xml").iter("testcase")
    failures = {id_: case[0].text for id_, case in zip(ids, cases, strict=True) if len(case)}
    assert run.returncode == bool(failures)
    return failures


@pytest.mark.parametrize("lesson", list(iter_lessons()), ids=lambda lesson: lesson.stem)
def test_an_untouched_lesson_runs_to_its_last_cell_and_fails_there(lesson, tmp_path):
    notebook = nbformat.read(ROOT / "notebooks" / f"{lesson.stem}.ipynb", 4)
    if lesson.number == "06":  # `pytest --nbval solutions/` trains at full length
        notebook.cells.insert(0, v4.new_code_cell(SHORTEN_TRAINING))
    failures = collect_nbval_failures(notebook, "--nbval-lax", tmp_path)
    assert list(failures) == [notebook.cells[-1].id]
    for exercise in lesson.exercises:
        assert f"{exercise.name}: not answered" in failures[notebook.cells[-1].id]


def read_solution():
    return nbformat.read(ROOT / "solutions" / f"{POOLING.stem}.ipynb", 4)


def find_cell(notebook, prefix):
    return next(cell for cell in notebook.cells if cell.source.startswith(prefix))


def build_mistaken_answer(mistake):
    """Return the name of an exercise, and the source of an answer to it that makes `mistake`."""
    answer = next(
        answer
        for answer in list_answers()
        if answer.mistakes == {mistake}
        and "lesson_03" in answer.function.__module__
        and hasattr(answer.function, "source")
    )
    source = re.sub(r"def \w+", f"def {answer.exercise}", get_source(answer.function), count=1)
    return answer.exercise, f"import math\n{source}"


@pytest.fixture(scope="module")
def mistake_failures(tmp_path_factory):
    """Strict nbval's failures on one notebook that makes each mistake in turn, and undoes it."""
    notebook = read_solution()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    cells = list(code)
    for mistake in IDS:
        name, source = build_mistaken_answer(mistake)
        check = find_cell(notebook, f'check("{name}"')
        cells += [v4.new_code_cell(source), NotebookNode(check, id=f"check-{mistake}")]
        if mistake in COMMON:  # the pictures only take time
            users = [cell for cell in code[code.index(check) + 1 :] if name in cell.source]
            cells += [
                NotebookNode(cell, id=f"{cell.id}-{mistake}")
                for cell in users
                if not cell.source.startswith("def ")
            ]
        cells += [
            NotebookNode(code[-1], id=f"complete-{mistake}"),
            NotebookNode(find_cell(notebook, f"def {name}("), id=f"undo-{mistake}"),
            NotebookNode(check, id=f"recheck-{mistake}"),
        ]
    notebook.cells = cells
    return collect_nbval_failures(notebook, "--nbval", tmp_path_factory.mktemp("mistakes"))


@pytest.mark.parametrize("mistake", IDS)
def test_nbval_fails_a_mistake_and_the_feedback_names_it(mistake, mistake_failures):
    name, _ = build_mistaken_answer(mistake)
    assert f"check-{mistake}" in mistake_failures
    assert f"{name}: not right yet ({mistake})" in mistake_failures[f"complete-{mistake}"]
    assert f"recheck-{mistake}" not in mistake_failures


def test_lax_nbval_passes_the_solution_and_fails_a_mistake(tmp_path):
    notebook = read_solution()
    assert collect_nbval_failures(notebook, "--nbval-lax", tmp_path) == {}
    name, source = build_mistaken_answer("overwrites-overlap")
    find_cell(notebook, f"def {name}(").source = source
    assert list(collect_nbval_failures(notebook, "--nbval-lax", tmp_path)) == [
        notebook.cells[-1].id
    ]
