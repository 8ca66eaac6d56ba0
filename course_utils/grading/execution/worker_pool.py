"""The worker processes of one batch, and the fork servers that start them and their kernels."""

import pickle
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from course_utils.errors import CourseError
from course_utils.grading.execution.fork_servers import (
    WORKER_MODULE,
    ForkServers,
    start_fork_servers,
)
from course_utils.grading.execution.kernel_process import KernelProcess, KernelSettings
from course_utils.grading.execution.options import Isolation, OtherUser, Sandbox, Task
from course_utils.grading.execution.workspace import (
    CASES_DIRECTORY,
    create_workspace,
)
from course_utils.grading.results import ExerciseResult
from course_utils.grading.sandbox import probe
from course_utils.grading.sandbox.limits import ResourceLimits
from course_utils.grading.sandbox.processes import (
    Channel,
    StartError,
    kill_process_tree,
    read_last_log_line,
    request_fork,
    spawn_process,
)
from course_utils.grading.sandbox.readable import list_readable_paths
lazy from course_utils.grading.execution.grader import build_grader_errors
lazy from course_utils.grading.sandbox.wasm.image import Image, prepare_image
lazy from course_utils.grading.sandbox.wasm.probe import find_violations


class WorkerPool:
    """Starts workers on demand. `grade_task` may be called from many threads at once."""

    def __init__(
        self, settings: KernelSettings, servers: ForkServers | None, seed: int | None
    ) -> None:
        self._settings, self._servers, self._seed = settings, servers, seed
        self._preloaded_lessons: set[str] = set()
        self._lock = threading.Lock()
        self._workers: list[Channel] = []
        self._idle_workers: list[Channel] = []
        self._is_closed = False

    def grade_task(self, task: Task, is_alone: bool) -> tuple[ExerciseResult, ...] | None:
        """Return the results of `task`, or None if it must be graded again with `is_alone`."""
        try:
            worker = self._acquire_worker(task.lesson)
            pickle.dump((task, self._seed, self._settings, is_alone), worker.writer)
            worker.writer.flush()
            results = pickle.load(worker.reader)
        except EOFError, OSError, pickle.UnpicklingError:
            if not is_alone:
                return None
            log_line = read_last_log_line(self._settings.workspace)
            return build_grader_errors(task, f"its process ended ({log_line})")
        self._idle_workers.append(worker)
        return results

    def close(self) -> None:
        """Kill the workers. Calls of `grade_task` in progress return at once."""
        with self._lock:
            self._is_closed = True
        if self._servers:
            self._servers.workers.close()
        for worker in self._workers:
            if worker.process and worker.process.poll() is None:
                kill_process_tree(worker.process.pid)
        for worker in self._workers:
            worker.close()

    def _acquire_worker(self, lesson_name: str) -> Channel:
        with self._lock:
            if self._is_closed:
                raise EOFError
            if self._servers and lesson_name not in self._preloaded_lessons:
                self._preloaded_lessons.add(lesson_name)
                self._servers.kernels.send_preload(lesson_name.encode())
                self._servers.workers.send_preload(pickle.dumps((lesson_name, self._seed)))
            if self._idle_workers:
                return self._idle_workers.pop()
            if self._servers:
                worker = request_fork(self._servers.workers.address)
            else:
                worker = spawn_process(WORKER_MODULE, self._settings.workspace)
            self._workers.append(worker)
            return worker


@contextmanager
def open_worker_pool(
    isolation: Isolation,
    seed: int | None,
    limits: ResourceLimits,
    private_paths: Sequence[Path],
    servers: ForkServers | None = None,
) -> Iterator[WorkerPool]:
    """Yield a pool whose kernels have `isolation` and `limits`, and cannot read `private_paths`.

    Confined kernels come from `servers`, if the caller has started them.

    Raises:
        CourseError: this system cannot provide `isolation`.
    """
    user = isolation.name if isinstance(isolation, OtherUser) else None
    sandbox_name = isolation.name if isinstance(isolation, Sandbox) else None
    with ExitStack() as stack:
        pool = None
        if isolation and sandbox_name != "wasm":
            try:
                pool = stack.enter_context(
                    _open_confined_pool(user, seed, limits, private_paths, servers)
                )
            except CourseError:
                if user or sandbox_name:
                    raise
        if pool is None:
            settings = KernelSettings(stack.enter_context(create_workspace(False)), limits)
            if isolation:
                settings = replace(settings, image=_prepare_wasm_sandbox(settings))
            pool = stack.enter_context(closing(WorkerPool(settings, None, seed)))
        yield pool


@contextmanager
def _open_confined_pool(
    user: str | None,
    seed: int | None,
    limits: ResourceLimits,
    private_paths: Sequence[Path],
    started_servers: ForkServers | None,
) -> Iterator[WorkerPool]:
    """Yield a pool of forked and confined kernels, once one has passed its verification."""
    if sys.platform != "linux":
        raise probe.build_isolation_error("this is not Linux")
    with (
        nullcontext(started_servers) if started_servers else start_fork_servers(bool(user))
    ) as servers:
        workspace = servers.workspace
        paths = *list_readable_paths([*private_paths, workspace]), str(workspace / CASES_DIRECTORY)
        settings = KernelSettings(workspace, limits, servers.kernels.address, paths, user)
        (_verify_user if user else _verify_landlock)(settings)
        with closing(WorkerPool(settings, servers, seed)) as pool:
            yield pool


def _verify_user(settings: KernelSettings) -> None:
    try:
        KernelProcess(settings).close()
    except StartError as error:
        raise CourseError(f"Student code cannot be run as {settings.user}: {error}.") from error


def _verify_landlock(settings: KernelSettings) -> None:
    try:
        with probe.create_targets(settings.workspace) as targets:
            kernel = KernelProcess(settings, probe_targets=targets)
    except (StartError, OSError) as error:
        cause = f"Landlock or seccomp could not be set up: {error}"
        raise probe.build_isolation_error(cause) from error
    kernel.close()
    _require_no_violations(kernel.reply["violations"])


def _prepare_wasm_sandbox(settings: KernelSettings) -> Image:
    image = prepare_image()
    try:
        _require_no_violations(find_violations(image, settings.limits, settings.workspace))
    except (StartError, OSError) as error:
        raise probe.build_isolation_error(f"Deno did not start: {error}") from error
    return image


def _require_no_violations(violations: Sequence[str]) -> None:
    if violations:
        raise probe.build_isolation_error(f"a test could still {', '.join(violations)}")
