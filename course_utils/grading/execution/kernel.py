"""The process of the Jupyter kernel that nbval talks to.

It reads its config as one line of JSON, confines itself, and replies with its connection info.
"""

import gc
import json
import os
import tempfile
import threading
from contextlib import nullcontext, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

if __name__ == "__main__":
    gc.disable()  # imports make little garbage

import psutil

from course_utils.checking.cases import get_cases
from course_utils.exercises import find_lesson
from course_utils.grading.execution.kernel_server import KernelServer
from course_utils.grading.sandbox import probe
from course_utils.grading.sandbox.limits import ResourceLimits
from course_utils.grading.sandbox.processes import (
    Channel,
    detach_channel,
    is_fork_server,
    kill_processes,
    silence_descriptors,
)
lazy from course_utils.grading.sandbox import confinement  # Linux only

_PRELOADED_MODULES = (
    "course_utils.grading.replay.handler",
    "numpy.random",
    "IPython",  # a replay replaces its `get_ipython` only if it is loaded
)


def main() -> None:
    accept_client = detach_channel(_preload_lesson)
    for module in _PRELOADED_MODULES:
        import_module(module)
    if is_forked := is_fork_server():
        confinement.preload_libraries()
    channel = accept_client()
    gc.enable()
    config = json.loads(channel.reader.readline())
    scratch_directory, limits = (
        Path(config["scratch_directory"]),
        ResourceLimits(**config["limits"]),
    )
    _enter_directory(scratch_directory)
    try:
        with (
            confinement.confine_process(
                scratch_directory, config["readable_paths"], limits, config["user"]
            )
            if is_forked
            else nullcontext()
        ):
            server = KernelServer(uses_ipc=is_forked)
        reply = {"pid": os.getpid(), "connection": server.connection_info}
        if config["probe_targets"]:
            reply["violations"] = probe.find_violations(config["probe_targets"], limits)
    except Exception as error:
        _send_reply(channel, {"error": str(error) or repr(error)})
        os._exit(1)
    _send_reply(channel, reply)
    threading.Thread(target=_wait_for_disconnect, args=[channel], daemon=True).start()
    server.serve_forever()


def _preload_lesson(lesson_name: bytes) -> None:
    """Build the arguments of the public cases, which every student's own `check` has too."""
    for exercise in find_lesson(lesson_name.decode()).exercises:
        get_cases(exercise)


def _enter_directory(scratch_directory: Path) -> None:
    os.chdir(scratch_directory)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "MPLCONFIGDIR"], str(scratch_directory)))
    tempfile.tempdir = None
    silence_descriptors(2)


def _send_reply(channel: Channel, reply: dict[str, Any]) -> None:
    channel.writer.write(json.dumps(reply).encode() + b"\n")
    channel.writer.flush()


def _wait_for_disconnect(channel: Channel) -> None:
    try:
        channel.reader.read(1)
    finally:
        with suppress(psutil.Error, OSError):  # a confined kernel has no children, and cannot look
            kill_processes(psutil.Process().children(recursive=True))
        os._exit(0)


if __name__ == "__main__":
    main()
