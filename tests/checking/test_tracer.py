"""Timeouts, interrupts and coexistence with debuggers."""

import signal
import sys
from contextlib import suppress

import pytest

from course_utils import check
from course_utils.checking import clock, tracer
from course_utils.checking.runner import ErrorKind, Timeouts, run_answer
from course_utils.exercises import find_exercise

POOL_OUT = find_exercise("pool_out")


@pytest.fixture
def advance_time(monkeypatch):
    """Replace the wall clock with one that moves only when the returned function is called."""
    intervals = []
    monkeypatch.setattr(clock.time, "perf_counter", lambda: sum(intervals))
    monkeypatch.setattr(tracer, "perf_counter", lambda: sum(intervals))
    return intervals.append


@pytest.mark.parametrize("has_debugger", [False, True])
def test_a_pause_is_charged_only_without_a_debugger(advance_time, monkeypatch, has_debugger):
    def pause_once(n, k, s):
        for seconds in (600, 0):
            advance_time(seconds)
        return 2

    monkeypatch.setattr(sys, "gettrace", lambda: None)  # a coverage run has a trace function
    if has_debugger:
        sys.monitoring.use_tool_id(sys.monitoring.DEBUGGER_ID, "debugger")
    try:
        (result,) = run_answer(POOL_OUT, pause_once, [(4, 2, 2)])
    finally:
        sys.monitoring.free_tool_id(sys.monitoring.DEBUGGER_ID)
    kind = result.error_info and result.error_info.kind
    assert kind is (None if has_debugger else ErrorKind.TIMEOUT)


def test_a_trace_function_keeps_running_and_a_loop_is_still_stopped():
    traced_names = set()

    def record_call(frame, event, argument):
        traced_names.add(frame.f_code.co_name)

    def run_forever(*args):
        while True:
            pass

    previous = sys.gettrace()
    sys.settrace(record_call)
    try:
        (result,) = run_answer(POOL_OUT, run_forever, [(4, 2, 2)], timeouts=Timeouts(cpu=0.02))
        assert sys.gettrace() is record_call
    finally:
        sys.settrace(previous)
    assert result.error_info.kind is ErrorKind.TIMEOUT
    assert "run_forever" in traced_names


def test_a_check_can_run_inside_a_traced_call():
    def check_then_run_forever():
        assert check("pool_out", lambda n, k, s: (n - k) // s + 1).passed
        while True:
            pass

    with pytest.raises(tracer.CallTimeout), tracer.enable_monitoring() as tool_id:
        tracer.Tracer(tool_id, Timeouts(cpu=0.05)).run(check_then_run_forever, ())


def receive_interrupt(*args):
    signal.default_int_handler(signal.SIGINT, None)


def suppress_interrupt(*args):
    while True:
        with suppress(BaseException):
            signal.default_int_handler(signal.SIGINT, None)


@pytest.mark.parametrize("answer", [receive_interrupt, suppress_interrupt])
def test_one_interrupt_stops_the_check_and_names_the_line(answer):
    with pytest.raises(KeyboardInterrupt) as caught:
        check("pool_out", answer)
    (line,) = str(caught.value).splitlines()[2:]
    assert f"in {answer.__name__}:  signal.default_int_handler(" in line
    assert sys.exception() is None


@pytest.mark.parametrize("answer", [receive_interrupt, suppress_interrupt])
def test_an_interrupt_is_a_failed_call_for_the_grader(answer):
    first, second = run_answer(POOL_OUT, answer, [(4, 2, 2)] * 2, stop_on_interrupt=False)
    assert first.error_info.name == "KeyboardInterrupt"
    assert second.error_info.kind is ErrorKind.NOT_RUN
