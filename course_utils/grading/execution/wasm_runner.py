"""Run requests in the WebAssembly sandbox, through the worker's relay kernel."""

import pickle
import sys
from collections.abc import Mapping

from course_utils.exercises import Exercise
from course_utils.grading.execution.kernel_process import KernelSettings
from course_utils.grading.execution.messages import (
    decode_response,
    decode_termination,
    encode_calls,
)
from course_utils.grading.execution.nbval_cell import NbvalCell
from course_utils.grading.execution.relay import RelayRequest
from course_utils.grading.execution.session import Termination
from course_utils.grading.replay import protocol
from course_utils.grading.replay.protocol import Request, Response
from course_utils.grading.sandbox.wasm.process import Reply


class WasmRunner:
    """Runs `cell` once a request. A Deno process starts on demand, with `files` in its memory."""

    is_webassembly = True

    def __init__(
        self, cell: NbvalCell, settings: KernelSettings, files: Mapping[str, bytes]
    ) -> None:
        self._cell, self._settings = cell, settings
        self._files = dict(files)  # by path in the sandbox
        self._sent_paths: set[str] | None = None  # None while no process is running

    def write_calls(self, exercise: Exercise, seed: int | None) -> str:
        path = f"/cases/{exercise.name}.pickle"
        self._files[path] = encode_calls(exercise, seed)
        return path

    def run_request(self, request: Request) -> Response | Termination:
        image, sent_paths = self._settings.image, self._sent_paths
        assert image
        files = {path: self._files[path] for path in self._files.keys() - (sent_paths or ())}
        self._sent_paths = set(self._files)
        reply = self._relay_request(
            RelayRequest(request, files, sent_paths is None, image, self._settings.limits)
        )
        assert reply
        if not reply.is_reusable:
            self.close()
        if reply.cause:
            return decode_termination(reply.cause, reply.progress)
        if isinstance(result := decode_response(reply.data, request), Termination):
            self.close()
        return result

    def close(self) -> None:
        if self._sent_paths is not None:
            self._sent_paths = None
            self._relay_request(None)

    def _relay_request(self, relayed: RelayRequest | None) -> Reply | None:
        kernel = self._cell.ensure_kernel(self._settings, {})
        kernel.create_file(protocol.REQUEST_FILE, pickle.dumps(relayed))
        failure = self._cell.run_cell()
        if not (data := kernel.consume_file(protocol.RESPONSE_FILE, sys.maxsize)):
            self._sent_paths = None
            self._cell.stop_kernel()
            raise RuntimeError(failure or "the relay kernel has exited")
        return pickle.loads(data)  # the relay's own; the student's response is bytes inside it
