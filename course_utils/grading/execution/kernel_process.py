"""The grader's handle on one kernel process and its scratch directory."""

import json
import os
import shutil
import stat
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import psutil

from course_utils.grading.execution.workspace import KERNEL_MODULE
from course_utils.grading.sandbox.limits import ResourceLimits
from course_utils.grading.sandbox.processes import (
    StartError,
    kill_processes,
    read_last_log_line,
    request_fork,
    spawn_process,
)
lazy from course_utils.grading.sandbox.wasm.image import Image


@dataclass(frozen=True)
class KernelSettings:
    """The same for every kernel of a batch. Each kernel receives it, so it holds no secret."""

    workspace: Path
    limits: ResourceLimits
    fork_server: int | None = None  # its address; None spawns each kernel, unconfined
    readable_paths: tuple[str, ...] = ()
    user: str | None = None
    image: Image | None = None  # if set, kernels only relay requests to the WebAssembly sandbox


class KernelProcess:
    """Starts a kernel whose scratch directory holds `files`, or raises StartError.

    With `probe_targets`, `reply["violations"]` lists the forbidden actions that succeeded.
    """

    def __init__(
        self,
        settings: KernelSettings,
        files: Mapping[str, bytes] | None = None,
        probe_targets: Mapping[str, Any] | None = None,
    ) -> None:
        workspace, server = settings.workspace, settings.fork_server
        self.scratch_directory = Path(tempfile.mkdtemp(prefix="scratch-", dir=workspace))
        self._copy_files(files or {})
        self._may_have_children = server is None or settings.user is not None
        self._channel = (
            spawn_process(KERNEL_MODULE, workspace) if server is None else request_fork(server)
        )
        config = {
            "limits": asdict(settings.limits),
            "readable_paths": settings.readable_paths,
            "user": settings.user,
            "scratch_directory": self.scratch_directory,
            "probe_targets": probe_targets,
        }
        line = b""
        with suppress(OSError):
            self._channel.writer.write(json.dumps(config, default=str).encode() + b"\n")
            self._channel.writer.flush()
            line = self._channel.reader.readline()  # sent before any student code has run
        self.reply: dict[str, Any] = (
            json.loads(line) if line else {"error": read_last_log_line(workspace)}
        )
        if "error" in self.reply:
            self._release_resources()
            raise StartError(self.reply["error"])
        self._process = psutil.Process(self.reply["pid"])
        self._is_killed = False

    def is_alive(self) -> bool:
        if self._is_killed:
            return False
        try:
            return self._process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def get_process_tree(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            if self._may_have_children:
                return [self._process, *self._process.children(recursive=True)]
        return [self._process]

    def kill(self) -> None:
        self._is_killed = True
        kill_processes(self.get_process_tree())

    def close(self) -> None:
        self.kill()
        self._release_resources()

    def create_file(self, name: str, data: bytes) -> None:
        """Write `data` to the new scratch file `name`. Raises OSError if that name exists."""
        with (self.scratch_directory / name).open("xb") as file:
            os.fchmod(file.fileno(), 0o644)  # the kernel may be another user's
            file.write(data)

    def consume_file(self, name: str, max_bytes: int) -> bytes | None:
        """Delete the scratch file `name` and return its first `max_bytes + 1` bytes.

        Returns None unless it is a regular file with one link.
        """
        path = self.scratch_directory / name
        flags = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
        try:
            if not _is_regular_file(path.lstat()):
                return None
            with os.fdopen(os.open(path, os.O_RDONLY | flags), "rb") as file:
                status = os.fstat(file.fileno())  # it may have been replaced since `lstat`
                size = min(status.st_size, max_bytes + 1)
                data = file.read(size) if _is_regular_file(status) else None
            path.unlink()
        except OSError:
            return None
        return data

    def _copy_files(self, files: Mapping[str, bytes]) -> None:
        for name, data in files.items():
            with suppress(OSError, ValueError):  # a name that this file system rejects
                path = (self.scratch_directory / name).resolve()
                if path.is_relative_to(self.scratch_directory):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    self.create_file(name, data)

    def _release_resources(self) -> None:
        self._channel.close()
        shutil.rmtree(self.scratch_directory, ignore_errors=True)


def _is_regular_file(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode) and status.st_nlink == 1
