"""What the instructor decided outranks what the grader computes."""

import json
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from course_utils.checking.rubric import score_rubric
from course_utils.exercises import find_exercise, find_lesson
from course_utils.grading.gradebook.store import open_store
from tests.grading.gradebook.samples import (
    BROKEN,
    P10,
    P35,
    P60,
    P100,
    build_notebook,
    grade_without_kernels,
    read_rows,
    take_snapshot,
    write_files,
)

CLASS = {"doejane_1_11_a.ipynb": P35, "rayal_2_12_a.ipynb": P60}
LAB_4 = build_notebook(*(f"def {x.name}(): return 1" for x in find_lesson("04").exercises))


def export_sheet(instructor, *cells, column="Lab 3"):
    """Return the options for a Canvas export with `cells` in Lab 3's column."""
    students = ['"Doe, Jane",1,jd', '"Ray, Al",2,ar', '"Kim, Bo",3,bk']
    lines = ["Student,ID,SIS Login ID,Section,Lab 3 (71),Lab 4 (72)", "Points Possible,,,,100,100"]
    lines += [f"{student},A,{cell}," for student, cell in zip(students, cells, strict=True)]
    return "--sheet", instructor.write_input("export.csv", "\n".join(lines)), "--column", column


def read_cells(instructor):
    return [list(row.values())[-1] for row in read_rows(instructor.out / "sheet.csv")[1:]]


@pytest.fixture
def graded(instructor):
    instructor.run_grade(CLASS, *export_sheet(instructor, "", "", ""))
    return instructor


def test_a_grade_changed_on_the_platform_stays_until_overwritten(graded):
    output = graded.run_grade(
        {"a.ipynb": P10}, "--student", 3, *export_sheet(graded, "35.00", 0, "")
    )
    assert read_cells(graded) == ["35", "0", "10"]
    assert "2 (Ray, Al): The sheet has 0, which stays; the grade here is 60." in output
    assert "the sheet's 0 became 60" in graded.run_again("--overwrite")
    graded.run_again()
    assert read_cells(graded) == ["35", "60", "10"]
    graded.run_again(*export_sheet(graded, 35, 0, 10))
    assert read_cells(graded) == ["35", "0", "10"]


def test_a_column_that_already_has_grades_keeps_them(instructor):
    instructor.run_grade(CLASS, *export_sheet(instructor, "B+", "EX", 7))
    assert read_cells(instructor) == ["B+", "EX", "7"]
    instructor.run_again("--overwrite")
    assert read_cells(instructor) == ["35", "EX", "7"]


def test_an_edit_of_the_filled_sheet_stays(graded):
    (graded.out / "sheet.csv").write_text(graded.read_output("sheet.csv").replace(",60", ",65"))
    for _ in range(2):
        assert "has 65, which stays" in graded.run_grade(CLASS, *export_sheet(graded, "", "", ""))
        assert read_cells(graded) == ["35", "65", ""]


def test_an_earlier_grade_of_ours_is_replaced_with_a_line(graded):
    graded.run_grade({"doejane_1_13_a.ipynb": P100})
    assert "had 35, from an earlier run" in graded.run_again(*export_sheet(graded, 35, 60, ""))
    assert read_cells(graded) == ["100", "60", ""]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (LAB_4, []),
        (LAB_4, ["--lesson", "04"]),
        (LAB_4, ["--column", "Lab 4"]),
        (P10, ["--column", "Lab 4"]),
    ],
    ids=["lesson", "named lesson", "lesson and column", "column"],
)
def test_another_assignments_download_is_refused(graded, content, options):
    before = take_snapshot(graded.out)
    files = {"doejane_1_21_a.ipynb": content, "rayal_2_22_a.ipynb": content}
    assert "holds another assignment" in graded.run_grade(files, *options, succeeds=False)
    assert take_snapshot(graded.out) == before


def test_another_platforms_download_is_refused(graded):
    before = take_snapshot(graded.out)
    output = graded.run_grade({"Al Ray_2_assignsubmission_file/a.ipynb": P100}, succeeds=False)
    assert "downloaded from Canvas, and these files from Moodle" in output
    assert take_snapshot(graded.out) == before


def test_the_summary_of_a_run_without_submissions_counts_the_stored_students(graded):
    assert "Updated the results of 2 students on lesson 03." in graded.run_again()


def test_a_wrong_column_can_be_corrected(graded):
    graded.run_grade(CLASS, "--column", "Lab 4")
    assert "Lab 4 (72)" in graded.read_output("sheet.csv")
    assert read_cells(graded) == ["35", "60", ""]


def test_a_lesson_override_is_not_rescaled_silently(graded):
    graded.write_overrides("1,03,70,")
    graded.run_again("--settings", graded.write_input("s.toml", "[points]\navg_pool = 0"))
    graded.run_again()
    assert "gave 70 of 100 points, and now counts as that many of 75" in graded.flagged["1"]
    graded.write_overrides("1,03,52.5,")
    graded.run_again()
    assert (read_cells(graded)[0], graded.flagged) == ("70", {})


def test_an_exercise_override_under_a_lesson_override_is_flagged(graded):
    graded.write_overrides("1,03,70,", "1,avg_pool,25,")
    graded.run_again()
    assert "row 3, does not change the total, which row 2 sets" in graded.flagged["1"]


@pytest.mark.parametrize("student", ["3", "BK", "Bo Kim", "Kim, Bo"])
def test_the_sheet_is_the_roster(graded, student):
    graded.write_overrides(f'"{student}",03,80,On paper')
    assert graded.run_again().endswith("Nothing needs a look.\n")
    assert read_cells(graded) == ["35", "60", "80"]
    graded.write_overrides()
    graded.run_again()
    assert list(graded.totals) == ["1", "2"]
    graded.run_grade({"a.ipynb": P10}, "--student", student)
    assert graded.totals == {"1": "35", "2": "60", "3": "10"}
    assert "Feedback for Kim, Bo" in graded.read_output("feedback/3.html")


@pytest.mark.parametrize("content", [P100, BROKEN], ids=["readable", "unreadable"])
def test_a_mistyped_student_is_listed_and_can_be_undone(graded, content):
    names = "grades.csv", "results.csv", "files.csv", "sheet.csv"
    before = list(map(graded.read_output, names))
    output = graded.run_grade({"a.ipynb": content}, "--student", "2")
    assert "--undo 2" in output
    assert "2 (Ray, Al): download2 took the place of" in output
    graded.run_grade({"a.ipynb": content}, "--student", "2")
    assert "not in the sheet: 22" in graded.run_grade({"a.ipynb": content}, "--student", "22")
    graded.run_again("--undo", "22")
    graded.run_again("--undo", "ar")
    assert list(map(graded.read_output, names)) == before
    assert not (graded.out / "feedback/22.html").exists()
    assert "came by --student" in graded.run_again("--undo", "2", succeeds=False)


def test_a_second_run_is_refused_while_one_is_grading(graded):
    with open_store(graded.out):
        assert "Another run" in graded.run_grade({"kimbo_3_13_a.ipynb": P10}, succeeds=False)


def test_a_copy_of_a_record_is_ignored(graded):
    (graded.out / "records/1_backup.json").write_bytes((graded.out / "records/1.json").read_bytes())
    graded.run_grade({"doejane_1_13_a.ipynb": P100})
    assert "1_backup.json is ignored" in graded.run_again()
    assert graded.totals == {"1": "100", "2": "60"}


@pytest.mark.parametrize(
    ("key", "value"),
    [("share", "1"), ("share", 7), ("share", None), ("status", "x"), ("notes", [1])],
)
def test_a_wrongly_typed_field_gives_one_sentence(graded, key, value):
    record = json.loads(graded.read_output("records/1.json"))
    record["works"]["03"]["marks"][0][key] = value
    (graded.out / "records/1.json").write_text(json.dumps(record))
    assert "1.json is damaged" in graded.run_again(succeeds=False)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_signal_leaves_nothing_behind(graded, name):
    number = getattr(signal, name)
    code = (
        "import signal, course_utils.cli as cli, course_utils.grading.batch as batch\n"
        f"batch.grade_notebooks = lambda *a, **k: signal.raise_signal({int(number)})\ncli.main()"
    )
    source = write_files(graded.directory / "late", {"kimbo_3_13_a.ipynb": P10})
    run = subprocess.run([sys.executable, "-c", code, "grade", source, "--out", graded.out])
    assert run.returncode == (128 + number if name == "SIGTERM" else -number)
    assert bool(list(graded.out.glob(".unfinished-*"))) == (name == "SIGKILL")
    graded.run_again()
    assert (list(graded.out.glob(".*/")), list(graded.totals)) == ([], ["1", "2"])


def test_the_next_run_completes_an_interrupted_commit(graded, monkeypatch):
    move = Path.replace

    def move_until_records(path, target):
        if path.parent.name == "records":
            raise KeyboardInterrupt
        return move(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", move_until_records)
        graded.run_grade({"doejane_1_13_a.ipynb": P100}, succeeds=False)
    graded.run_again()
    assert read_cells(graded) == ["100", "60", ""]


@pytest.fixture
def failing_overlap(instructor, monkeypatch):
    """Ada's and Bo's `max_pool_backward` fail the rubric row `overlap` alone."""
    exercise = find_exercise("max_pool_backward")
    rows = score_rubric(exercise, [x for x in exercise.kinds if x.row == "overlap"], [])
    changes = {"status": "failed", "fraction": 0.8, "rubric_rows": rows}

    def grade_tasks(tasks, **options):
        for key, (*others, last) in grade_without_kernels(tasks):
            yield key, (*others, replace(last, mistakes=("returns-nothing",), **changes))

    monkeypatch.setattr("course_utils.grading.batch.grade_notebooks", grade_tasks)
    instructor.run_grade({"ada.ipynb": P100, "bo.ipynb": P100})
    return instructor


def test_report_feedback_and_csv_agree_after_an_override(failing_overlap):
    instructor = failing_overlap
    assert "returns-nothing in max_pool_backward (2)" in instructor.run_again()
    assert "some other way" not in instructor.read_output("report.html")
    instructor.write_overrides("ada,max_pool_backward,40,", "bo,max_pool_backward,40,")
    instructor.run_again()
    assert {row["status"] for row in read_rows(instructor.out / "results.csv")} == {"passed"}
    assert '"tag failed"' not in instructor.read_output("feedback/ada.html")
    assert 'class="failed" style' not in instructor.read_output("report.html")


@pytest.mark.parametrize(
    ("text", "total", "row"),
    [
        ("", "92", "0 of 8"),
        ("[rubric.max_pool_backward]\noverlap = 20\nties = 0", "84", "0 of 20"),
        ("[points]\nmax_pool_backward = 30", "84", "0 of 6"),
        (
            "[points]\nmax_pool_backward = 10\n[rubric.max_pool_backward]\noverlap = 32",
            "65",
            "0 of 5",
        ),
    ],
)
def test_row_weights_apply_without_a_regrade(failing_overlap, text, total, row):
    failing_overlap.run_again("--settings", failing_overlap.write_input("s.toml", text))
    assert failing_overlap.totals["ada"] == total
    assert f">{row}\n" in failing_overlap.read_output("feedback/ada.html").replace("</td>", "\n")
