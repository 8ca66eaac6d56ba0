"""One assignment file in the handout, `course check` and the grader; and written questions."""

import json
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from course_utils import assert_complete
from course_utils.exercises import WrittenQuestion, find_lesson
from course_utils.grading.config import Settings, read_settings
from course_utils.grading.extraction.written import PLACEHOLDER
from course_utils.grading.gradescope import run_autograder, write_autograder
from course_utils.publishing.checkout import find_checkout
from course_utils.publishing.editions import read_editions, serialize_notebook
from tests.grading.gradebook.samples import P100, SOLUTIONS, read_rows, run_course, write_files

ASSIGNMENT = """
[points]
pool_out = 0
max_pool_backward = 0
[questions.why]
lesson = "03"
points = 10
prompt = "Why does a CNN pool?"
[late]
due = 2027-03-12
time_zone = "Europe/Berlin"
percent_per_day = 10
platform_deducts = true
[late.extensions]
private_name = 3
"""
MARKUP = "<script>alert(1)</script> & `x`\n\n# A heading\n=1+1"


@pytest.fixture(scope="module")
def settings_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "assignment.toml"
    path.write_text(ASSIGNMENT)
    return path


@pytest.fixture(scope="module")
def editions(settings_path):
    return read_editions(find_checkout(), find_lesson("03"), read_settings(settings_path))


def fill_handout(editions, answer=PLACEHOLDER, names=("max_pool", "avg_pool"), new_cell=None):
    """Return the handout with `answer` and `names` done, and with no ids or metadata."""
    cells = []
    for cell in editions.student.cells:
        solved = (SOLUTIONS[x] for x in names if cell.source.startswith(f"def {x}("))
        source = next(solved, cell.source.replace(PLACEHOLDER, answer))
        cells.append({"cell_type": cell.cell_type, "source": source})
        cells += [new_cell] if new_cell and cell.source == PLACEHOLDER else []
    return json.dumps({"cells": cells}).encode()


def test_nothing_private_reaches_a_handout_or_the_site(editions):
    for text in (serialize_notebook(editions.student).decode(), json.dumps(editions.site_cells)):
        assert "| `max_pool` | 25 |" in text
        assert "Why does a CNN pool?" in text
        assert "private_name" not in text
        assert "Berlin" not in text
    assert 'optional=["pool_out", "max_pool_backward"]' in editions.student.cells[-1].source


def test_a_lesson_can_ask_a_question_and_the_settings_can_drop_it():
    lesson = replace(find_lesson("03"), written_questions=(WrittenQuestion("how", "How so?", 5),))
    for settings, count in ((Settings(), 1), (Settings({"how": 0}), 0)):
        cells = read_editions(find_checkout(), lesson, settings).student.cells
        assert sum("How so?" in cell.source for cell in cells) == count


def test_assert_complete_does_not_wait_for_an_optional_exercise(capsys):
    namespace = {"assert_complete": assert_complete}
    stub = "def pool_out(n, k, s): raise NotImplementedError"
    exec(f"import numpy as np\n{stub}\n{SOLUTIONS['max_pool']}", namespace)
    with pytest.raises(AssertionError, match=r"Still to do:\n  avg_pool: not defined[^\n]*$"):
        exec('assert_complete("03", optional=["pool_out", "max_pool_backward"])', namespace)
    exec('assert_complete("03", optional=["pool_out", "avg_pool", "max_pool_backward"])', namespace)
    assert "is complete" in capsys.readouterr().out


def test_assert_complete_does_not_wait_for_an_optional_exercise_called_indirectly(capsys):
    namespace = {"assert_complete": assert_complete}
    stub = "def pool_out(n, k, s): raise NotImplementedError"
    average = SOLUTIONS["avg_pool"].replace("pool_out(", "ops.pool_out(")
    average = average.replace("\n", "\n    max_pool(img, kh, kw, stride)\n", 1)
    imports = "import numpy as np\nfrom course_utils import ops"
    exec("\n".join([imports, stub, SOLUTIONS["max_pool"], average]), namespace)
    exec('assert_complete("03", optional=["pool_out", "max_pool_backward"])', namespace)
    assert "max_pool and avg_pool passed" in capsys.readouterr().out
    with pytest.raises(AssertionError, match="avg_pool: waiting for pool_out and max_pool"):
        exec('assert_complete("03", optional=["max_pool_backward"])', namespace)


def test_check_and_the_grader_agree_with_the_handout(real_instructor, editions, settings_path):
    files = {"ada.ipynb": fill_handout(editions, "To see more.")}
    real_instructor.write_overrides("ada,why,7,")
    real_instructor.run_grade(files, "--settings", settings_path, "--no-isolation")
    assert (real_instructor.totals, real_instructor.flagged) == ({"ada": "57"}, {})
    assert "Fix first" not in real_instructor.read_output("feedback/ada.html")
    result = run_course("check", real_instructor.source / "ada.ipynb")
    assert "earns 50 of 50 points" in result.output
    assert result.exit_code == 0


def test_gradescope_scores_what_counts_and_leaves_the_question_to_a_person(
    instructor, editions, settings_path, tmp_path
):
    files = {
        "source/assignment.json": b'{"lesson": "03", "seed": 1}',
        "source/settings.toml": settings_path.read_bytes(),
        "submission/a.ipynb": fill_handout(editions, "To see more."),
        "results/results.json": b"",
    }
    run_autograder(write_files(tmp_path, files))
    results = json.loads((tmp_path / "results" / "results.json").read_bytes())
    assert (results["score"], results["output"]) == (50, "")
    assert [test.get("max_score") for test in results["tests"]] == [25, 25, None]
    assert results["tests"][-1]["output"] == "To see more."


def test_gradescope_says_that_it_does_not_apply_the_late_policy(settings_path, tmp_path):
    wheel = write_files(tmp_path, {"course.whl": b""}) / "course.whl"
    for path, is_expected in (settings_path, True), (None, False):
        steps = write_autograder("03", tmp_path / "autograder.zip", path, lambda _: wheel)
        assert any("does not apply [late]" in step for step in steps) == is_expected


def test_the_grader_ignores_what_a_notebook_says_counts(instructor, editions):
    instructor.run_grade({"ada.ipynb": fill_handout(editions, "Because.")})
    assert instructor.totals == {"ada": "50"}
    assert "50 of 100" in instructor.read_output("feedback/ada.html")
    assert not (instructor.out / "written-answers.html").exists()


def test_written_answers_are_listed_as_text_and_await_marks(instructor, editions, settings_path):
    files = {
        "ada.ipynb": fill_handout(editions, MARKUP),
        "bo.ipynb": fill_handout(editions, new_cell={"cell_type": "code", "source": "# Below."}),
        "cy.ipynb": fill_handout(editions),
        "di.ipynb": P100,
        "ed.ipynb": fill_handout(editions, "Long. " * 5000, names=()),
        "flo.ipynb": fill_handout(editions, names=()),
    }
    instructor.run_grade(files, "--settings", settings_path)
    assert instructor.totals == {"ada": "", "bo": "", "cy": "50", "di": "", "ed": "", "flo": "0"}
    assert [x for x, note in instructor.flagged.items() if "is blank" in note] == ["flo"]
    page = BeautifulSoup(instructor.read_output("written-answers.html"), "html.parser")
    *answers, long_answer = [element.text for element in page.select("section .prose")]
    assert (answers, page.script) == ([MARKUP, "# Below."], None)
    assert long_answer.endswith("Read it in the notebook.]")

    template = instructor.out / "written-unmarked.csv"
    assert [row["student"] for row in read_rows(template)] == ["ada", "bo", "di", "ed"]
    template.write_bytes(template.read_bytes().replace(b"ada,why,,", b"ada,why,8,Good"))
    assert "has marks in it" in instructor.run_again(succeeds=False)
    template.rename(instructor.out / "overrides" / "ta.csv")
    instructor.write_overrides("bo,why,0,")
    instructor.run_again()
    assert [instructor.totals[x] for x in ("ada", "bo", "di")] == ["58", "50", ""]
    assert "Good" in instructor.read_output("feedback/ada.html")
    rows = [x for x in read_rows(instructor.out / "results.csv") if x["exercise"] == "why"]
    assert [x["points"] for x in rows] == ["8", "0", "0", "", "", "0"]
    report = BeautifulSoup(instructor.read_output("report.html"), "html.parser")
    table = report.find("h2", string="Exercises").find_next("table")
    header, *_, question = ([x.text for x in row.select(".number")] for row in table.select("tr"))
    assert dict(zip(header, map(int, question), strict=True)) == {
        "passed": 0,
        "partial": 1,
        "failed": 1,
        "unanswered": 2,
        "ungraded": 2,
    }
