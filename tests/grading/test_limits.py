"""An answer that exceeds a limit fails with that limit named, and the other three still score.

Each is bounded, so that it would do no harm if its guard failed.
"""

import contextlib
import sys
from dataclasses import replace

import psutil
import pytest

from course_utils.grading.execution import Sandbox
from tests.grading.in_deno import grade_in_deno
from tests.grading.notebooks import (
    BACKWARD,
    OTHER_ANSWERS,
    SMALL_LIMITS,
    build_pool_out,
    grade_all,
    join_notes,
    list_statuses,
)

INDEPENDENT_ANSWERS = [cell.replace("pool_out(", "size(") for cell in OTHER_ANSWERS]
INDEPENDENT_ANSWERS.append("def size(n, k, s):\n    return (n - k) // s + 1")
ONCE = ["if hasattr(pool_out, 'ran'): return 0", "pool_out.ran = True"]

EXCESSES = {
    "loops": (["while True: n += 1"], "ran out of time"),
    "loops in C": (["sum(range(3 * 10**9))"], "2 s of CPU time"),
    "eats memory": (
        ["import time", "x = b'x' * (120 * 2**20)", "time.sleep(3)"],
        "100 MB of memory",
    ),
    "exits": (["import os", "os._exit(0)"], "ended its own kernel"),
    "crashes": (["import ctypes", "ctypes.string_at(0)"], "ended its own kernel"),
    "fills the disk": (["open('big', 'wb').write(b'x' * 3 * 2**20)"], "wrote more than 2 MB"),
    "makes files": (["for i in range(600): open(f'f{i}', 'w').close()"], "wrote more than 2 MB"),
    "makes threads": (
        [
            "import threading, time",
            "threading.stack_size(2**18)",
            "for _ in range(80): threading.Thread(target=time.sleep, args=[9]).start()",
        ],
        "more than 64 threads",
    ),
}
SANDBOX_ONLY = {
    "asks for 4 GB": (["import numpy", "numpy.empty(2**29)"], "more memory than it may"),
    "hides files": (
        [
            "import tempfile",
            "kept = [tempfile.TemporaryFile(buffering=0) for _ in range(6)]",
            "for file in kept: file.write(b'x' * 2**20)",
        ],
        "wrote more than 2 MB",
    ),
    "floods nbval": (
        [
            "import sys, time",
            "frame, text = sys._getframe(), {'name': 'stdout', 'text': 'x' * 2**20}",
            "while frame.f_code.co_name != 'serve_forever': frame = frame.f_back",
            "for _ in range(100):",
            "    frame.f_locals['self'].publish_message('stream', text); time.sleep(0.005)",
        ],
        "more than 2 MB of output",
    ),
}
WASM_EXCESSES = {
    **{key: value for key, value in EXCESSES.items() if key not in ("makes threads", "crashes")},
    "loops in C": (["sum(range(3 * 10**8)) + sum(range(10**9))"], "0.4 s of CPU time"),
    "waits": (["import time", "time.sleep(60)"], "waited for more than 1.5 s"),
    "crashes": (["import os", "os.abort()"], "ended its own kernel"),
    "asks for 1 GB": (["import numpy", "numpy.empty(2**27)"], "more memory than it may"),
    "hides files": SANDBOX_ONLY["hides files"],
    "eats JavaScript's memory": (
        ["import js, time", "x = js.Uint8Array.new(150 * 2**20).fill(1)", "time.sleep(3)"],
        "100 MB of memory",
    ),
    "floods the grader": (
        ["import js", "for _ in range(30): js.console.log('x' * 2**17)"],
        "more than 2 MB of output",
    ),
}
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Landlock needs Linux")


def build_notebooks(excesses):
    return {
        student: [build_pool_out(*ONCE, *lines), *INDEPENDENT_ANSWERS]
        for student, (lines, _) in excesses.items()
    }


def assert_contained(results, expected_note):
    assert list_statuses(results) == ["failed", "passed", "passed", "passed"], results
    assert expected_note in join_notes(results["pool_out"])


@pytest.fixture(scope="module")
def sandboxed():
    return grade_all(build_notebooks(EXCESSES | SANDBOX_ONLY), Sandbox("landlock"))


@pytest.fixture(scope="module")
def unconfined():
    return grade_all(build_notebooks(EXCESSES), None)


@pytest.fixture(scope="module")
def in_webassembly():
    limits = replace(SMALL_LIMITS, cpu_seconds=0.4, wall_seconds=1.5)
    # One other answer shows that grading goes on, and the notebooks share what processes they can.
    notebooks = {key: [cells[0], BACKWARD] for key, cells in build_notebooks(WASM_EXCESSES).items()}
    # With a statement that no answer needs, the answer exceeds its limit again in a full replay.
    notebooks["exits"].append(INDEPENDENT_ANSWERS[-1])
    return grade_in_deno(notebooks, limits)


@pytest.mark.parametrize("student", WASM_EXCESSES)
def test_limits_in_webassembly(in_webassembly, student):
    results = in_webassembly[student]
    assert list_statuses(results) == ["failed", "unanswered", "unanswered", "passed"], results
    assert WASM_EXCESSES[student][1] in join_notes(results["pool_out"])


@linux_only
@pytest.mark.parametrize("student", EXCESSES | SANDBOX_ONLY)
def test_limits_in_the_sandbox(sandboxed, student):
    assert_contained(sandboxed[student], (EXCESSES | SANDBOX_ONLY)[student][1])


@pytest.mark.parametrize("student", EXCESSES)
def test_limits_without_isolation(unconfined, student):
    assert_contained(unconfined[student], EXCESSES[student][1])


def test_a_wait_is_stopped_and_tried_again_alone(tmp_path):
    """Unconfined, an answer can tell its second try by a file that it left on its first."""
    slow_once = [
        "import pathlib, time",
        f"flag = pathlib.Path({str(tmp_path / 'flag')!r})",
        "if not flag.exists(): flag.touch(); time.sleep(60)",
    ]
    sleepers = {
        "once": [build_pool_out(*slow_once)],
        "always": [build_pool_out("import time", "time.sleep(60)"), *INDEPENDENT_ANSWERS],
    }
    results = grade_all(sleepers, None, replace(SMALL_LIMITS, wall_seconds=1), jobs=2)
    assert results["once"]["pool_out"].status == "passed"
    assert_contained(results["always"], "waited for more than 1 s")


def test_an_unconfined_answers_child_process_is_ended(tmp_path):
    record = tmp_path / "pid"
    starts = [
        "import pathlib, subprocess, sys",
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(30)'])",
        f"pathlib.Path({str(record)!r}).write_text(str(child.pid))",
    ]
    grade_all({"parent": [build_pool_out(*ONCE, *starts)]}, None)
    with contextlib.suppress(psutil.NoSuchProcess):
        assert psutil.Process(int(record.read_text())).status() == psutil.STATUS_ZOMBIE


def build_forgery(text):
    """A wrong answer that has `text` written as its result."""
    write = f"lambda path, *_, **__: path.write_bytes(({text}).encode())"
    return [
        build_pool_out(
            "import json", "from pathlib import Path", f"Path.write_text = {write}", "return 0"
        )
    ]


@linux_only
def test_a_forged_result_earns_nothing():
    forged = {
        "no JSON": build_forgery("'passed'"),
        "malformed call result": build_forgery(
            "json.dumps(dict(candidates=[], errors=[], call_results=[{}]))"
        ),
        "nested": build_forgery("'[' * 100_000"),
        "huge": build_forgery("' ' * 3 * 2**20"),
    }
    for results in grade_all(forged).values():
        result = results["pool_out"]
        assert (result.status, result.fraction, result.needs_review) == ("failed", 0, True)
