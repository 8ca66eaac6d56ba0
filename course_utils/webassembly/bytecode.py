"""Pyodide's standard library for the site, with bytecode for the modules that each start imports.

Compiling them is otherwise a large part of the start. Bytecode for all would double the download.
"""

import hashlib
from functools import partial
from pathlib import Path

from course_utils.webassembly.cache import ensure_entry
from course_utils.webassembly.registries import run_deno
from course_utils.webassembly.runtime import STANDARD_LIBRARY_NAME, Runtime

_SCRIPT = Path(__file__).with_suffix(".mjs")
# Together with Pyodide's own imports, these load nearly all that the course's checks need.
_STARTUP_MODULES = (
    *("numpy", "numpy.random", "ast", "dataclasses", "difflib", "hashlib", "html"),
    *("importlib.resources", "json", "pkgutil", "traceback"),
)


def precompile_standard_library(runtime: Runtime) -> Path:
    """Return the path of a cached replacement for `runtime`'s standard library archive.

    Raises CourseError if Deno is missing or fails, or if the cache is not writable.
    """
    inputs = runtime.directory / STANDARD_LIBRARY_NAME, runtime.numpy_archive, _SCRIPT
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()
    entry = ensure_entry("bytecode", f"{digest} {_STARTUP_MODULES}", partial(_populate, runtime))
    return entry / STANDARD_LIBRARY_NAME


def _populate(runtime: Runtime, output_directory: Path, scratch_directory: Path) -> None:
    options = ["--no-config", "--no-remote", "--no-npm", "--allow-read", "--allow-write"]
    paths = (
        _SCRIPT,
        runtime.directory,
        runtime.numpy_archive,
        output_directory / STANDARD_LIBRARY_NAME,
    )
    arguments = ["run", *options, *map(str, paths), *_STARTUP_MODULES]
    run_deno("Python's bytecode for the site", arguments, scratch_directory, "build")
