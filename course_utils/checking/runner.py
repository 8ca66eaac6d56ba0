"""Call a student's function and record what it did. Nothing here knows an expected value."""

import linecache
import traceback
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from enum import Enum
from functools import _lru_cache_wrapper
from typing import Any, NamedTuple

import numpy as np

from course_utils.checking.clock import Timeouts
from course_utils.checking.dependencies import use_reference_dependencies
from course_utils.checking.environment import OutputCapture, isolate_environment
from course_utils.checking.origins import Origin, get_frame_origin
from course_utils.checking.reachability import find_reachable_objects, is_student_function
from course_utils.checking.references import ReferenceInterceptor
from course_utils.checking.statements import count_charged_lines, ignore_assertions
from course_utils.checking.substitution import substitute_imports
from course_utils.checking.tracer import Tracer, enable_monitoring, is_user_interrupt
from course_utils.checking.values import (
    Value,
    copy_arguments,
    find_mutated_indices,
    is_identical,
    normalize_value,
)
from course_utils.exercises import Args, Exercise

__all__ = ["CallResult", "ErrorInfo", "ErrorKind", "StackFrame", "Timeouts", "run_answer"]

MAX_NAME_LENGTH, MAX_SOURCE_LENGTH, MAX_MESSAGE_LENGTH, MAX_FRAME_COUNT = 80, 200, 300, 3
_MAX_TIMEOUT_COUNT = 3
_DEFAULT_TIMEOUTS = Timeouts()
_DATA_ERROR_NAMES = {error.__name__ for error in (IndexError, KeyError, StopIteration, ValueError)}


class ErrorKind(Enum):
    EXCEPTION = "exception"
    TIMEOUT = "timeout"
    NOT_RUN = "not_run"  # earlier calls timed out
    NOT_CALLABLE = "not_callable"


class StackFrame(NamedTuple):
    function: str
    line: int
    source: str


class ErrorInfo(NamedTuple):
    """Why a call returned no value."""

    name: str  # the exception's type, or else the value of `kind`
    message: str = ""  # for NOT_CALLABLE, the answer's type
    frames: tuple[StackFrame, ...] = ()  # the student's own frames, innermost last
    kind: ErrorKind = ErrorKind.EXCEPTION


@dataclass(frozen=True, eq=False)
class CallResult:
    """What one call of an answer did."""

    value: Value = None
    error_info: ErrorInfo | None = None
    mutated_indices: tuple[int, ...] = ()  # of the arguments that the call changed
    printed: str = ""
    line_count: int = 0  # counted only for an exercise with a line budget
    depends_on_reference: bool = False  # `value` comes from a reference implementation
    is_overwritten: bool = False  # the next call changed the returned array


class CheckInterrupted(KeyboardInterrupt):
    """The user interrupted an answer; the message names the line that was running."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return str(self).splitlines()


def run_answer(
    exercise: Exercise,
    answer: object,
    calls: Sequence[Args],
    *,
    uses_reference_dependencies: bool = False,
    timeouts: Timeouts = _DEFAULT_TIMEOUTS,
    stop_on_interrupt: bool = True,
) -> tuple[CallResult, ...]:
    """Call `answer` with each of `calls` under `timeouts`, and return a result for each.

    `uses_reference_dependencies` replaces the other exercises that it calls with reference
    versions. The user's interrupt raises CheckInterrupted or, without `stop_on_interrupt`, fails
    the call and skips the rest.
    """
    if not callable(answer):
        error_info = _build_error_info(ErrorKind.NOT_CALLABLE, type(answer).__name__)
        return (CallResult(error_info=error_info),) * len(calls)
    with (
        isolate_environment() as output,
        use_reference_dependencies(exercise, answer)
        if uses_reference_dependencies
        else nullcontext(),
        substitute_imports(answer),
        enable_monitoring(count_lines=exercise.line_budget is not None) as tool_id,
    ):
        interceptor = ReferenceInterceptor(exercise, calls)
        runner = _Runner(
            exercise, answer, interceptor, output, tool_id, timeouts, stop_on_interrupt
        )
        return runner.run_calls(calls)


def format_frames(frames: Sequence[StackFrame]) -> list[str]:
    """Return a line of text for each of `frames`."""
    return [
        f"line {frame.line}, in {frame.function}:  {frame.source}".removesuffix(":  ")
        for frame in frames
    ]


class _TracedCall(NamedTuple):
    result: CallResult
    returned: object
    tracer: Tracer


@dataclass
class _Runner:
    exercise: Exercise
    answer: Callable[..., Any]
    interceptor: ReferenceInterceptor
    output: OutputCapture
    tool_id: int
    timeouts: Timeouts
    stop_on_interrupt: bool
    timeout_count: int = 0

    def __post_init__(self) -> None:
        reachable_objects = find_reachable_objects(self.answer)
        for function in filter(is_student_function, reachable_objects):
            linecache.checkcache(function.__code__.co_filename)  # a module may have been edited
        self._caches = [
            value
            for value in reachable_objects
            if isinstance(value, _lru_cache_wrapper) and is_student_function(value.__wrapped__)
        ]

    def run_calls(self, calls: Sequence[Args]) -> tuple[CallResult, ...]:
        self._clear_caches()
        results: list[CallResult] = []
        reference_call_indices = []
        previous_array = None
        for index, args in enumerate(calls):
            if self.timeout_count >= _MAX_TIMEOUT_COUNT:
                results.append(CallResult(error_info=_build_error_info(ErrorKind.NOT_RUN)))
                continue
            result, returned, tracer = self._run_call(args)
            if tracer.called_reference and _has_failed_assertion(result):
                # A comparison with a reference can be stricter than the check is.
                with ignore_assertions(self.answer, tracer.exempt_lines):
                    result, returned, tracer = self._run_call(args)
            if previous_array is not None and not is_identical(
                normalize_value(previous_array), results[-1].value
            ):
                results[-1] = replace(results[-1], is_overwritten=True)
            results.append(result)
            previous_array = returned if _is_numeric(result.value) else None
            if tracer.called_reference and _is_numeric(result.value):
                reference_call_indices.append(index)
        borrowed_index = self._find_reference_dependence(calls, results, reference_call_indices)
        if borrowed_index is not None:
            results[borrowed_index] = replace(results[borrowed_index], depends_on_reference=True)
        return tuple(results)

    def _find_reference_dependence(
        self, calls: Sequence[Args], results: Sequence[CallResult], indices: Sequence[int]
    ) -> int | None:
        """Return the first of `indices` whose value changes when the references are perturbed."""
        cached_indices = []
        for index in indices:
            if self.timeout_count >= _MAX_TIMEOUT_COUNT:
                break
            result, _, tracer = self._run_perturbed_call(calls[index])
            if result.error_info:
                with ignore_assertions(self.answer):
                    result, _, tracer = self._run_perturbed_call(calls[index])
            if _has_data_error(result) or (
                _is_numeric(result.value) and not is_identical(result.value, results[index].value)
            ):
                return index
            if not (tracer.called_reference or result.error_info):
                cached_indices.append(index)
        # One such call is a comparison made only once; several are a table of a reference's values.
        return cached_indices[0] if len(cached_indices) > 1 else None

    def _run_perturbed_call(self, args: Args) -> _TracedCall:
        self._clear_caches()
        try:
            return self._run_call(args, is_perturbed=True)
        finally:
            self._clear_caches()

    def _clear_caches(self) -> None:
        for cache in self._caches:
            cache.cache_clear()

    def _run_call(self, args: Args, *, is_perturbed: bool = False) -> _TracedCall:
        tracer = Tracer(
            self.tool_id,
            self.timeouts,
            count_lines=self.exercise.line_budget is not None,
            intercept_call=self.interceptor.perturb_reference_call
            if is_perturbed
            else self.interceptor.is_reference_call,
        )
        copies = copy_arguments(args)
        returned, value, error_info, line_count = None, None, None, 0
        try:
            returned = tracer.run(self.answer, copies)
            cell_count = sum([arg.size for arg in args if isinstance(arg, np.ndarray)])
            value = normalize_value(returned, 2000 + 16 * cell_count)
        except BaseException as error:
            error_info = self._handle_error(error, tracer)
        if tracer.line_counts and not error_info:
            line_count = count_charged_lines(tracer.line_counts, tracer.exempt_lines)
        mutated_indices = find_mutated_indices(copies, args)
        result = CallResult(value, error_info, mutated_indices, self.output.take_text(), line_count)
        return _TracedCall(result, returned, tracer)

    def _handle_error(self, error: BaseException, tracer: Tracer) -> ErrorInfo:
        frames = _extract_student_frames(error)
        if isinstance(error, KeyboardInterrupt):
            if self.stop_on_interrupt and is_user_interrupt(error):
                lines = [f"You stopped the check of {self.exercise.name}."]
                lines += ["Your function was here:"] * bool(frames)
                lines += [f"    {line}" for line in format_frames(frames)]
                raise CheckInterrupted("\n".join(lines)) from None
            self.timeout_count = _MAX_TIMEOUT_COUNT
        if tracer.timed_out:
            if not self.timeout_count:  # one full timeout shows that the answer can hang
                self.timeouts = Timeouts(self.timeouts.cpu / 8, self.timeouts.wall / 8)
            self.timeout_count += 1
            return _build_error_info(ErrorKind.TIMEOUT, frames=frames)
        try:
            message = str(error)[:MAX_MESSAGE_LENGTH]
        except BaseException:  # the student's own `__str__`
            message = ""
        return ErrorInfo(type(error).__name__[:MAX_NAME_LENGTH], message, frames)


def _build_error_info(
    kind: ErrorKind, message: str = "", frames: tuple[StackFrame, ...] = ()
) -> ErrorInfo:
    return ErrorInfo(kind.value, message, frames, kind)


def _is_numeric(value: Value) -> bool:
    return isinstance(value, np.ndarray | tuple)


def _has_failed_assertion(result: CallResult) -> bool:
    return result.error_info is not None and result.error_info.name == AssertionError.__name__


def _has_data_error(result: CallResult) -> bool:
    """Return whether the computation failed on a value, such as a maximum not in its window."""
    error_info = result.error_info
    if error_info is None or error_info.name not in _DATA_ERROR_NAMES:
        return False
    # Without source, the student's own `raise` could not be ignored.
    return bool(error_info.frames) and all(frame.source for frame in error_info.frames)


def _extract_student_frames(error: BaseException) -> tuple[StackFrame, ...]:
    # Keyed by line, so that recursion shows once.
    entries = {
        (frame.f_code.co_filename, frame.f_code.co_name, line_number or 0): frame.f_globals
        for frame, line_number in traceback.walk_tb(error.__traceback__)
        if get_frame_origin(frame) is Origin.STUDENT
    }
    return tuple(
        StackFrame(
            name[:MAX_NAME_LENGTH],
            line,
            linecache.getline(filename, line, namespace).strip()[:MAX_SOURCE_LENGTH],
        )
        for (filename, name, line), namespace in list(entries.items())[-MAX_FRAME_COUNT:]
    )
