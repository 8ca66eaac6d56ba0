"""The entry points of the student's process: a request in, a response out."""

import json
import math
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from pathlib import Path

from course_utils.checking.cases import get_cases
from course_utils.checking.clock import Timeouts
from course_utils.checking.dependencies import find_dependencies
from course_utils.checking.locating.findings import Findings
from course_utils.checking.locating.locator import Locator
from course_utils.checking.runner import CallResult, run_answer
from course_utils.checking.scoring import Evaluation
from course_utils.checking.serialization import load_calls
from course_utils.exercises import Args, find_exercise
from course_utils.grading.replay.fingerprint import compute_fingerprint
from course_utils.grading.replay.protocol import (
    MAX_CANDIDATES,
    NO_STATEMENT,
    PROGRESS_FILE,
    REQUEST_FILE,
    RESPONSE_FILE,
    Candidate,
    LocateOptions,
    Position,
    Request,
    Response,
    Target,
    Trigger,
    dump_response,
    load_request,
)
from course_utils.grading.replay.replayer import Answer, Replayer, StopReplay


async def handle_request_file() -> None:
    """Handle REQUEST_FILE in the working directory, and write RESPONSE_FILE."""
    request = load_request(json.loads(Path(REQUEST_FILE).read_bytes()))
    Path(REQUEST_FILE).unlink()
    with Path(PROGRESS_FILE).open("wb", buffering=0) as progress_file:

        def write_progress(statement_index: int) -> None:
            progress_file.seek(0)
            progress_file.write(b"%10d" % statement_index)

        response = await handle_request(request, write_progress)
    Path(RESPONSE_FILE).write_text(json.dumps(dump_response(response)), encoding="utf-8")


async def handle_request(request: Request, report_progress: Callable[[int], None]) -> Response:
    """Replay `request` in the working directory, which holds one submission's `.py` files.

    `report_progress` receives the index of each statement before it starts, and NO_STATEMENT
    before the target is called, so that the caller knows the cause if this process dies.
    """
    if request.target:
        return await _call_target(request, request.target, report_progress)
    return await _list_candidates(request, report_progress)


async def _list_candidates(request: Request, report_progress: Callable[[int], None]) -> Response:
    limit = MAX_CANDIDATES // (len(request.exercises) * len(Trigger))
    candidates = defaultdict[tuple[str, Trigger], deque[Candidate]](lambda: deque(maxlen=limit))

    def record_candidate(answer: Answer, position: Position, trigger: Trigger) -> None:
        candidates[answer.exercise, trigger].append(
            Candidate(
                answer.exercise,
                position,
                trigger,
                answer.definition_index,
                answer.first_use_index,
                compute_fingerprint(answer.value),
                tuple(find_dependencies(find_exercise(answer.exercise), answer.value)),
            )
        )

    replayer = Replayer(request, record_candidate, report_progress)
    await replayer.run_steps()
    found = tuple(candidate for queue in candidates.values() for candidate in queue)
    return Response(found, tuple(replayer.errors.values()))


async def _call_target(
    request: Request, target: Target, report_progress: Callable[[int], None]
) -> Response:
    response = Response()

    def call_answer(answer: Answer, position: Position, _: Trigger) -> None:
        nonlocal response
        if (answer.exercise, position) == (target.exercise, target.position):
            report_progress(NO_STATEMENT)
            if target.locate_options:
                response = Response(findings=_locate_failure(answer, target, target.locate_options))
            else:
                calls = load_calls(Path(target.calls_path).read_bytes())
                response = Response(call_results=_run_calls(answer, target, calls))
            raise StopReplay

    await Replayer(request, call_answer, report_progress).run_steps()
    return response


def _run_calls(answer: Answer, target: Target, calls: Sequence[Args]) -> tuple[CallResult, ...]:
    return run_answer(
        find_exercise(target.exercise),
        answer.value,
        calls,
        uses_reference_dependencies=target.uses_reference_dependencies,
        timeouts=Timeouts(cpu=target.call_timeout, wall=math.inf),  # waits: see Watchdog
        stop_on_interrupt=False,
    )


def _locate_failure(answer: Answer, target: Target, options: LocateOptions) -> Findings:
    """Examine `answer` on the public cases, which the student's own `check` has too."""
    exercise = find_exercise(target.exercise)
    reported_case = get_cases(exercise)[options.case_index]
    cases = get_cases(exercise) if options.max_candidate_count else (reported_case,)
    call_results = _run_calls(answer, target, [case.args for case in cases])
    evaluation = Evaluation(exercise, cases, call_results, target.uses_reference_dependencies)
    if evaluation.failure is None or evaluation.failure.case is not reported_case:
        return Findings()
    locator = Locator(evaluation, answer.value)
    return locator.compute_findings(options.max_candidate_count, includes_steps=False)
