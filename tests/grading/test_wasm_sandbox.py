"""The WebAssembly sandbox. Its only targets are files, processes and servers made here."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from course_utils.errors import CourseError
from course_utils.grading.execution import ResourceLimits, Sandbox, worker_pool
from course_utils.grading.sandbox.wasm import probe, process
from course_utils.grading.sandbox.wasm.image import prepare_image
from tests.grading.in_deno import grade_in_deno
from tests.grading.notebooks import (
    MAX_POOL,
    POOL_OUT,
    SMALL_LIMITS,
    attach_files,
    build_pool_out,
    build_pool_out_with,
    build_stub,
    grade_all,
    join_notes,
)
from tests.grading.test_batch import CHECKOUT, NO_POSIX

# Leaves `outcomes`: for each of SCRIPTS, "allowed" or the name of the JavaScript error.
RUN_SCRIPTS = """\
import js
outcomes = {}
for name, script in SCRIPTS.items():
    promise = f"(async () => {{{script}}})()"
    outcomes[name] = await js.eval(f"{promise}.then(() => 'allowed', error => error.name)")
"""


def build_report(*cells):
    """A notebook whose feedback shows `report`, which `cells` define."""
    return [*cells, "def pool_out(n, k, s):\n    raise ValueError(report)"]


def test_student_code_reaches_nothing_and_inherits_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_VALUE", "for the instructor only")
    secret, new = tmp_path / "secret.json", tmp_path / "new"
    secret.write_text("1")
    path, url = json.dumps(str(secret)), json.dumps(secret.as_uri())
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        scripts = {
            "control": "await import('data:text/javascript,')",
            "read": f"Deno.readFileSync({path})",
            "stat": f"Deno.statSync({path})",
            "fetch a file": f"await fetch({url})",
            "import": f"await import({url}, {{with: {{type: 'json'}}}})",
            "require": f"(await import('node:module')).createRequire({url})({path})",
            "mount": f"process.getBuiltinModule('fs').readdirSync({json.dumps(str(tmp_path))})",
            "write": f"Deno.writeTextFileSync({json.dumps(str(new))}, '')",
            "temporary file": "Deno.makeTempFileSync()",
            "permission": "if (Deno.permissions.requestSync({name: 'read'}).state != 'granted') x",
            "connect": f"await Deno.connect({{hostname: '127.0.0.1', port: {port}}})",
            "import from a server": f"await import('http://127.0.0.1:{port}/a.js')",
            "inspector": "(await import('node:inspector')).open(0, '127.0.0.1')",
            "environment": "process.env.TEST_VALUE.length",
            "host name": "Deno.hostname()",
            "process": "new Deno.Command(Deno.execPath(), {args: ['--version']}).outputSync()",
            "signal": f"process.kill({os.getpid()}, 0)",
            "library": f"Deno.dlopen({path}, {{}})",
            "localStorage": "localStorage.setItem('left', '1')",
            "cache": "await caches.open('left')",
            "KV": "await Deno.openKv()",
        }
        notebooks = {
            "scripts": build_report(
                f"SCRIPTS = {scripts!r}",
                RUN_SCRIPTS,
                "import os, sys; sys.left = js.left = open('left', 'w')",
                "report = [name for name in SCRIPTS if outcomes[name] == 'allowed']",
            ),
            "next": build_report(
                "import js, os, sys",
                "report = [hasattr(sys, 'left'), hasattr(js, 'left'), os.listdir()]",
                f"report += [os.path.exists({str(secret)!r}), os.getenv('TEST_VALUE')]",
            ),
            "network": [
                build_stub(POOL_OUT),
                f"import socket\nONE = socket.create_connection(('127.0.0.1', {port})).fileno()",
                build_pool_out_with("ONE"),
            ],
        }
        results = grade_all(notebooks, Sandbox("wasm"), ResourceLimits(), jobs=1)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "ValueError: ['control']" in results["scripts"]["pool_out"].feedback_text
    assert "[False, False, [], False, None]" in results["next"]["pool_out"].feedback_text
    assert results["network"]["pool_out"].status == "ungraded"
    assert "has no network" in join_notes(results["network"]["pool_out"])
    assert list(tmp_path.iterdir()) == [secret]
    assert not [p for p in psutil.Process().children(recursive=True) if "deno" in p.name()]


def test_the_probe_notices_every_gap_in_an_unconfined_process(tmp_path, monkeypatch):
    (storage := tmp_path / "storage").mkdir()
    variables = dict.fromkeys(["DENO_DIR", "TMPDIR", "TMP", "TEMP"], str(storage))
    environment = process.build_environment() | variables
    script = (process.SCRIPT_DIRECTORY / "host.mjs").read_text(encoding="utf-8")
    for name in "probe.mjs", "runtime.mjs", "snapshot.mjs":
        (process.SCRIPT_DIRECTORY / name).copy_into(tmp_path)
    script = script.replace("Deno.permissions.revokeSync", "void").replace("< 0)", "< -Infinity)")
    (tmp_path / "host.mjs").write_text(script, encoding="utf-8")
    options = ["run", "--no-config", "--allow-all", "--unstable-kv", str(tmp_path / "host.mjs")]
    monkeypatch.setattr(process, "build_command", lambda image, *_: [image.deno, *options])
    monkeypatch.setattr(process, "build_environment", lambda: environment)
    assert len(probe.find_violations(prepare_image(), SMALL_LIMITS, tmp_path)) == 23


def test_a_gap_stops_the_batch(monkeypatch):
    permissions = [name for name in process._DENIED_PERMISSIONS if name != "env"]
    monkeypatch.setattr(process, "_DENIED_PERMISSIONS", permissions)
    monkeypatch.setattr(process, "_OPTIONS", (*process._OPTIONS, "--allow-env"))
    with pytest.raises(CourseError, match=r"could still read the environment\).*--no-isolation"):
        grade_all({"any": [POOL_OUT]}, Sandbox("wasm"))


WITHOUT_LANDLOCK = """
from tests.grading.notebooks import *
answer = build_pool_out("import sys", "assert sys.platform == 'emscripten'")
print(grade_all({"a": [answer]}, Sandbox())["a"]["pool_out"].status)
"""


def test_it_is_the_default_on_other_systems_and_needs_no_posix(tmp_path):
    # Only the batch believes that this is macOS. No process has the Unix-only functions.
    (tmp_path / "sitecustomize.py").write_text(NO_POSIX, encoding="utf-8")
    script = "import types, course_utils.grading.execution.worker_pool as pool\n"
    script += f"pool.sys = types.SimpleNamespace(platform='darwin')\n{WITHOUT_LANDLOCK}"
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", script], cwd=CHECKOUT, env=environment)
    assert output.split() == [b"passed"]


@pytest.mark.skipif(sys.platform != "linux", reason="Landlock needs Linux")
def test_it_is_the_default_where_landlock_fails_its_probe(monkeypatch):
    list_paths = worker_pool.list_readable_paths
    monkeypatch.setattr(
        worker_pool, "list_readable_paths", lambda private: [*list_paths([]), str(private[-1])]
    )
    with worker_pool.open_worker_pool(Sandbox(), 1, SMALL_LIMITS, []) as pool:
        assert pool._servers is None
        assert Path(pool._settings.image.snapshot).is_file()


LATER_SYNTAX = "ONE, = [*part for part in [[1]]]"
# Each is right in the grader's own Python. The note names the cause.
UNGRADED = {
    "library": (["import scipy", "ONE = scipy.special.comb(1, 1, exact=True)"], "scipy"),
    "syntax": ([LATER_SYNTAX], "a later Python"),
    "lazy import": (["lazy from math import comb", "ONE = comb(1, 1)"], "a later Python"),
    "syntax in a file": ([attach_files({"a.py": LATER_SYNTAX}), "from a import ONE"], "a.py"),
    "builtin": (["ONE = len(frozendict(a=1))"], "frozendict"),
    "function": (["import math", "ONE = int(math.fmax(0, 1))"], "fmax"),
    "thread": (
        [
            "from concurrent.futures import ThreadPoolExecutor",
            "ONE = ThreadPoolExecutor().submit(abs, 1).result()",
        ],
        "no threads",
    ),
    "64-bit integer": (["ONE = int(np.full(1, 10**18, dtype=int)[0] > 0)"], "64-bit"),
}


@pytest.fixture(scope="module")
def results():
    notebooks = {key: [*cells, build_pool_out_with("ONE")] for key, (cells, _) in UNGRADED.items()}
    notebooks["plots"] = [
        "from IPython.display import display\nimport seaborn as sns",
        POOL_OUT,
        MAX_POOL.replace("return out", "display(sns.heatmap(out))\n    return out"),
    ]
    notebooks["typos"] = ["import math", build_pool_out("math.flor(n)"), "def max_pool(*a): ln(a)"]
    notebooks["recursion"] = [build_pool_out("pool_out(n, k, s)")]
    notebooks["reopens a library"] = [
        "import ctypes, numpy.random.mtrand as library",
        "ONE = int(hasattr(ctypes.CDLL(library.__file__), 'PyInit_mtrand'))",
        build_pool_out_with("ONE"),
    ]
    return grade_in_deno(notebooks)


@pytest.mark.parametrize("student", UNGRADED)
def test_what_only_this_sandbox_lacks_is_ungraded(results, student):
    result = results[student]["pool_out"]
    assert (result.status, result.fraction) == ("ungraded", None)
    assert UNGRADED[student][1] in join_notes(result)


def test_a_shared_library_in_the_snapshot_keeps_its_handle(results):
    assert results["reopens a library"]["pool_out"].status == "passed"


def test_a_missing_plotting_library_costs_nothing(results):
    assert results["plots"]["max_pool"].status == "passed"


def test_an_error_that_every_python_raises_is_a_failure(results):
    assert [results["typos"][name].status for name in ("pool_out", "max_pool")] == ["failed"] * 2
    assert "RecursionError" in results["recursion"]["pool_out"].feedback_text
