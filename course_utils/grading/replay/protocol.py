"""The messages between the grader and the student's process, and their JSON form."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from course_utils.checking.locating.findings import Findings, dump_findings, load_findings
from course_utils.checking.runner import CallResult
from course_utils.checking.serialization import dump_call_results, load_call_results

# Files in the working directory of the student's process.
REQUEST_FILE = ".course-request.json"
RESPONSE_FILE = ".course-response.json"
PROGRESS_FILE = ".course-progress"  # the index of the running statement, or NO_STATEMENT

NO_STATEMENT = -1
STATEMENT_TIMEOUT = "StatementTimeout"  # the name of the error of a statement that timed out
MIN_TIMEOUT = 0.02  # seconds; enough for a definition
MAX_CANDIDATES = 3000  # in one response
MAX_MESSAGE_LENGTH = 300


class Step(NamedTuple):
    """One top-level statement to execute."""

    statement_index: int
    cell: int
    line: int
    code: str
    timeout: float  # seconds of CPU time
    is_cell_result: bool  # IPython binds its value to `_`


class Trigger(StrEnum):
    """The event at which an object became a candidate, in order of priority."""

    CHECK = "check"
    END = "end"
    BINDING = "binding"


class Position(NamedTuple):
    """Identifies a candidate, and with it the state of the notebook, in any replay."""

    statement_index: int  # NO_STATEMENT at the end of the notebook
    ordinal: int  # among the exercise's candidates at that statement


class Candidate(NamedTuple):
    """An object that may be the answer to an exercise, at one point of a replay."""

    exercise: str
    position: Position
    trigger: Trigger
    definition_index: int  # of the statement that defined the object
    first_use_index: int  # of the statement that first bound or checked it
    fingerprint: str  # of the object and the globals that it reaches; empty if unknown
    dependencies: tuple[str, ...]  # the other exercises that it calls


class StatementError(NamedTuple):
    statement_index: int
    name: str  # of the exception's type
    message: str


class LocateOptions(NamedTuple):
    """Asks for the lines behind a failure, in place of call results."""

    case_index: int  # among the public cases
    max_candidate_count: int  # of the repair search


class Target(NamedTuple):
    """The candidate at which to stop the replay, and how to call it."""

    exercise: str
    position: Position
    uses_reference_dependencies: bool
    call_timeout: float  # seconds of CPU time
    calls_path: str  # a file of `dump_calls`
    locate_options: LocateOptions | None = None


@dataclass(frozen=True)
class Request:
    """Without a `target`, the response lists the candidates; with one, it has its call results."""

    steps: tuple[Step, ...]
    exercises: tuple[str, ...]
    total_timeout: float  # CPU seconds for all steps, after which each gets MIN_TIMEOUT
    target: Target | None = None


@dataclass(frozen=True)
class Response:
    candidates: tuple[Candidate, ...] = ()
    errors: tuple[StatementError, ...] = ()
    call_results: tuple[CallResult, ...] = ()  # empty unless the target was reached
    findings: Findings = field(default_factory=Findings)


def dump_request(request: Request) -> dict[str, Any]:
    """Convert `request` to JSON data."""
    return asdict(request)


def load_request(data: dict[str, Any]) -> Request:
    """Rebuild a request from `data`, which comes from the grader and is trusted."""
    target = Target(*data["target"]) if data["target"] else None
    if target and target.locate_options:
        target = target._replace(locate_options=LocateOptions(*target.locate_options))
    return Request(
        tuple(Step(*step) for step in data["steps"]),
        tuple(data["exercises"]),
        data["total_timeout"],
        target and target._replace(position=Position(*target.position)),
    )


def dump_response(response: Response) -> dict[str, Any]:
    """Convert `response` to JSON data."""
    return {
        "candidates": response.candidates,
        "errors": response.errors,
        "call_results": dump_call_results(response.call_results),
        "findings": dump_findings(response.findings),
    }


def load_response(data: Any, request: Request) -> Response:
    """Rebuild the response to `request` from `data`, which is untrusted.

    Raises:
        ValueError: `data` is malformed, or names a statement that `request` lacks.
    """
    indexes = {step.statement_index: step.statement_index for step in request.steps}
    try:
        candidates = tuple(_load_candidate(c, indexes) for c in data["candidates"][:MAX_CANDIDATES])
        errors = tuple(
            StatementError(indexes[index], _sanitize_text(name), _sanitize_text(message))
            for index, name, message in data["errors"]
        )
        call_results = load_call_results(data["call_results"])
        return Response(candidates, errors, call_results, load_findings(data.get("findings")))
    except (TypeError, LookupError, OverflowError) as error:
        raise ValueError(f"malformed response: {error!r}") from error


def _load_candidate(data: Any, indexes: Mapping[int, int]) -> Candidate:
    name, (index, ordinal), trigger, definition, first_use, fingerprint, dependencies = data
    return Candidate(
        str(name),
        Position(NO_STATEMENT if index == NO_STATEMENT else indexes[index], int(ordinal)),
        Trigger(trigger),
        indexes[definition],
        indexes[first_use],
        str(fingerprint),
        tuple(map(str, dependencies)),
    )


def _sanitize_text(text: object) -> str:
    return "".join(c if c.isprintable() else " " for c in str(text)[:MAX_MESSAGE_LENGTH])
