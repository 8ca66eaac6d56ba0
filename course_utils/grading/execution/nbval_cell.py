"""Have nbval run a cell in one of the grader's kernels. No other module uses nbval's objects."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import nbformat
import pytest
from nbformat import v4
from nbval.plugin import NbCellError

from course_utils.grading.execution.kernel_process import KernelProcess, KernelSettings
from course_utils.grading.execution.provisioner import KernelExited, next_kernel

# Student code travels in the request file, so none of its comments or tags can reach nbval.
_REPLAY_SOURCE = """\
from course_utils.grading.replay.handler import handle_request_file
await handle_request_file()"""
_RELAY_SOURCE = """\
from course_utils.grading.execution.relay import relay_request_file
relay_request_file()"""


class NbvalCell:
    """nbval's `item` for a cell that handles one request file, with the kernel that runs it."""

    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._collector: Any = item.parent
        self._kernel: KernelProcess | None = None

    def ensure_kernel(self, settings: KernelSettings, files: Mapping[str, bytes]) -> KernelProcess:
        """Return the running kernel, or start one with `files` in its scratch directory."""
        if not (self._kernel and self._kernel.is_alive()):
            self.stop_kernel()
            self._kernel = KernelProcess(settings, files)
            with next_kernel.set(self._kernel):
                self._collector.setup()
        return self._kernel

    def run_cell(self) -> str | None:
        """Return when the cell ends or the kernel dies, with the cell's error if it raised."""
        try:
            self._item.runtest()
        except (KernelExited, NbCellError) as error:
            return str(getattr(error, "inner_traceback", None) or "").strip()[:300] or None
        return None

    def stop_kernel(self) -> None:
        """Stop the kernel. nbval's own teardown would leave a dead kernel's sockets open."""
        if self._kernel:
            kernel, self._kernel = self._kernel, None
            try:
                if hasattr(self._collector.kernel, "km"):  # nbval stops a silent kernel itself
                    self._collector.kernel.stop()
            finally:
                kernel.close()


class Cells(NamedTuple):
    """A batch uses one of these."""

    replay: NbvalCell  # runs student code in the kernel
    relay: NbvalCell  # passes the request on to the WebAssembly sandbox


def collect_cells(session: pytest.Session) -> Cells:
    """Write the grader's notebook, and have nbval collect it."""
    path = session.config.rootpath / f"grader-{os.getpid()}.ipynb"
    cells = [v4.new_code_cell(source) for source in (_REPLAY_SOURCE, _RELAY_SOURCE)]
    nbformat.write(v4.new_notebook(cells=cells), path)
    [collector] = session.ihook.pytest_collect_file(file_path=path, parent=session)
    return Cells(*map(NbvalCell, collector.collect()))
