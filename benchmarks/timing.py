"""Timers, and the rows of the result table."""

import statistics
import subprocess
import sys
from pathlib import Path
from time import perf_counter

ROOT = Path(__file__).parent.parent
COURSE = ["-m", "course_utils"]


def time_call(action):
    start = perf_counter()
    action()
    return perf_counter() - start


def measure_medians(*actions, rounds=9):
    """The median time of each, after a warm-up. They take turns, so that noise hits all alike."""
    times = [[time_call(action) for action in actions] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def run_python(*arguments, **options):
    """Run this Python, and insist that it succeeds unless told otherwise."""
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, **{"check": True, "capture_output": True, **options})


def require_result(condition, label):
    if not condition:
        raise SystemExit(f"Wrong result: {label}")


def format_duration(time):
    return f"{time * 1000:.3g} ms" if time < 1 else f"{time:.3g} s"


def format_speedup_row(label, ours, peer, peer_value, goal=None):
    """A row whose goal is to be `goal` times as fast as the peer."""
    ratio = peer_value / ours
    goal_text = _format_goal(f"{goal}x", ratio >= goal) if goal else ""
    return (
        label,
        format_duration(ours),
        f"{peer}: {format_duration(peer_value)}",
        f"{ratio:.2f}x as fast",
        goal_text,
    )


def format_cost_row(label, ours, peer, peer_value, goal=None, format_value=format_duration):
    """A row whose goal is to cost at most `goal` times what the peer does."""
    ratio = ours / peer_value
    goal_text = _format_goal(f"within {goal}x", ratio <= goal) if goal else ""
    return (
        label,
        format_value(ours),
        f"{peer}: {format_value(peer_value)}",
        f"{ratio:.2f}x the cost",
        goal_text,
    )


def _format_goal(goal, met):
    return goal if met else f"{goal}, **missed**"
