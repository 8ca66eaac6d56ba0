"""Distribute a class's notebooks over worker processes."""

import os
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import chain, islice
from pathlib import Path

from course_utils.grading.execution.fork_servers import ForkServers
from course_utils.grading.execution.options import Isolation, Task
from course_utils.grading.execution.worker_pool import open_worker_pool
from course_utils.grading.results import ExerciseResult
from course_utils.grading.sandbox.limits import ResourceLimits


def grade_notebooks(
    tasks: Iterable[Task],
    *,
    seed: int | None,
    isolation: Isolation,
    limits: ResourceLimits | None = None,
    jobs: int | None = None,
    private: Sequence[Path] = (),
    servers: ForkServers | None = None,
) -> Generator[tuple[str, tuple[ExerciseResult, ...]]]:
    """Yield the key and the results of each of `tasks` as it finishes.

    `seed` adds secret cases to the public ones. `jobs` is the number of cores to use. Kernels
    cannot read the paths in `private`, even among Python's libraries. For `servers`, see
    `open_worker_pool`. Closing the generator kills its processes and removes its temporary files.

    Raises:
        CourseError: this system cannot provide `isolation`.
    """
    worker_count = jobs or os.process_cpu_count() or 1
    with (
        ThreadPoolExecutor(worker_count) as threads,
        open_worker_pool(isolation, seed, limits or ResourceLimits(), private, servers) as pool,
    ):
        pending = iter(tasks)
        first_tasks = list(islice(pending, 2))
        is_alone = worker_count == 1 or len(first_tasks) == 1
        pending = chain(first_tasks, pending)
        running: dict[Future[tuple[ExerciseResult, ...] | None], Task] = {}
        retries: list[Task] = []
        while True:
            # One more is queued, so that no worker waits while the next notebook is read.
            for task in islice(pending, worker_count + 1 - len(running)):
                running[threads.submit(pool.grade_task, task, is_alone)] = task
            if not running:
                if not retries:
                    return
                task = retries.pop(0)
                running[threads.submit(pool.grade_task, task, True)] = task
            # On Windows, Ctrl-C does not interrupt a wait that has no timeout.
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                task = running.pop(future)
                if (results := future.result()) is None:
                    retries.append(task)
                else:
                    yield task.key, results
