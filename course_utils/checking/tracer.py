"""Monitor one call of student code: enforce timeouts, count lines and detect interrupts.

`sys.monitoring` needs no signals or threads, so this works on Windows and in Pyodide, and it
leaves the trace function to debuggers and coverage tools.
"""

import dis
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import get_ident
from time import perf_counter
from types import CodeType, FrameType
from typing import Any

import numpy as np

from course_utils.checking.clock import CallClock, Timeouts
from course_utils.checking.origins import Origin, get_frame_origin

__all__ = ["CallTimeout", "Timeouts", "Tracer"]

type SourceLine = tuple[str, int]  # filename and line number

_TOOL_NAME = "course_utils"
_TOOL_IDS = (4, 3, sys.monitoring.OPTIMIZER_ID, sys.monitoring.PROFILER_ID)
_EVENTS = sys.monitoring.events
_REFERENCE_ORIGINS = (Origin.OPS, Origin.EXERCISES, Origin.LIBRARY)
_running_tracers: list[Tracer] = []


class CallTimeout(BaseException):
    """Raised inside a call that has exceeded its timeouts."""


@contextmanager
def enable_monitoring(*, count_lines: bool = False) -> Iterator[int]:
    """Enable the events that a `Tracer` needs, and yield the monitoring tool's id.

    Changing the events makes Python instrument code again, so hold this around a series of calls.
    """
    names = {tool_id: sys.monitoring.get_tool(tool_id) for tool_id in _TOOL_IDS}
    tool_id = next((i for name in (_TOOL_NAME, None) for i in names if names[i] == name), None)
    if tool_id is None:
        raise RuntimeError(f"sys.monitoring has no free tool id: {names}")
    if is_outermost := names[tool_id] is None:
        sys.monitoring.use_tool_id(tool_id, _TOOL_NAME)
    previous_events = sys.monitoring.get_events(tool_id)
    events = _EVENTS.PY_START | _EVENTS.JUMP | _EVENTS.RAISE | (_EVENTS.LINE if count_lines else 0)
    try:
        sys.monitoring.set_events(tool_id, previous_events | events)
        yield tool_id
    finally:
        sys.monitoring.set_events(tool_id, previous_events)
        if is_outermost:
            sys.monitoring.free_tool_id(tool_id)


def is_user_interrupt(error: BaseException) -> bool:
    """Return whether `error` is a KeyboardInterrupt that no `raise` statement created."""
    if not isinstance(error, KeyboardInterrupt):
        return False
    innermost = error.__traceback__
    while innermost and innermost.tb_next:
        innermost = innermost.tb_next
    return (
        innermost is None
        or dis.opname[innermost.tb_frame.f_code.co_code[innermost.tb_lasti]] != "RAISE_VARARGS"
    )


def mark_exempt_lines() -> None:
    """Record that the student's lines on the stack produce output or call a reference."""
    if _running_tracers:
        _running_tracers[-1].exempt_lines.update(
            (frame.f_code.co_filename, line_number)
            for frame, line_number in _iter_traced_stack(sys._getframe(1))
            if get_frame_origin(frame) is Origin.STUDENT
        )


def is_entry_frame(frame: FrameType) -> bool:
    """Return whether `frame` is the one from which a Tracer calls its function."""
    return frame.f_code is _iter_outcome.__code__


def _iter_outcome(
    function: Callable[..., Any], args: Iterable[Any]
) -> Iterator[tuple[Any, BaseException | None]]:
    """Yield the result or the exception of one call.

    Raising from an event inside a handler can leave `sys.exception()` set. A generator has its own
    exception state, which ends with it.
    """
    try:
        outcome: tuple[Any, BaseException | None] = function(*args), None
    except BaseException as error:
        outcome = None, error
    yield outcome


def _iter_traced_stack(innermost: FrameType) -> Iterator[tuple[FrameType, int]]:
    for frame, line_number in traceback.walk_stack(innermost):
        if is_entry_frame(frame):
            return
        yield frame, line_number


class Tracer:
    """Runs one call under `timeouts`, with the `tool_id` from `enable_monitoring`.

    `count_lines` fills `line_counts`. `intercept_call` receives the new frame of each call into the
    course's `ops` or `exercises` or into a library, and returns whether it is a reference call.
    """

    def __init__(
        self,
        tool_id: int,
        timeouts: Timeouts,
        *,
        count_lines: bool = False,
        intercept_call: Callable[[FrameType], bool] | None = None,
    ) -> None:
        self.timed_out = False
        self.called_reference = False
        self.interrupt: BaseException | None = None  # the user's, even if the call swallowed it
        self.line_counts: dict[SourceLine, int] = defaultdict(int)
        self.exempt_lines: set[SourceLine] = set()
        self._tool_id, self._timeouts = tool_id, timeouts
        self._count_lines = count_lines
        self._intercept_call = intercept_call
        self._thread_id = get_ident()

    def run(self, function: Callable[..., Any], args: Iterable[Any]) -> Any:
        """Return `function(*args)`.

        Raises what the function raises, CallTimeout after a timeout, the user's KeyboardInterrupt,
        or RuntimeError if the function disabled monitoring.
        """
        tool_id, register = self._tool_id, sys.monitoring.register_callback
        events = sys.monitoring.get_events(tool_id)
        self._clock = CallClock(self._timeouts)
        previous_callbacks = [
            (event, register(tool_id, event, callback))
            for event, callback in (
                (_EVENTS.PY_START, self._handle_start),
                (_EVENTS.JUMP, self._handle_jump),
                (_EVENTS.LINE, self._handle_line),
                (_EVENTS.RAISE, self._handle_raise),
            )
        ]
        _running_tracers.append(self)
        try:
            [(returned, error)] = _iter_outcome(function, args)
            is_monitored = sys.monitoring.get_events(tool_id) & _EVENTS.PY_START
        finally:
            for event, callback in previous_callbacks:
                register(tool_id, event, callback)
            _running_tracers.pop()
            sys.monitoring.set_events(tool_id, events)
        if self.interrupt:
            raise self.interrupt
        if error is not None:
            raise error
        self._raise_if_cancelled()
        if not is_monitored:
            raise RuntimeError("the function switched off the monitoring that a check relies on")
        return returned

    def _handle_start(self, code: CodeType, offset: int) -> object:
        frame = sys._getframe(1)
        origin = get_frame_origin(frame)
        if origin is Origin.STUDENT:
            self._enforce_timeouts()
        elif code.co_name == "<module>":
            self._skip_interval(is_import=True)
        elif origin in _REFERENCE_ORIGINS or code is call_extension.__code__:
            if self._intercept_call and self._intercept_call(frame):
                self.called_reference = True
                mark_exempt_lines()
                self._skip_interval()
        elif origin is Origin.PLOTTING or code.co_name == np.array2string.__name__:
            self._skip_interval()
        else:
            return sys.monitoring.DISABLE
        return None

    def _handle_jump(self, code: CodeType, source_offset: int, target_offset: int) -> object:
        frame = sys._getframe(1)
        if target_offset > source_offset or get_frame_origin(frame) is not Origin.STUDENT:
            return sys.monitoring.DISABLE
        # A loop within one line has no LINE event.
        if self._count_lines and _find_line_number(code, target_offset) == frame.f_lineno:
            self.line_counts[code.co_filename, frame.f_lineno] += 1
        if perf_counter() > self._clock.next_poll_time:
            self._enforce_timeouts()
        return None

    def _handle_line(self, code: CodeType, line_number: int) -> object:
        if get_frame_origin(sys._getframe(1)) is not Origin.STUDENT:
            return sys.monitoring.DISABLE
        self.line_counts[code.co_filename, line_number] += 1
        self._enforce_timeouts()
        return None

    def _handle_raise(self, code: CodeType, offset: int, error: BaseException) -> None:
        if isinstance(error, KeyboardInterrupt) and not self.interrupt and is_user_interrupt(error):
            self.interrupt = error
            self._cancel_call()

    def _skip_interval(self, *, is_import: bool = False) -> None:
        if get_ident() == self._thread_id:
            self._clock.skip_interval(is_import=is_import)

    def _enforce_timeouts(self) -> None:
        if perf_counter() > self._clock.next_poll_time and get_ident() == self._thread_id:
            if not (self.timed_out or self.interrupt) and self._clock.poll_expired():
                self.timed_out = True
                self._cancel_call()
            self._raise_if_cancelled()

    def _cancel_call(self) -> None:
        """Raise again on every line from now on, which no `except` clause can outlast."""
        self._clock.next_poll_time = 0.0
        events = sys.monitoring.get_events(self._tool_id)
        sys.monitoring.set_events(self._tool_id, events | _EVENTS.LINE)

    def _raise_if_cancelled(self) -> None:
        if self.interrupt:
            raise KeyboardInterrupt  # a new one, so that the first keeps its traceback
        if self.timed_out:
            raise CallTimeout


def call_extension(function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    """Call a library's compiled `function` from a Python frame, which a Tracer can intercept."""
    return function(*args, **keywords)


@lru_cache(maxsize=1024)
def _find_line_number(code: CodeType, offset: int) -> int | None:
    return next(line for start, end, line in code.co_lines() if start <= offset < end)
