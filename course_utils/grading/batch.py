"""Run the notebooks of many submissions, with only a few in memory at a time."""

from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from course_utils.grading.execution import Isolation, ResourceLimits, Task, grade_notebooks
from course_utils.grading.execution.fork_servers import ForkServers
from course_utils.grading.results import ExerciseResult
from course_utils.grading.submissions.grouping import Submission
from course_utils.grading.submissions.selection import SubmissionContents, select_notebooks


@dataclass(frozen=True)
class BatchOptions:
    """See `grade_notebooks`."""

    seed: int
    isolation: Isolation
    limits: ResourceLimits
    jobs: int | None = None
    private_paths: Sequence[Path] = ()
    servers: ForkServers | None = None


@dataclass
class GradedSubmission:
    contents: SubmissionContents
    pending_count: int  # of notebooks
    results: dict[str, Sequence[ExerciseResult]] = field(default_factory=dict)  # by digest


def grade_submissions(
    submissions: Iterable[Submission], assigned: Collection[str], options: BatchOptions
) -> Generator[GradedSubmission]:
    """Yield each of `submissions` once its notebooks of the `assigned` lessons have run."""
    running: dict[str, tuple[GradedSubmission, str]] = {}  # with the digest, by task key
    finished: deque[GradedSubmission] = deque()
    keys = map(str, count())

    def generate_tasks() -> Iterator[Task]:
        for submission in submissions:
            contents = select_notebooks(submission, assigned)
            files = [
                (x.lesson, y) for x in contents.selections if x.should_run for y in x.candidates
            ]
            graded = GradedSubmission(contents, len(files))
            if not files:
                finished.append(graded)
            for (lesson, file), key in zip(files, keys, strict=False):
                running[key] = graded, file.digest
                yield Task(key, lesson.number, file.notebook)

    results = grade_notebooks(
        generate_tasks(),
        seed=options.seed,
        isolation=options.isolation,
        limits=options.limits,
        jobs=options.jobs,
        private=options.private_paths,
        servers=options.servers,
    )
    with closing(results):
        for key, exercise_results in results:
            graded, digest = running.pop(key)
            graded.results[digest] = exercise_results
            graded.pending_count -= 1
            if not graded.pending_count:
                finished.append(graded)
            while finished:
                yield finished.popleft()
    yield from finished
