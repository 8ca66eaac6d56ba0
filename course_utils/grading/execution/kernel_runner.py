"""Run requests in a kernel of the student's own, which is confined or not as its settings say."""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from course_utils.exercises import Exercise
from course_utils.grading.execution.kernel_process import KernelSettings
from course_utils.grading.execution.messages import (
    decode_response,
    decode_termination,
    encode_calls,
)
from course_utils.grading.execution.nbval_cell import NbvalCell
from course_utils.grading.execution.session import Termination
from course_utils.grading.execution.workspace import CASES_DIRECTORY
from course_utils.grading.replay import protocol
from course_utils.grading.replay.protocol import Request, Response
from course_utils.grading.sandbox.limits import MB
from course_utils.grading.sandbox.watchdog import TerminationCause, Watchdog


class KernelRunner:
    """Runs `cell` once a request, in a kernel that starts on demand with `files` beside it."""

    is_webassembly = False

    def __init__(
        self, cell: NbvalCell, settings: KernelSettings, files: Mapping[str, bytes]
    ) -> None:
        self._cell, self._settings, self._files = cell, settings, files

    def write_calls(self, exercise: Exercise, seed: int | None) -> str:
        return str(_write_calls_file(self._settings.workspace, exercise, seed))

    def run_request(self, request: Request) -> Response | Termination:
        kernel = self._cell.ensure_kernel(self._settings, self._files)
        limits = self._settings.limits
        kernel.create_file(
            protocol.REQUEST_FILE, json.dumps(protocol.dump_request(request)).encode()
        )
        with Watchdog(kernel.get_process_tree, kernel.scratch_directory, limits) as watchdog:
            failure = self._cell.run_cell()
        cause = watchdog.cause or (None if kernel.is_alive() else TerminationCause.EXITED)
        data = kernel.consume_file(protocol.RESPONSE_FILE, limits.output_mb * MB)
        progress = kernel.consume_file(protocol.PROGRESS_FILE, 20)
        is_consumed = not os.path.lexists(kernel.scratch_directory / protocol.REQUEST_FILE)
        if cause or watchdog.has_leaked or data is None or not is_consumed:
            self.close()
        if cause:
            return decode_termination(cause, progress)
        if data is not None and len(data) > limits.output_mb * MB:
            return Termination(TerminationCause.OUTPUT)
        if failure:
            raise RuntimeError(failure)
        if isinstance(result := decode_response(data or b"", request), Termination):
            self.close()
        return result

    def close(self) -> None:
        self._cell.stop_kernel()


@cache
def _write_calls_file(workspace: Path, exercise: Exercise, seed: int | None) -> Path:
    path = workspace / CASES_DIRECTORY / f"{exercise.name}-{os.getpid()}.pickle"
    path.write_bytes(encode_calls(exercise, seed))
    path.chmod(0o644)
    return path
