"""Random sequences of an instructor's actions, against a small model."""

from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from pytest import MonkeyPatch

from tests.grading.gradebook.instructor import Instructor
from tests.grading.gradebook.samples import P10, P35, P60, P100, read_rows, remove_kernels

NOTEBOOKS = {10: P10, 35: P35, 60: P60, 100: P100}
STUDENTS = {"1": "doe", "2": "ray", "3": "kim"}
students, points = st.sampled_from(list(STUDENTS)), st.sampled_from(list(NOTEBOOKS))


class GradingMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = TemporaryDirectory()
        self.instructor = Instructor(Path(self.directory.name))
        self.patch = MonkeyPatch()
        remove_kernels(self.patch)
        self.upload_id = 100
        self.automatic, self.overrides, self.adjustments = {}, {}, {}
        self.platform = dict.fromkeys(STUDENTS, "")  # the grades on the platform
        self.entered = {}  # those of them that a person typed
        self.exported, self.kept = {}, {}  # the two, as of the last export

    def teardown(self):
        self.patch.undo()
        self.directory.cleanup()

    def build_unique_notebook(self, score):
        self.upload_id += 1
        return NOTEBOOKS[score] + b" " * self.upload_id

    def export_sheet(self):
        self.exported, self.kept = dict(self.platform), dict(self.entered)
        lines = ["Student,ID,Section,Lab (7)", "Points Possible,,,100"]
        lines += [f"{name},{x},A,{self.platform[x]}" for x, name in STUDENTS.items()]
        return "--sheet", self.instructor.write_input("export.csv", "\n".join(lines))

    def read_cells(self):
        return {x["ID"]: x["Lab (7)"] for x in read_rows(self.instructor.out / "sheet.csv")[1:]}

    @initialize()
    def grade_download(self):
        self.instructor.run_grade({"doe_1_11_a.ipynb": P35}, "--lesson", 3, *self.export_sheet())
        self.automatic["1"] = 35

    @rule(student=students, score=points)
    def resubmit_notebook(self, student, score):
        content = self.build_unique_notebook(score)
        self.instructor.run_grade(
            {f"{STUDENTS[student]}_{student}_{self.upload_id}_a.ipynb": content}
        )
        self.automatic[student] = score

    @rule(student=students, score=points, should_undo=st.booleans())
    def email_notebook(self, student, score, should_undo):
        files = {"a.ipynb": self.build_unique_notebook(score)}
        self.instructor.run_grade(files, "--student", STUDENTS[student])
        if should_undo:
            self.instructor.run_again("--undo", student)
        else:
            self.automatic[student] = score

    @rule(student=students, score=st.sampled_from([None, 0, 77]))
    def set_override(self, student, score):
        self.overrides = {
            x: y for x, y in (self.overrides | {student: score}).items() if y is not None
        }
        self.instructor.write_overrides(*(f"{x},03,{y}," for x, y in self.overrides.items()))
        self.instructor.run_again()

    @precondition(lambda self: self.automatic)
    @rule(data=st.data(), adjust=st.sampled_from(["", "-20", "-20%", "5"]))
    def set_adjustment(self, data, adjust):
        self.adjustments[data.draw(st.sampled_from(sorted(self.automatic)))] = adjust
        rows = [f"{student},,{x}" for student, x in self.adjustments.items()]
        header = "student,exercise,adjust"
        self.instructor.write_overrides(*rows, header=header, name="overrides/ta.csv")
        self.instructor.run_again()

    def compute_total(self, student, raw):
        totals = {"": raw, "-20": max(0, raw - 20), "-20%": raw * 0.8, "5": raw + 5}
        return f"{totals[self.adjustments.get(student, '')]:g}"

    @rule(student=students, grade=st.sampled_from(["1", "2.5"]))
    def edit_on_platform(self, student, grade):
        self.platform[student] = self.entered[student] = grade
        self.instructor.run_again(*self.export_sheet())

    @rule()
    def upload_sheet(self):
        self.platform = self.read_cells()
        self.entered = dict(self.kept)
        self.instructor.run_again(*self.export_sheet())

    @precondition(lambda self: self.kept)
    @rule()
    def overwrite_cells(self):
        self.instructor.run_again("--overwrite")
        self.kept = {x: y for x, y in self.kept.items() if x not in self.automatic | self.overrides}

    @rule(student=students)
    def interrupt_run(self, student):
        files = {"a.ipynb": self.build_unique_notebook(100)}
        with patch(
            "course_utils.grading.export.writer.add_feedback", side_effect=KeyboardInterrupt
        ):
            self.instructor.run_grade(files, "--student", student, succeeds=False)

    @invariant()
    def check_outputs(self):
        totals = {x: self.compute_total(x, y) for x, y in (self.automatic | self.overrides).items()}
        assert self.instructor.totals == totals
        assert self.read_cells() == self.exported | totals | self.kept
        listed = {x for x, note in self.instructor.flagged.items() if "which stays" in note}
        assert listed == self.kept.keys() & totals.keys()


TestGrading = GradingMachine.TestCase
TestGrading.settings = settings(
    derandomize=True, deadline=None, max_examples=10, stateful_step_count=15
)
