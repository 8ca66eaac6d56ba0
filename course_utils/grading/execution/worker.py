"""A worker process: one long pytest session, in which nbval runs a kernel for each task.

Tasks and results pass as pickles between the grader's own processes. No kernel has this channel.
"""

import gc
import os
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

if __name__ == "__main__":
    gc.disable()  # imports make little garbage
    # Optional extras of jsonschema and jupyter_client that are slow to load.
    _UNUSED_MODULES = (
        "IPython rfc3987_syntax rfc3339_validator fqdn idna isoduration uri_template webcolors"
    )
    sys.modules.update(dict.fromkeys(_UNUSED_MODULES.split()))  # type: ignore[arg-type]

import pytest
from jupyter_client.provisioning.factory import KernelProvisionerFactory

from course_utils.checking.cases import get_cases
from course_utils.exercises import find_lesson
from course_utils.grading.execution.grader import build_grader_errors, grade_notebook
from course_utils.grading.execution.kernel_process import KernelSettings
from course_utils.grading.execution.kernel_runner import KernelRunner
from course_utils.grading.execution.messages import encode_calls
from course_utils.grading.execution.nbval_cell import Cells, collect_cells
from course_utils.grading.execution.options import Task
from course_utils.grading.execution.session import RetryAlone, Runner
from course_utils.grading.execution.workspace import KERNEL_NAME
from course_utils.grading.extraction.handout import preload_handout
from course_utils.grading.results import ExerciseResult
from course_utils.grading.sandbox.processes import Channel, detach_channel
lazy from course_utils.grading.execution.wasm_runner import WasmRunner

_PYTEST_OPTIONS = [
    *("-p", "nbval.plugin", "--nbval-lax", f"--nbval-kernel-name={KERNEL_NAME}"),
    *("-p", "no:cacheprovider", "-p", "no:logging", "-p", "no:warnings", "-p", "no:faulthandler"),
    *("-p", "no:unraisableexception", "-p", "no:threadexception"),
    *("--noconftest", "--assert=plain", "--capture=no", "--quiet"),
]


class WorkerPlugin:
    """A pytest plugin that grades the tasks from a channel until it is closed."""

    def __init__(self, accept_client: Callable[[], Channel]) -> None:
        self._accept_client = accept_client

    def pytest_collection(self) -> bool:
        return True

    def pytest_runtestloop(self, session: pytest.Session) -> None:
        cells = collect_cells(session)
        channel = self._accept_client()
        gc.enable()
        try:
            while channel.reader.peek(1):  # type: ignore[attr-defined]
                pickle.dump(_grade_task(cells, *pickle.load(channel.reader)), channel.writer)
                channel.writer.flush()
        finally:
            os._exit(0)


def _preload_lesson(data: bytes) -> None:
    """Build once what every worker needs. No kernel descends from this process."""
    lesson_name, seed = pickle.loads(data)
    lesson = find_lesson(lesson_name)
    preload_handout(lesson)
    KernelProvisionerFactory.instance()  # reads the entry points of every installed package
    for exercise in lesson.exercises:
        encode_calls(exercise, seed)
        for case in get_cases(exercise, seed):
            _ = case.expected, case.scale, case.is_tiny  # cached properties


def _grade_task(
    cells: Cells, task: Task, seed: int | None, settings: KernelSettings, is_alone: bool
) -> tuple[ExerciseResult, ...] | None:
    """Return None to have `task` graded again when no other is running."""
    try:
        with closing(_create_runner(cells, settings, task.notebook.sibling_files)) as runner:
            return grade_notebook(task, runner, seed, settings.limits, is_alone)
    except RetryAlone:
        return None
    except Exception as error:
        return build_grader_errors(task, repr(error))


def _create_runner(cells: Cells, settings: KernelSettings, files: Mapping[str, bytes]) -> Runner:
    if settings.image:
        return WasmRunner(cells.relay, settings, files)
    return KernelRunner(cells.replay, settings, files)


if __name__ == "__main__":
    config_path = Path(f"pytest-{os.getpid()}.ini").resolve()  # keeps any other from being read
    config_path.touch()
    pytest.main(
        [*_PYTEST_OPTIONS, "-c", str(config_path)],
        plugins=[WorkerPlugin(detach_channel(_preload_lesson))],
    )
