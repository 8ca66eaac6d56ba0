"""The grader's handle on one Deno process, which hosts one student's code."""

import json
import os
import subprocess
import threading
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import psutil

from course_utils.grading.sandbox.limits import MB, ResourceLimits
from course_utils.grading.sandbox.processes import Channel, StartError
from course_utils.grading.sandbox.wasm.image import COMPILER_FLAGS, SCRIPT_DIRECTORY, Image
from course_utils.grading.sandbox.watchdog import TerminationCause, Watchdog

_START_TIMEOUT = 300  # seconds; it takes under one
_IDLE_MEMORY_MB = 128  # Pyodide's heap with NumPy, and room for the cases
_PAGES_PER_MB = 16
_MAX_PAGES = 2**16
_MAX_JAVASCRIPT_HEAP_MB = 512
_DENIED_PERMISSIONS = ("write", "net", "env", "sys", "run", "ffi", "import")
_OPTIONS = (
    *("--quiet", "--no-prompt", "--no-config", "--no-lock", "--no-code-cache"),
    *("--no-remote", "--no-npm", "--cached-only"),
)
# Python runs about this many times slower here, so this many seconds of CPU time count as one.
SLOWDOWN = 5


class Reply(NamedTuple):
    data: bytes  # empty if there is a `cause`
    cause: TerminationCause | None
    progress: bytes  # the last that the process reported
    is_reusable: bool = False  # the process can take another request


class DenoProcess:
    """Starts a process from `image` under `limits`, or raises StartError.

    With `probe_targets`, `violations` lists the forbidden actions that succeeded.
    """

    def __init__(
        self,
        image: Image,
        limits: ResourceLimits,
        probe_targets: Mapping[str, Any] | None = None,
    ) -> None:
        self._limits = limits
        process = subprocess.Popen(
            build_command(image, limits),
            cwd=SCRIPT_DIRECTORY,
            env=build_environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert process.stdout and process.stdin
        self._channel, self._process = (
            Channel(process.stdout, process.stdin, process),
            psutil.Process(process.pid),
        )
        self._last_error = b"no error message"
        config = asdict(image) | {
            "readable_paths": image.paths,
            "slowdown": SLOWDOWN,
            "probe_targets": probe_targets,
        }
        timer = threading.Timer(_START_TIMEOUT, process.kill)
        timer.start()
        try:
            reply = self._exchange_messages(config, b"ready")
        finally:
            timer.cancel()
        if reply.cause:
            self.close()
            raise StartError(self._last_error.decode(errors="replace"))
        self.violations: list[str] = json.loads(reply.data)

    def send_request(self, request: Mapping[str, Any], files: Mapping[str, bytes]) -> Reply:
        """Create `files` (by path) in the process's memory, and have it handle `request`."""
        message = {
            "request": request,
            "files": {name: b64encode(data).decode() for name, data in files.items()},
            "disk_bytes": self._limits.disk_mb * MB,
        }
        limits = replace(self._limits, cpu_seconds=self._limits.cpu_seconds * SLOWDOWN)
        with Watchdog(lambda: [self._process], None, limits) as watchdog:
            reply = self._exchange_messages(message, b"response")
        if watchdog.cause:
            return Reply(b"", watchdog.cause, reply.progress)
        return reply._replace(is_reusable=not (reply.cause or watchdog.has_leaked))

    def close(self) -> None:
        self._channel.close()

    def _exchange_messages(self, message: Mapping[str, Any], expected_keyword: bytes) -> Reply:
        with suppress(OSError):  # it has exited, which the reader finds next
            self._channel.writer.write(json.dumps(message, default=str).encode() + b"\n")
            self._channel.writer.flush()
        progress, remaining_bytes = b"", int(self._limits.output_mb * MB)
        while line := self._channel.reader.readline(remaining_bytes + 1):
            if (remaining_bytes := remaining_bytes - len(line)) < 0:
                return Reply(b"", TerminationCause.OUTPUT, progress)
            keyword, _, text = line.strip().partition(b" ")
            if keyword == expected_keyword:
                return Reply(text, None, progress)
            if keyword == b"disk":
                return Reply(b"", TerminationCause.DISK, progress)
            if keyword == b"progress":
                progress = text[:20]
            elif keyword == b"error:":  # Deno's own
                self._last_error = text[:300]
        return Reply(b"", TerminationCause.EXITED, progress)


def get_max_memory_bytes(limits: ResourceLimits) -> int:
    """Return a hard limit above that of the watchdog, which names the cause but only polls."""
    return int(_IDLE_MEMORY_MB + limits.memory_mb * 1.5) * MB


def build_command(image: Image, limits: ResourceLimits) -> list[str]:
    """Return the command of a process that may read the files of `image` until it has started."""
    page_count = min(get_max_memory_bytes(limits) // MB * _PAGES_PER_MB, _MAX_PAGES)
    v8_flags = [
        f"--wasm-max-mem-pages={page_count}",
        f"--max-old-space-size={_MAX_JAVASCRIPT_HEAP_MB}",
        *COMPILER_FLAGS,
    ]
    return [
        *(str(image.deno), "run", *_OPTIONS, f"--v8-flags={','.join(v8_flags)}"),
        *(f"--deny-{permission}" for permission in _DENIED_PERMISSIONS),
        *(f"--allow-read={str(path).replace(',', ',,')}" for path in image.paths),
        str(SCRIPT_DIRECTORY / "host.mjs"),
    ]


def build_environment() -> dict[str, str]:
    """Return the variables of a process, among which are none of the user's own.

    localStorage, caches and Deno's own databases need no permission. Their directories are put
    below a regular file, where no system can create them.
    """
    impossible_directory = str(SCRIPT_DIRECTORY / "host.mjs" / "storage")
    return {
        **{name: os.environ[name] for name in ("SYSTEMROOT", "WINDIR") if name in os.environ},
        **dict.fromkeys(["DENO_DIR", "TMPDIR", "TMP", "TEMP"], impossible_directory),
        **dict.fromkeys(["HOME", "USERPROFILE"], str(SCRIPT_DIRECTORY)),  # has no .npmrc
        **dict.fromkeys(["DENO_NO_UPDATE_CHECK", "DENO_NO_PACKAGE_JSON", "NO_COLOR"], "1"),
    }
