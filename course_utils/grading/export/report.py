"""The data of the class report. It takes one score at a time and keeps only what it shows."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from course_utils.exercises import Lesson, Mistake, WrittenQuestion
from course_utils.grading.export.advice import find_mistake
from course_utils.grading.flags import ReviewFlag
from course_utils.grading.gradebook.scores import ExerciseScore, QuestionScore, StudentScore
from course_utils.grading.results import ExerciseResult

BIN_COUNT = 10
_PARTIAL = "partial"  # the status of a written answer with some of its points


@dataclass(frozen=True)
class StudentRow:
    number: int  # in the report
    student_id: str
    label: str
    page_path: str
    raw_total: float | None
    total: float | None
    override_notes: str
    is_late: bool
    cells: list[tuple[str, float | None]]  # each exercise's and question's status and points
    review_flags: list[ReviewFlag]
    changes: list[str]
    unmarked_names: list[str]
    mistakes: list[MistakeSummary] = field(default_factory=list, repr=False, compare=False)


class WrittenAnswer(NamedTuple):
    row: StudentRow
    score: QuestionScore


@dataclass
class MistakeSummary:
    """One mistake in one exercise. `mistake_id` is empty for answers that none explains."""

    exercise: str
    mistake_id: str
    mistake: Mistake | None  # None also for a stored id that this version does not know
    example: ExerciseResult
    rows: list[StudentRow] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return f"mistake-{self.exercise}-{self.mistake_id}"


@dataclass
class Report:
    lessons: Sequence[Lesson]
    maximum: float
    is_sample: bool = False
    review_flags: list[ReviewFlag] = field(default_factory=list)  # about no single student
    rows: list[StudentRow] = field(default_factory=list)
    status_counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    written_answers: dict[WrittenQuestion, list[WrittenAnswer]] = field(default_factory=dict)
    has_adjustments: bool = False
    similar_count: int = 0  # of matches in the similarity report
    _mistakes: dict[tuple[str, str], MistakeSummary] = field(default_factory=dict)

    def add_score(
        self, score: StudentScore, label: str, page_path: str, changes: list[str]
    ) -> StudentRow:
        """Add a student's row. `changes` describes how `score` differs from the last run's."""
        notes = [(x.exercise.name, x.points.override_note) for x in score.exercises]
        notes += [(f"Lesson {x.lesson.number}", x.points.override_note) for x in score.lessons]
        sentences = [f"{target}: {note}" for target, note in notes if note]
        statuses: dict[str, tuple[str, float | None]] = {}
        statuses |= {x.exercise.name: (x.status, x.points.final) for x in score.exercises}
        statuses |= {
            x.question.name: (_get_question_status(x), x.points.final) for x in score.questions
        }
        row = StudentRow(
            len(self.rows) + 1,
            score.record.student_id,
            label,
            page_path,
            score.raw_total,
            score.total,
            " ".join([*sentences, *(x.description for x in score.adjustments)]),
            score.is_late,
            list(statuses.values()),
            score.review_flags,
            changes,
            score.unmarked_names,
        )
        self.rows.append(row)
        self.has_adjustments |= bool(score.adjustments)
        for name, (status, _) in statuses.items():
            self.status_counts[name][status] += 1
        for exercise in score.exercises:
            if exercise.status == exercise.result.status == "failed":
                self._count_mistakes(exercise, row)
        for answer in (x for lesson in score.lessons if lesson.notebook for x in lesson.questions):
            self.written_answers.setdefault(answer.question, []).append(WrittenAnswer(row, answer))
        return row

    def _count_mistakes(self, score: ExerciseScore, row: StudentRow) -> None:
        name, result = score.exercise.name, score.result
        for mistake_id in result.mistakes or [""]:
            mistake = find_mistake(score.exercise, mistake_id)
            summary = MistakeSummary(name, mistake_id, mistake, result)
            summary = self._mistakes.setdefault((name, mistake_id), summary)
            summary.rows.append(row)
            row.mistakes.append(summary)
            summary.example = min(summary.example, result, key=_rank_example)

    @property
    def statuses(self) -> list[str]:
        """The columns of `status_counts`. Only a written answer can be partial."""
        has_partial = any(counts[_PARTIAL] for counts in self.status_counts.values())
        return ["passed", *([_PARTIAL] if has_partial else []), "failed", "unanswered", "ungraded"]

    @property
    def mistakes(self) -> list[MistakeSummary]:
        return sorted(self._mistakes.values(), key=lambda x: (not x.mistake_id, -len(x.rows)))

    @property
    def totals(self) -> list[float]:
        return [row.total for row in self.rows if row.total is not None]

    @property
    def median(self) -> float | None:
        return statistics.median(self.totals) if self.totals else None

    @property
    def flagged_rows(self) -> list[StudentRow]:
        return [row for row in self.rows if row.review_flags]

    @property
    def changed_rows(self) -> list[StudentRow]:
        return [row for row in self.rows if row.changes]

    @property
    def histogram(self) -> list[int]:
        """The number of totals in each tenth of the maximum."""
        bins = (int(total * BIN_COUNT / (self.maximum or 1)) for total in self.totals)
        counts = Counter(min(index, BIN_COUNT - 1) for index in bins)
        return [counts[index] for index in range(BIN_COUNT)]


def _get_question_status(score: QuestionScore) -> str:
    points = score.points
    return _PARTIAL if 0 < (points.final or 0) < points.maximum else score.status


def _rank_example(result: ExerciseResult) -> tuple[bool, int, int]:
    """The best example has one mistake and little code."""
    return not result.code, len(result.mistakes), len(result.code)
