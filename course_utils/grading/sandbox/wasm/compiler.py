"""Compile archives to bytecode. This runs in Pyodide, whose bytecode is not the grader's."""

import json
import py_compile
import site
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

_MODE = py_compile.PycInvalidationMode.UNCHECKED_HASH


def compile_standard_library(archive_path: Path, output_path: Path) -> None:
    """Write a copy of the zip at `archive_path`, with bytecode in place of source."""
    location = next(entry for entry in sys.path if entry.endswith(".zip"))
    with ZipFile(archive_path) as archive, ZipFile(output_path, "w", ZIP_DEFLATED) as output:
        for name in archive.namelist():
            if name.endswith(".py"):
                source = archive.extract(name, "/source")
                py_compile.compile(source, "/module.pyc", f"{location}/{name}", True, -1, _MODE)
                output.write("/module.pyc", f"{name}c")
            else:
                output.writestr(name, archive.read(name))


def compile_package(archive_path: Path, output_path: Path) -> None:
    """Install the zip at `archive_path`, and write it with its bytecode as `mountPack` reads it."""
    directory = Path(site.getsitepackages()[0])
    with ZipFile(archive_path) as archive:
        archive.extractall(directory)
    for path in list(directory.rglob("*.py")):
        # A module in a later Python's syntax stays source, and fails only if it is imported.
        py_compile.compile(str(path), invalidation_mode=_MODE, quiet=2)
    paths = sorted(directory.rglob("*"))
    index = [(str(path), path.stat().st_size if path.is_file() else None) for path in paths]
    contents = [path.read_bytes() for path in paths if path.is_file()]
    output_path.write_bytes(b"".join([json.dumps(index).encode(), b"\n", *contents]))
