"""Limit the CPU time of a statement with `sys.monitoring`, which needs no signal or thread."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter, process_time
from types import CodeType

from course_utils.checking.origins import Origin, get_frame_origin

_TOOL_ID = 5
_EVENTS = (sys.monitoring.events.JUMP, sys.monitoring.events.PY_START)
_PACKAGE = Path(__file__).parents[2]
# A lesson's demonstrations spend their time in these packages.
_INTERRUPTIBLE = tuple(f"{_PACKAGE / name}{os.sep}" for name in ("teaching", "ops"))


class StatementTimeout(BaseException):
    """Raised inside a statement that has used its CPU time."""


class StatementTimer:
    """Interrupts only student and lesson code, so that no library is left in a broken state."""

    def __init__(self) -> None:
        self.is_running = False
        self.has_expired = False
        self._timeout = self._cpu_deadline = self._next_poll = 0.0

    @contextmanager
    def enable_events(self) -> Iterator[None]:
        """Hold this around all statements: each change has Python instrument all code again."""
        sys.monitoring.use_tool_id(_TOOL_ID, "course replay")
        try:
            yield
        finally:
            sys.monitoring.free_tool_id(_TOOL_ID)

    @contextmanager
    def limit_time(self, timeout: float) -> Iterator[None]:
        """Raise StatementTimeout in the body once it has used `timeout` seconds of CPU time."""
        self._timeout, self.has_expired = timeout, False
        self._reset_deadline()
        self._set_running(True)
        try:
            yield
        finally:
            self._set_running(False)

    @contextmanager
    def suspend_limit(self) -> Iterator[None]:
        """Do not charge the running statement for the body."""
        was_running, start = self.is_running, process_time()
        self._set_running(False)
        try:
            yield
        finally:
            self._cpu_deadline += process_time() - start
            self._set_running(was_running)

    def _set_running(self, is_running: bool) -> None:
        self.is_running = is_running
        sys.monitoring.set_events(_TOOL_ID, sum(_EVENTS))  # a statement may have changed them
        for event in _EVENTS:
            callback = self._handle_event if is_running else None
            sys.monitoring.register_callback(_TOOL_ID, event, callback)

    def _reset_deadline(self) -> None:
        self._cpu_deadline = process_time() + self._timeout
        self._next_poll = perf_counter() + self._timeout

    def _handle_event(self, code: CodeType, *_: int) -> object:
        is_student_code = get_frame_origin(sys._getframe(1)) is Origin.STUDENT
        if not (is_student_code or code.co_filename.startswith(_INTERRUPTIBLE)):
            if code.co_name == "<module>":
                self._reset_deadline()  # a slow import is not an infinite loop
            return sys.monitoring.DISABLE
        # The CPU clock costs a system call, and cannot run ahead of the wall clock.
        if perf_counter() >= self._next_poll:
            remaining = self._cpu_deadline - process_time()
            if remaining <= 0:
                self.has_expired = True
                raise StatementTimeout
            self._next_poll = perf_counter() + remaining
        return None
