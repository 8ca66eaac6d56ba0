"""Install the course into .venv, if that is not done yet, and run it.

python run.py              open the course in JupyterLab
python run.py test         run the tests
python run.py grade ...    any other `course` command; see python run.py --help
"""

# /// script
# requires-python = ">=3.15"
# ///

# This file uses only the standard library, and syntax that an old Python can parse, so that
# such a Python reaches the message in main().
import ast
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

MIN_PYTHON = (3, 15)
IS_WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if IS_WINDOWS else "bin")
PYTHON = str(SCRIPTS / ("python.exe" if IS_WINDOWS else "python"))
PIP = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
INCOMPLETE_MARKER = VENV / "course-unfinished"
UV = os.environ.get("UV")  # set by `uv run`
# Windows limits a path to 259 characters by default, and the longest under ROOT adds about 170.
MAX_WINDOWS_ROOT_LENGTH = 85
MAX_TEST_WORKER_COUNT = 4
EXTRAS = {
    "test": "test",
    "site": "site",
    "build": "author",
    "handout": "author",
    "gradescope": "author",
}
# uv reads none of pip's settings. Each maps to (uv's variable, its list separator).
UV_VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX", None),
    "extra-index-url": ("UV_INDEX", " "),
    "find-links": ("UV_FIND_LINKS", ","),
    "trusted-host": ("UV_INSECURE_HOST", " "),
    "cert": ("SSL_CERT_FILE", None),
    "client-cert": ("SSL_CLIENT_CERT", None),
    "timeout": ("UV_HTTP_TIMEOUT", None),
    "default-timeout": ("UV_HTTP_TIMEOUT", None),
    "retries": ("UV_HTTP_RETRIES", None),
}
# These affect neither what is installed nor where it comes from.
IGNORED_PIP_SETTINGS = {
    "break-system-packages",
    "cache-dir",
    "config-file",
    "disable-pip-version-check",
    "no-cache-dir",
    "no-input",
    "progress-bar",
    "require-virtualenv",
    "root-user-action",
}


def main(arguments: "list[str]") -> int:
    if sys.version_info < MIN_PYTHON:
        sys.exit(
            f"The course needs Python 3.15 or later and this is {sys.version.split()[0]}, so "
            "install uv (https://docs.astral.sh/uv/), which fetches it, and run: uv run run.py"
        )
    if not arguments or arguments[0] in ("--copy-only", "--fresh") or "--lesson" in arguments[0]:
        arguments = ["start", str(ROOT / "my-course"), *arguments]
    ensure_installed(EXTRAS.get(arguments[0], ""))
    launcher = ["uv", "run"] if UV else sys.orig_argv[:1]
    os.environ["COURSE_LAUNCHER"] = json.dumps([*launcher, str(ROOT / "run.py")])
    os.environ["PATH"] = str(SCRIPTS) + os.pathsep + os.environ.get("PATH", "")
    if arguments[0] == "test":
        return run_tests(arguments[1:])
    # -P: a numpy.py in the working directory, or among submissions, is not imported.
    return execute_command([PYTHON, "-P", "-m", "course_utils", *arguments])


def run_tests(pytest_arguments: "list[str]") -> int:
    """Run pytest on `pytest_arguments`, or every step if there are none; return the exit code."""
    os.chdir(ROOT)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the workers already use every core
    # glibc would unmap each freed array, and take page faults to allocate the next.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))
    os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(256 * 2**20))
    # uv installs no bytecode, and hundreds of subprocesses would each compile their imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    pytest = [PYTHON, "-m", "pytest"]
    if pytest_arguments:
        return execute_command([*pytest, *pytest_arguments])
    # The extra worker uses the core that another leaves idle while it waits for a subprocess.
    worker_count = min((os.process_cpu_count() or 1) + 1, MAX_TEST_WORKER_COUNT)
    # loadscope keeps a notebook's cells together and in order; conftest.py orders the files.
    pytest += ["-q", f"-n{worker_count}", "--dist=loadscope", "--no-loadscope-reorder"]
    steps = {
        "course build --check": [PYTHON, "-m", "course_utils", "build", "--check"],
        "pytest --nbval solutions/ tests/": [*pytest, "--nbval", "solutions/", "tests/"],
    }
    failed_steps = []
    for name, command in steps.items():
        print_status(f"\n== {name}")
        if subprocess.call(command):
            failed_steps.append(name)
    print_status("\nFailed: " + ", ".join(failed_steps) if failed_steps else "\nAll passed.")
    return 1 if failed_steps else 0


def ensure_installed(extra: str) -> None:
    """Install the checkout with `extra` into .venv, unless it is there with these requirements."""
    stamp = VENV / f"course-installed-{extra or 'base'}"
    digest = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).digest()
    is_usable = not INCOMPLETE_MARKER.exists() and can_run_code(
        f"import sys; assert sys.version_info >= {MIN_PYTHON}"
    )
    is_current = stamp.exists() and stamp.read_bytes() == digest
    if is_usable and is_current and can_run_code("import course_utils"):
        return
    print_status(f"Installing the course into {VENV}. This can take a few minutes, once.")
    if Path(sys.prefix).resolve() != VENV.resolve() and not is_usable:
        create_venv()
    if not install_packages(["--quiet", "--editable", f".[{extra}]" if extra else "."]):
        sys.exit(describe_install_failure())
    stamp.write_bytes(digest)
    INCOMPLETE_MARKER.unlink(missing_ok=True)


def create_venv() -> None:
    """Replace .venv, which an older Python may have made or an interruption left incomplete."""
    shutil.rmtree(VENV, ignore_errors=True)
    VENV.mkdir(exist_ok=True)
    INCOMPLETE_MARKER.touch()
    if subprocess.call([sys.executable, "-m", "venv", "--without-pip", str(VENV)]):
        sys.exit(f"Python could not create {VENV}; the cause is above.")


def install_packages(arguments: "list[str]") -> bool:
    """Run `pip install` with `arguments`, through uv if possible; return whether it succeeded."""
    if UV:
        command = [UV, "pip", "install", "--python", PYTHON]
    else:
        ensure_pip()
        if install_with_uv(arguments):
            return True
        command = [*PIP, "install"]
    return not subprocess.call([*command, *arguments], cwd=ROOT, stdout=2)


def ensure_pip() -> None:
    if not can_run_code("import pip") and subprocess.call(
        [PYTHON, "-m", "ensurepip"], stdout=subprocess.DEVNULL
    ):
        sys.exit(
            "This Python lacks its venv module. On Debian or Ubuntu, run "
            "`sudo apt install python3-venv`, then run this command again."
        )


def install_with_uv(arguments: "list[str]") -> bool:
    """Bootstrap uv with pip and install with it. Failure is silent, since pip then reports it."""
    settings = read_pip_settings()
    is_offline = settings.pop("no-index", "no").lower() in ("1", "y", "yes", "t", "true", "on")
    if not settings.keys() <= UV_VARIABLES.keys() | IGNORED_PIP_SETTINGS:
        return False  # only pip honours the others, such as a constraint or a proxy
    bootstrap = [*PIP, "install", "--no-input", "--retries=1", "--only-binary=:all:", "uv"]
    if not can_run_code("import uv") and subprocess.run(bootstrap, capture_output=True).returncode:
        return False
    command = [PYTHON, "-I", "-m", "uv", "pip", "install", "--no-config", "--python", PYTHON]
    command += ["--no-index", *arguments] if is_offline else arguments
    environment = build_uv_environment(settings)
    return not subprocess.run(command, cwd=ROOT, env=environment, capture_output=True).returncode


def read_pip_settings() -> "dict[str, str]":
    """Return the settings that `pip install` takes from its files and PIP_* variables."""
    listing = subprocess.check_output([*PIP, "config", "list"], encoding="utf-8", errors="replace")
    settings = {}
    for prefix in ("global.", "install.", ":env:."):  # in rising precedence
        for line in listing.splitlines():
            if line.startswith(prefix):
                name, _, literal = line[len(prefix) :].partition("=")
                value = ast.literal_eval(literal)
                if value:  # pip ignores an empty setting
                    settings[name] = value
    return settings


def build_uv_environment(pip_settings: "dict[str, str]") -> "dict[str, str]":
    """Return an environment in which uv uses the indexes and certificates of `pip_settings`."""
    environment = os.environ.copy()  # and not arguments, since a URL may hold a password
    # Like pip, compare versions across all indexes and trust the system's certificates.
    environment.update(UV_INDEX_STRATEGY="unsafe-best-match", UV_SYSTEM_CERTS="true")
    for name, value in pip_settings.items():
        if name in UV_VARIABLES:
            variable, separator = UV_VARIABLES[name]
            environment[variable] = separator.join(value.split()) if separator else value
    return environment


def describe_install_failure() -> str:
    if IS_WINDOWS and len(str(ROOT)) > MAX_WINDOWS_ROOT_LENGTH:
        return (
            f"The installation failed. {ROOT} has {len(str(ROOT))} characters, and Windows' limit "
            f"on paths leaves {MAX_WINDOWS_ROOT_LENGTH} for it. Move the course to a short path, "
            r"such as C:\course, and try again."
        )
    return "The installation failed; the cause is above. Run the same command to try again."


def can_run_code(code: str) -> bool:
    """Return whether .venv's Python runs `code` without an error."""
    try:
        return not subprocess.run([PYTHON, "-I", "-c", code], capture_output=True).returncode
    except OSError:
        return False


def execute_command(command: "list[str]") -> int:
    """Replace this process with `command`; on Windows, wait and return its exit code."""
    if not IS_WINDOWS:
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)  # the command handles Ctrl-C itself
    return subprocess.call(command)


def print_status(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # stdout belongs to the command


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run the same command to try again.")
    except OSError as error:
        sys.exit(str(error))
