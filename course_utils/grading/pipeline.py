"""`course grade`: from a download to a grading directory."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.exercises import Lesson, find_lesson
from course_utils.grading.batch import BatchOptions, grade_submissions
from course_utils.grading.config import Settings, read_settings
from course_utils.grading.execution import Isolation, Sandbox, SandboxName
from course_utils.grading.execution.fork_servers import ForkServers
from course_utils.grading.export.lms_sheet import SheetFiller
from course_utils.grading.export.publication import ScorePublisher
from course_utils.grading.export.report import Report
from course_utils.grading.export.writer import OutputWriter
from course_utils.grading.export.written_answers import require_blank_template
from course_utils.grading.flags import FlagKind, ReviewFlag
from course_utils.grading.grade_sheet import GradeSheet
from course_utils.grading.gradebook import enrollment
from course_utils.grading.gradebook.assignment import AssignmentGuard, find_counted_lessons
from course_utils.grading.gradebook.lateness import DueTimes
from course_utils.grading.gradebook.merge import merge_submission, undo_manual_submission
from course_utils.grading.gradebook.override_files import read_overrides
from course_utils.grading.gradebook.overrides import Override, match_overrides
from course_utils.grading.gradebook.records import GradedNotebook, StudentRecord
from course_utils.grading.gradebook.scores import StudentScore
from course_utils.grading.gradebook.scoring import score_student
from course_utils.grading.gradebook.store import (
    GROUPS_FILE,
    SETTINGS_FILE,
    GradebookStore,
    is_grading_directory,
    open_store,
)
from course_utils.grading.groups import read_groups
from course_utils.grading.names import format_student
from course_utils.grading.roster import Identity, Roster
from course_utils.grading.sheet_setup import SheetOptions, SheetSetup
from course_utils.grading.submissions.files import list_files
from course_utils.grading.submissions.grouping import Download, Submission, group_by_student
from course_utils.grading.submissions.lms import FileMetadata

SAMPLE_DIRECTORY = Path(__file__).parent / "sample"

type ProgressCallback = Callable[[int, int], None]  # submissions done, and their number


@dataclass(frozen=True)
class GradeRequest:
    """The arguments of `course grade`."""

    submissions: Path | None  # None: write the outputs again from the stored results
    output_directory: Path
    lessons: Sequence[str] = ()
    student: str | None = None
    undo: str | None = None
    sheet: Path | None = None
    column: str | None = None
    id_column: str | None = None
    should_overwrite: bool = False
    groups: Path | None = None
    settings: Path | None = None
    jobs: int | None = None
    is_isolated: bool = True
    sandbox: SandboxName | None = None  # None: the system's default
    servers: ForkServers | None = None  # for Landlock, if they were started early


@dataclass(frozen=True)
class RunSummary:
    report: Report
    graded_count: int  # of students, in this run
    filler: SheetFiller | None  # None if no sheet was filled


def grade_class(
    request: GradeRequest, on_progress: ProgressCallback = lambda done, total: None
) -> RunSummary:
    """Grade `request.submissions` and update `request.output_directory`, all or nothing.

    Raises `CourseError` for any input that the instructor has to correct.
    """
    if request.submissions is None and not is_grading_directory(request.output_directory):
        raise CourseError(f"Nothing is graded in {request.output_directory}. Give SUBMISSIONS.")
    with open_store(request.output_directory) as store:
        return _GradingRun(request, store).run_pipeline(on_progress)


def score_submission(
    directory: Path, lesson: Lesson, settings: Settings, *, seed: int, isolation: Isolation
) -> StudentScore:
    """Grade the files in `directory` as one student's submission of `lesson`, and store nothing."""
    files = list_files(directory, lambda path: False)
    submission = Submission("", [(file, FileMetadata("")) for file in files])
    options = BatchOptions(seed, isolation, settings.limits, jobs=1)
    (graded,) = grade_submissions([submission], [lesson.number], options)
    record = StudentRecord("")
    merge_submission(record, graded.contents, graded.results, [lesson.number])
    return score_student(record, [lesson], settings)


class _GradingRun:
    """The instructor's files are read first, so that an error in one costs no waiting."""

    def __init__(self, request: GradeRequest, store: GradebookStore) -> None:
        self.request, self.store = request, store
        self.flags = list(store.review_flags)
        state = store.state
        if request.submissions:
            is_sample = request.submissions == SAMPLE_DIRECTORY
            if store.students and state.is_sample != is_sample:
                raise CourseError(
                    f"{store.directory} would mix the sample with a real class. Use a new folder."
                )
            state.is_sample = is_sample
        lessons = sorted({find_lesson(name).number for name in request.lessons})
        self.guard = AssignmentGuard(store, lessons)
        state.lessons = lessons or state.lessons
        if store.students and not state.max_points:  # format 1
            stored_settings = read_settings(store.find_previous_file(SETTINGS_FILE))
            state.max_points = stored_settings.get_max_points_by_target()
        self.settings = read_settings(store.copy_input(request.settings, SETTINGS_FILE))
        self.max_points = self.settings.get_max_points_by_target()
        require_blank_template(store.transaction)
        self.overrides, flags = read_overrides(store.directory, self.settings)
        self.flags += flags
        groups_path = store.copy_input(request.groups, GROUPS_FILE)
        self.groups = read_groups(groups_path) if groups_path else {}
        self.sheet_setup = SheetSetup(
            store,
            SheetOptions(
                request.sheet, request.column, request.id_column, request.should_overwrite
            ),
        )
        self.sheet = self.sheet_setup.sheet

    def run_pipeline(self, on_progress: ProgressCallback) -> RunSummary:
        store, sheet = self.store, self.sheet
        enrollment.split_group_records(store, sheet)
        if self.request.undo is not None:
            self._undo_student(self.request.undo)
        download = self._collect_download()
        roster = enrollment.build_roster(store, download.submissions, sheet)
        overrides, flags = match_overrides(self.overrides, roster, self.max_points)
        self.flags += flags
        if sheet:
            sheet.validate_maxima()
        if self.settings.late_policy:
            DueTimes(self.settings.late_policy, roster)  # raises now, not after the grading
        if download.submissions:
            self._grade_download(download.submissions, roster, on_progress)
        lessons, lessons_flag = find_counted_lessons(store)
        roster = self._update_roster(overrides)
        maximum = sum(self.max_points[lesson.number] for lesson in lessons)
        filler = None
        if lessons_flag:
            self.flags += [lessons_flag, *([FlagKind.SHEET_AWAITS_LESSON()] if sheet else [])]
        elif sheet:
            filler = self._create_filler(sheet, roster, lessons, maximum)
        report = Report(lessons, maximum, store.state.is_sample, self.flags)
        publisher = ScorePublisher(store, roster, lessons, self.settings, overrides, filler)
        OutputWriter(publisher, report).write_outputs(download.unmatched_files)
        return RunSummary(report, sum(len(x.recipients) for x in download.submissions), filler)

    def _undo_student(self, text: str) -> None:
        student_ids = Roster(self.store.students, self.sheet).find_students(text)
        for student_id in student_ids or [text]:
            self.store.write_record(undo_manual_submission(self.store.read_record(student_id)))

    def _collect_download(self) -> Download:
        source, directory = self.request.submissions, self.store.directory.resolve()
        if source is None:
            return Download()
        if source.resolve() == directory:
            raise CourseError("Give --out a folder of its own, not the submissions' folder.")
        files = list_files(source, lambda x: x.resolve() == directory or is_grading_directory(x))
        if not any(file.is_notebook for file in files):
            raise CourseError(f"There is no notebook in {source}.")
        entries = self.sheet.list_entries(None) if self.sheet else []
        download = group_by_student(files, {entry.student_id: entry.name for entry in entries})
        if (text := self.request.student) is not None:
            download = Download(
                [enrollment.select_student(self.store, text, files, download, self.sheet)]
            )
        if not download.submissions or not download.submissions[0].is_manual:
            if self.sheet and not self.request.sheet:  # the stored sheet has one platform's ids
                self.guard.require_same_platform(download.submissions)
            self.flags += enrollment.enroll_download(
                self.store, download.submissions, self.sheet, self.groups
            )
        return download

    def _grade_download(
        self, submissions: list[Submission], roster: Roster, on_progress: ProgressCallback
    ) -> None:
        request, store = self.request, self.store
        paths = [
            request.submissions,
            store.directory,
            request.sheet,
            request.groups,
            request.settings,
        ]
        options = BatchOptions(
            store.state.seed,
            Sandbox(request.sandbox) if request.is_isolated else None,
            self.settings.limits,
            request.jobs,
            private_paths=[path for path in paths if path],
            servers=request.servers,
        )
        on_progress(0, len(submissions))
        with closing(grade_submissions(submissions, store.state.lessons, options)) as batch:
            for done_count, graded in enumerate(batch, 1):
                self.guard.add_submission(graded.contents)
                for student_id in graded.contents.submission.recipients:
                    record = store.read_record(student_id)
                    previous = dict(record.notebooks)
                    merge_submission(record, graded.contents, graded.results, store.state.lessons)
                    store.write_record(record)
                    if graded.contents.submission.is_manual:
                        self.flags += _flag_replaced(record, previous, request.submissions, roster)
                on_progress(done_count, len(submissions))
        self.guard.require_same_assignment(self.sheet_setup.has_other_column)

    def _update_roster(self, overrides: dict[str, list[Override]]) -> Roster:
        """Return the roster of the students who have a submission or an override."""
        for student_id, identity in list(self.store.students.items()):
            is_unused = not identity.platform and student_id not in overrides
            if is_unused and not self.store.read_record(student_id).has_submission:
                self.store.delete_record(student_id)
        return Roster(dict.fromkeys(overrides, Identity()) | self.store.students, self.sheet)

    def _create_filler(
        self, sheet: GradeSheet, roster: Roster, lessons: list[Lesson], maximum: float
    ) -> SheetFiller | None:
        previous_numbers, numbers = self.store.state.sheet_lessons, [x.number for x in lessons]
        if previous_numbers in ([], numbers):
            return self.sheet_setup.create_filler(sheet, roster, numbers, maximum)
        flag = FlagKind.SHEET_OTHER_LESSONS(", ".join(previous_numbers), ", ".join(numbers))
        self.flags.append(flag)
        return None


def _flag_replaced(
    record: StudentRecord, previous: dict[str, GradedNotebook], source: Path | None, roster: Roster
) -> list[ReviewFlag]:
    """Flag each of the `previous` notebooks that --student has replaced with `source`."""
    student = format_student(record.student_id, roster.get_name(record.student_id))
    name = source.name if source else ""
    return [
        FlagKind.REPLACED_BY_MANUAL(student, name, notebook.path, record.student_id)
        for number, notebook in previous.items()
        if number not in record.notebooks or record.notebooks[number].digest != notebook.digest
    ]
