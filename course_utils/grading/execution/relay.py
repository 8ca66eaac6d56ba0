"""What nbval's cell runs for the WebAssembly sandbox: it passes each request on to Deno.

Pyodide has no sockets, so it cannot be a Jupyter kernel. The kernel that runs this module runs no
student code, and serves one student after another, each in a new Deno process.
"""

import pickle
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from course_utils.grading.replay import protocol
from course_utils.grading.replay.protocol import Request
from course_utils.grading.sandbox.limits import ResourceLimits
from course_utils.grading.sandbox.wasm.image import Image
from course_utils.grading.sandbox.wasm.process import DenoProcess, Reply


class RelayRequest(NamedTuple):
    request: Request
    files: Mapping[str, bytes]  # to create first, by path in the sandbox
    needs_new_process: bool
    image: Image
    limits: ResourceLimits


_processes: list[DenoProcess] = []  # at most one


def relay_request_file() -> None:
    """Handle the RelayRequest in REQUEST_FILE, and write its Reply to RESPONSE_FILE."""
    path = Path(protocol.REQUEST_FILE)
    relayed: RelayRequest | None = pickle.loads(path.read_bytes())
    path.unlink()
    Path(protocol.RESPONSE_FILE).write_bytes(pickle.dumps(relay_request(relayed)))


def relay_request(relayed: RelayRequest | None) -> Reply | None:
    """Return the reply of the student's process to `relayed`; None stops that process."""
    if _processes and (relayed is None or relayed.needs_new_process):
        _processes.pop().close()
    if relayed is None:
        return None
    if relayed.needs_new_process:
        _processes.append(DenoProcess(relayed.image, relayed.limits))
    return _processes[0].send_request(protocol.dump_request(relayed.request), relayed.files)
