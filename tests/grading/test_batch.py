"""The batch as a whole: it streams, outlives its workers, needs no POSIX and leaves nothing."""

import itertools
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from course_utils.exercises import iter_exercises, iter_lessons
from course_utils.grading.commands.check import check_notebook
from course_utils.grading.execution import Sandbox, Task, grade_notebooks
from course_utils.grading.extraction import read_notebook
from tests.grading.notebooks import (
    OTHER_ANSWERS,
    POOL_OUT,
    build_pool_out,
    grade_all,
    join_notes,
    serialize_notebook,
)

CHECKOUT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")


def generate_tasks():
    notebook = read_notebook(serialize_notebook([POOL_OUT]))
    return (Task(str(number), "03", notebook) for number in itertools.count())


def test_an_empty_class_has_no_results():
    assert grade_all({}, None) == {}


def grade_lessons(edition):
    tasks = [
        Task(lesson.stem, lesson.number, read_notebook(CHECKOUT / edition / f"{lesson.stem}.ipynb"))
        for lesson in iter_lessons()
    ]
    return [
        result
        for _, results in grade_notebooks(tasks, seed=1, isolation=Sandbox())
        for result in results
    ]


def test_every_lessons_solution_passes():
    results = {
        result.exercise: (result.status, result.notes) for result in grade_lessons("solutions")
    }
    assert results == {exercise.name: ("passed", ()) for exercise in iter_exercises()}


def test_every_lesson_as_handed_out_is_unanswered():
    results = grade_lessons("notebooks")
    assert {(result.status, result.notes) for result in results} == {("unanswered", ())}


@linux_only
def test_tasks_are_streamed_and_workers_keep_no_sockets():
    me, before = psutil.Process(), set(psutil.Process().children(recursive=True))
    with closing(grade_notebooks(generate_tasks(), seed=1, isolation=Sandbox(), jobs=1)) as results:
        assert len(list(itertools.islice(results, 45))) == 45
        seen = []
        for process in set(me.children(recursive=True)) - before:
            with suppress(psutil.Error):  # kernels come and go
                seen.append(process.num_fds())
        assert 10 < max(seen) < 90  # one kernel's worth, after 45 notebooks
    assert set(me.children(recursive=True)) <= before


def test_a_worker_that_dies_leaves_its_notebook_ungraded_and_the_rest_graded():
    ends_worker = build_pool_out("import os", "os.kill(os.getppid(), 9)", "os._exit(0)")
    results = grade_all({"bad": [ends_worker], "good": [POOL_OUT]}, None, jobs=1)
    assert (results["bad"]["pool_out"].status, results["bad"]["pool_out"].fraction) == (
        "ungraded",
        None,
    )
    assert "The grader failed" in join_notes(results["bad"]["pool_out"])
    assert results["good"]["pool_out"].status == "passed"


NO_POSIX = """
import os, signal, socket, sys
import psutil  # has its own code for each system
for module, names in [
    (os, "fork forkpty setsid killpg getpgid mkfifo O_NOFOLLOW sched_getaffinity"),
    (signal, "alarm setitimer pthread_kill SIGALRM SIGXCPU"),
    (socket, "send_fds recv_fds"),
]:
    for name in names.split():
        vars(module).pop(name, None)
os.process_cpu_count = os.cpu_count  # as on a system without sched_getaffinity
sys.modules.update(dict.fromkeys(["landlockpy", "pyseccomp", "resource"]))
"""
WITHOUT_POSIX = """
from tests.grading.notebooks import *
results = grade_all({
    "right": [build_pool_out("import os", "assert not hasattr(os, 'fork')")],
    "loops": [build_pool_out("while True: n += 1")],
    "loops in C": [build_pool_out("sum(range(3 * 10**9))")],
}, None, replace(SMALL_LIMITS, cpu_seconds=1))
for student, by_exercise in sorted(results.items()):
    print(student, by_exercise["pool_out"].status, join_notes(by_exercise["pool_out"]), sep=": ")
"""


def test_grading_without_isolation_needs_no_posix(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(NO_POSIX, encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-c", WITHOUT_POSIX]
    printed = subprocess.check_output(
        command, cwd=CHECKOUT, env=environment, text=True, timeout=200
    )
    assert printed.splitlines() == [
        "loops: failed: It ran out of time on a case, and was stopped.",
        "loops in C: failed: It ran for more than 1 s of CPU time.",
        "right: passed: ",
    ]


INTERRUPTED = """
import signal, sys
from tests.grading.notebooks import *
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # as `course grade` does
busy = [build_pool_out("open('started', 'w')", "sum(range(3 * 10**9))")]
isolation = Sandbox() if sys.argv[1] else None
grade_all(dict.fromkeys("abcdefgh", busy), isolation, ResourceLimits(), jobs=1)
"""


@linux_only
@pytest.mark.parametrize("isolated", ["yes", ""], ids=["sandbox", "no isolation"])
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_leaves_no_process_and_no_directory(tmp_path, monkeypatch, isolated, signal_name):
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED, isolated],
        cwd=CHECKOUT,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as batch:
        while batch.poll() is None and not any(tmp_path.glob("*/scratch-*/started")):
            time.sleep(0.05)
        descendants = psutil.Process(batch.pid).children(recursive=True)
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
        grade_all({}, None)
        assert any(tmp_path.glob("*/scratch-*/started"))  # another batch leaves a live one alone
        os.killpg(batch.pid, signal.Signals[signal_name])  # as a terminal does
        batch.communicate(timeout=60)
        assert batch.returncode == {"SIGINT": -2, "SIGTERM": 143, "SIGKILL": -9}[signal_name]
    assert len(descendants) >= 2
    alive = psutil.wait_procs(descendants, timeout=30 if signal_name == "SIGKILL" else 2)[1]
    assert [p for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    if signal_name == "SIGKILL":
        assert any(tmp_path.iterdir())
        grade_all({}, None)
    assert list(tmp_path.iterdir()) == []


def test_windir_reaches_the_kernel(monkeypatch):
    monkeypatch.setenv("WINDIR", "C:\\Windows")
    answer = build_pool_out("import os", "assert os.environ['WINDIR'].endswith('Windows')")
    assert grade_all({"a": [answer]}, None)["a"]["pool_out"].status == "passed"


def test_course_check_imports_the_files_beside_the_notebook(tmp_path, capsys):
    (tmp_path / "library").mkdir()
    (tmp_path / "library" / "sizes.py").write_text(POOL_OUT)
    cells = ["from library.sizes import pool_out", *OTHER_ANSWERS]
    (tmp_path / "lab.ipynb").write_bytes(serialize_notebook(cells))
    assert check_notebook(tmp_path / "lab.ipynb")
    printed = capsys.readouterr().out
    assert "Your answers use library/sizes.py" in printed
    assert "may not have" not in printed
