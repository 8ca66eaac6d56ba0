"""What the runners of both sandboxes send and receive as bytes."""

import json
from contextlib import suppress
from functools import cache

from course_utils.checking.cases import get_cases
from course_utils.checking.serialization import dump_calls
from course_utils.exercises import Exercise
from course_utils.grading.execution.session import Termination
from course_utils.grading.replay import protocol
from course_utils.grading.replay.protocol import Request, Response
from course_utils.grading.sandbox.watchdog import TerminationCause


@cache
def encode_calls(exercise: Exercise, seed: int | None) -> bytes:
    """Return the arguments of the cases for `seed`, without the seed or the expected values."""
    return dump_calls(case.args for case in get_cases(exercise, seed))


def decode_response(data: bytes, request: Request) -> Response | Termination:
    """Return the response to `request` in `data`, which is untrusted."""
    try:
        return protocol.load_response(json.loads(data), request)
    except ValueError, RecursionError:
        return Termination(TerminationCause.INVALID_RESPONSE)


def decode_termination(cause: TerminationCause, progress: bytes | None) -> Termination:
    """Return the termination of a process whose last report was `progress`, which is untrusted."""
    with suppress(ValueError):
        return Termination(cause, int(progress or b""))
    return Termination(cause)
