"""Explain why an exercise did not pass, and whether the grader may be responsible."""

import platform
import sys
from collections.abc import Iterator
from typing import NamedTuple

from course_utils.grading.execution import portability
from course_utils.grading.execution.attempts import AnswerSearch
from course_utils.grading.extraction.finding import find_text_definitions
from course_utils.grading.extraction.notebook import Notebook
from course_utils.grading.replay.protocol import STATEMENT_TIMEOUT
from course_utils.grading.results import TIMEOUT_NOTE
from course_utils.grading.sandbox.limits import MAX_THREADS, ResourceLimits
from course_utils.grading.sandbox.watchdog import TerminationCause

_MAX_NOTES = 5  # of one kind
# By exception name: what a student's machine may have had, and the sandbox has not.
_MISSING_RESOURCES = {
    **dict.fromkeys(
        ["ModuleNotFoundError", "ImportError"], "a module that the grader cannot import"
    ),
    "FileNotFoundError": "a file or program that the grader does not have",
    **dict.fromkeys(
        ["PermissionError", "URLError", "gaierror", "ConnectionError", "CalledProcessError"],
        "a file, a process or the network, which the grader refuses",
    ),
    STATEMENT_TIMEOUT: "a statement that takes longer than `cpu_seconds` allows",
}


class Note(NamedTuple):
    text: str
    needs_review: bool = False


def describe_termination(cause: TerminationCause, limits: ResourceLimits) -> str:
    """Return a predicate for the subject "It" that names `cause` and its value in `limits`."""
    return {
        TerminationCause.CPU_TIME: f"ran for more than {limits.cpu_seconds:g} s of CPU time",
        TerminationCause.WALL_TIME: f"waited for more than {limits.wall_seconds:g} s",
        TerminationCause.MEMORY: f"used more than {limits.memory_mb:g} MB of memory",
        TerminationCause.THREADS: f"started more than {MAX_THREADS} threads or processes",
        TerminationCause.DISK: f"wrote more than {limits.disk_mb:g} MB",
        TerminationCause.OUTPUT: f"sent back more than {limits.output_mb:g} MB of output",
        TerminationCause.EXITED: "ended its own kernel, by a crash or an exit",
        TerminationCause.INVALID_RESPONSE: "interfered with the record of its results",
    }[cause]


class FailureAnalysis:
    """The errors around an exercise for which `search` found no passing candidate."""

    def __init__(self, search: AnswerSearch, notebook: Notebook) -> None:
        self._search, self._notebook, self._session = search, notebook, search.session
        builder = search.session.builder
        self._binders = builder.get_binders(search.exercise.name)
        # Another exercise's errors are charged to that exercise.
        self.statements = builder.find_dependencies(
            [*self._binders, *search.definitions], [search.exercise.name, *search.exercise.calls]
        )
        self._all_errors = search.session.get_errors(builder.full_program)
        self._errors = {
            s: self._all_errors[s.number] for s in self.statements if s.number in self._all_errors
        }
        self._call_errors = [error for attempt in search.full_attempts for error in attempt.errors]
        error_names = {e.name for e in self._errors.values()} | {e.name for e in self._call_errors}
        self._has_name_error = "NameError" in error_names
        best = search.best_attempt
        self.is_unanswered = best is None or best.evaluation.status == "unanswered"

    @property
    def has_syntax_error(self) -> bool:
        """Whether a definition of the exercise does not parse."""
        return any(statement.source.syntax_error for statement in self._binders)

    @property
    def has_failed_definition(self) -> bool:
        """Whether a definition of the exercise raised, other than by calling the stub."""
        errors = (self._errors.get(statement) for statement in self._binders)
        return any(error and error.name != "NotImplementedError" for error in errors)

    def find_ungraded_cause(self) -> str | None:
        """Return why the answer may pass on the student's machine, or None if it would not."""
        return next(self._iter_ungraded_causes(), None)

    def iter_notes(self) -> Iterator[Note]:
        """Yield what may explain the result."""
        for statement in [s for s in self.statements if s.source.syntax_error][:_MAX_NOTES]:
            names = " or ".join(sorted(statement.source.bound_names))
            yield Note(
                f"A definition of {names} does not parse in the grader's Python "
                f"{platform.python_version()} (cell {statement.cell}, "
                f"{statement.source.syntax_error}).",
                True,
            )
        for cell in find_text_definitions(self._notebook, self._search.exercise.name)[:_MAX_NOTES]:
            yield Note(
                f"Cell {cell} holds a definition, but it is text (markdown), not code.", True
            )
        for statement, error in list(self._errors.items())[:_MAX_NOTES]:
            text = f"({statement.location}): {error.name}: {error.message}"
            yield Note(f"A statement that it needs failed {text}", statement in self._binders)
        if not all(statement.source.is_definition for statement in self.statements):
            # It reads a variable, which any statement may have been about to change.
            stopped = [i for i, e in self._all_errors.items() if e.name == STATEMENT_TIMEOUT]
            for index in [*stopped, *self._session.terminated_statements][:1]:
                location = self._session.builder.statements[index].location
                yield Note(f"The grader stopped a statement ({location}) that it may need.", True)
        if self._search.is_truncated:
            yield Note("It has more definitions than the grader tries.", True)
        if (best := self._search.best_attempt) is None:
            return
        if best.termination:
            yield Note(f"It {describe_termination(best.termination, self._session.limits)}.", True)
        elif best.has_timed_out:
            yield Note(TIMEOUT_NOTE)
        error_names = {error.name for error in best.errors}
        if "NameError" in error_names:
            yield Note("It uses a name that the saved file lacks: a typo, or a deleted cell?", True)
        if "MemoryError" in error_names:
            yield Note("It asked for more memory than it may have.")

    def _iter_ungraded_causes(self) -> Iterator[str]:
        session = self._session
        is_name_missing = self._has_name_error or self.is_unanswered
        errors = [(error.name, error.message) for error in self._call_errors]
        for statement, error in self._errors.items():
            # An import that failed matters only if its name is then missed.
            if self._has_name_error or not statement.source.is_import or statement in self._binders:
                errors.append((error.name, f"{statement.location}: {error.message}"))
        for statement in session.builder.wildcards if is_name_missing else ():
            if wildcard_error := self._all_errors.get(statement.number):
                errors.append((wildcard_error.name, wildcard_error.message))
        for name, message in errors:
            if name in _MISSING_RESOURCES:
                yield f"It needs {_MISSING_RESOURCES[name]} ({message})."
        if session.is_webassembly:
            yield from self._iter_webassembly_causes(errors)
        for statement in self.statements:
            if cause := session.terminated_statements.get(statement.number):
                description = describe_termination(cause, session.limits)
                yield f"It needs a statement ({statement.location}) that {description}."
        if session.failure:
            description = describe_termination(session.failure, session.limits)
            yield f"The notebook could not be replayed: it {description}."
        version = self._notebook.python_version
        if version and version > sys.version_info[:2]:
            suspects = session.builder.statements if self._has_name_error else self.statements
            is_unparsed = any(statement.source.syntax_error for statement in suspects)
            if is_unparsed or any(name == "SyntaxError" for name, _ in errors):
                yield (
                    f"It was written for Python {version[0]}.{version[1]}, and does not parse in "
                    f"the grader's Python {platform.python_version()}."
                )
        if self._search.definitions and not self._search.attempts:
            yield "Its definition did not run the same way twice."

    def _iter_webassembly_causes(self, errors: list[tuple[str, str]]) -> Iterator[str]:
        for name, message in errors:
            if portability.is_version_error(name, message, self._notebook.sibling_files):
                yield f"It needs a later Python than the WebAssembly sandbox has ({message})."
        # Where the data exceeds 32 bits it also exceeds 64, so the answer fails everywhere.
        messages = [error.message for error in self._errors.values()]
        for attempt in self._search.full_attempts:
            evaluation = attempt.evaluation
            for case, result in zip(evaluation.cases, evaluation.call_results, strict=True):
                if result.error_info and portability.is_within_32_bits(case):
                    messages.append(result.error_info.message)
        for message in filter(portability.is_integer_size_error, messages):
            yield f"It needs 64-bit integers, which the WebAssembly sandbox lacks ({message})."
