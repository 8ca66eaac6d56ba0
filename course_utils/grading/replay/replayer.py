"""Execute a notebook's statements in order, and report each candidate answer as it appears."""

import asyncio
import inspect
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from time import process_time
from types import FunctionType
from typing import Any, NamedTuple

from course_utils.checking.api import check
from course_utils.exercises import find_exercise
from course_utils.grading.replay.compilation import compile_step, get_cell_filename, register_source
from course_utils.grading.replay.environment import clear_import_caches, open_namespace
from course_utils.grading.replay.protocol import (
    MAX_MESSAGE_LENGTH,
    MIN_TIMEOUT,
    NO_STATEMENT,
    STATEMENT_TIMEOUT,
    Position,
    Request,
    StatementError,
    Step,
    Trigger,
)
from course_utils.grading.replay.timer import StatementTimer

_MAX_RETRY_ROUNDS = 8
_CHECK_SIGNATURE = inspect.signature(check)
_UNBOUND = object()


class Answer(NamedTuple):
    exercise: str
    value: object
    definition_index: int
    first_use_index: int


class StopReplay(BaseException):
    """Raised by a candidate handler to end the replay."""


type CandidateHandler = Callable[[Answer, Position, Trigger], None]


class Replayer:
    """One replay of a request's steps, in a new namespace.

    `handle_candidate` is called in the state in which each candidate appears, and
    `report_progress` with the index of each statement before it starts.
    """

    def __init__(
        self,
        request: Request,
        handle_candidate: CandidateHandler,
        report_progress: Callable[[int], None],
    ) -> None:
        self.errors: dict[int, StatementError] = {}
        self._request = request
        self._handle_candidate, self._report_progress = handle_candidate, report_progress
        self._timer, self._directory = StatementTimer(), str(Path.cwd())
        self._namespace: dict[str, Any] = {}
        self._statement_index = NO_STATEMENT
        self._remaining_time = request.total_timeout
        self._is_stopped = False
        self._bindings: dict[str, object] = {}
        self._answers: dict[tuple[str, int], Answer] = {}  # by exercise and id of the value
        self._candidate_counts: Counter[tuple[str, int]] = Counter()
        target = request.target
        is_assisted = target and target.uses_reference_dependencies
        names = find_exercise(target.exercise).calls if target and is_assisted else ()
        self._references = {name: find_exercise(name).model for name in names}

    async def run_steps(self) -> None:
        register_source(self._request.steps)
        overrides: dict[str, Callable[..., Any]] = {
            "check": self._record_check,
            "ready": self._record_names,
            "assert_complete": lambda *_, **__: self._record_names(*self._request.exercises),
        }
        with (
            self._timer.enable_events(),
            open_namespace(overrides, self._timer) as self._namespace,
            suppress(StopReplay),
        ):
            self._namespace.update(self._references)
            for step in self._request.steps:
                await self._run_step(step)
            self._report_final_state()
            await self._retry_name_errors()

    async def _retry_name_errors(self) -> None:
        """A cell may have been moved above the one that it needs, after both were run."""
        for _ in range(_MAX_RETRY_ROUNDS):
            failed = {index for index, error in self.errors.items() if error.name == "NameError"}
            for step in self._request.steps:
                if step.statement_index in failed:
                    await self._run_step(step)
            if failed <= self.errors.keys():
                return
            self._report_final_state()

    async def _run_step(self, step: Step) -> None:
        self._statement_index = index = step.statement_index
        self._report_progress(index)
        self.errors.pop(index, None)
        clear_import_caches(self._directory)
        timeout, start = min(step.timeout, max(self._remaining_time, MIN_TIMEOUT)), process_time()
        try:
            code = compile_step(step._replace(timeout=0))
            with self._timer.limit_time(timeout):
                value = eval(code, self._namespace)
                if code.co_flags & inspect.CO_COROUTINE:
                    value = await asyncio.wait_for(value, max(2 * timeout, 1))
            if value is not None:
                self._namespace["_"] = value
        except BaseException as error:
            self.errors[index] = _describe_error(index, error)
        if self._is_stopped:
            raise StopReplay
        if self._timer.has_expired:
            self.errors[index] = StatementError(index, STATEMENT_TIMEOUT, "it ran too long")
        self._remaining_time -= process_time() - start
        self._record_bindings()

    def _record_bindings(self) -> None:
        for name in self._request.exercises:
            value = self._namespace.get(name, _UNBOUND)
            if value is _UNBOUND or value is self._references.get(name, _UNBOUND):
                continue
            if value is not self._bindings.get(name, _UNBOUND):
                self._bindings[name] = value
                self._report_candidate(name, value, Trigger.BINDING)
        # So that an alias, a default argument or a constant takes the reference too.
        self._namespace.update(self._references)

    def _record_check(self, *args: Any, **kwargs: Any) -> _LazyResult:
        name, value = _CHECK_SIGNATURE.bind(*args, **kwargs).args
        if name in self._request.exercises:
            self._report_candidate(name, value, Trigger.CHECK)
        return _LazyResult(name, value, self._timer)

    def _record_names(self, *names: str) -> bool:
        for name in names:
            if name in self._request.exercises and name in self._namespace:
                self._report_candidate(name, self._namespace[name], Trigger.CHECK)
        return True

    def _report_final_state(self) -> None:
        """Report every answer again: it may use a global that is defined below it."""
        self._statement_index = NO_STATEMENT
        for answer in list(self._answers.values()):
            self._report_candidate(answer.exercise, answer.value, Trigger.END)

    def _report_candidate(self, name: str, value: object, trigger: Trigger) -> None:
        index = self._statement_index
        if self._is_stopped or name in self._references:
            return
        if (name, id(value)) not in self._answers:
            definition = self._find_definition(value) if trigger is Trigger.CHECK else index
            self._answers[name, id(value)] = Answer(name, value, definition, index)
        position = Position(index, self._candidate_counts[name, index])
        self._candidate_counts[name, index] += 1
        # The student's own dependencies supply the parameter names of the references.
        overrides = {key: self._bindings[key] for key in self._references if key in self._bindings}
        if trigger is Trigger.END:
            overrides[name] = value
        previous = {key: self._namespace[key] for key in overrides if key in self._namespace}
        self._namespace.update(overrides)
        try:
            with self._timer.suspend_limit():
                self._handle_candidate(self._answers[name, id(value)], position, trigger)
        except StopReplay:
            self._is_stopped = True  # the statement may swallow the exception
            raise
        for key in overrides:
            del self._namespace[key]
        self._namespace.update(previous)

    def _find_definition(self, value: object) -> int:
        """Return the index of the statement that holds the code of `value`, or the current one."""
        if isinstance(value, FunctionType):
            code = value.__code__
            for step in reversed(self._request.steps):
                is_same_cell = get_cell_filename(step.cell) == code.co_filename
                if is_same_cell and step.line <= code.co_firstlineno:
                    return step.statement_index
        return self._statement_index


class _LazyResult:
    """The result of `check`, computed only if the student's code reads it."""

    def __init__(self, name: str, answer: object, timer: StatementTimer) -> None:
        self._name, self._answer, self._timer = name, answer, timer

    @cached_property
    def _result(self) -> object:
        with self._timer.suspend_limit():
            return check(self._name, self._answer)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._result, name)

    def __bool__(self) -> bool:
        return bool(self._result)


def _describe_error(statement_index: int, error: BaseException) -> StatementError:
    message = ""
    with suppress(Exception):
        message = str(error)[:MAX_MESSAGE_LENGTH]
    return StatementError(statement_index, type(error).__name__, message)
