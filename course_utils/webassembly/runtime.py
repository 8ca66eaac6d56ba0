"""Pyodide and NumPy's WebAssembly build."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from course_utils.webassembly.cache import ensure_entry
from course_utils.webassembly.registries import download_wheel, install_npm_packages

# The major version fixes the Python version, which the course's modules are tested on.
PYODIDE_RANGE = "^314.0.8"
STANDARD_LIBRARY_NAME = "python_stdlib.zip"
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", STANDARD_LIBRARY_NAME)
_LOCK_NAME, _NUMPY_NAME, _LICENSES_NAME = "pyodide-lock.json", "numpy.zip", "LICENSES.txt"
_UNUSED_SUFFIXES = (".pyi", ".pxd", ".h", ".a")
_PYODIDE_NOTICE = """\
Pyodide {version}, unmodified except that some modules are compiled to bytecode.
Licence: {license}, https://mozilla.org/MPL/2.0/
Source: {homepage}
It contains CPython {python} (https://docs.python.org/3/license.html) and Emscripten (MIT).
"""


@dataclass(frozen=True)
class Runtime:
    """A directory that serves as Pyodide's `indexURL`: `PYODIDE_FILES` and the paths below."""

    directory: Path

    @property
    def lock_file(self) -> Path:
        """Pyodide's lock file, with no packages in it."""
        return self.directory / _LOCK_NAME

    @property
    def numpy_archive(self) -> Path:
        """NumPy without its tests and headers, to unpack into `site-packages` as a zip."""
        return self.directory / _NUMPY_NAME

    @property
    def licenses(self) -> Path:
        return self.directory / _LICENSES_NAME


def fetch_runtime() -> Runtime:
    """Return the cached runtime, fetching it on first use. Raise `CourseError` if that fails."""
    specification = repr((PYODIDE_RANGE, PYODIDE_FILES, _UNUSED_SUFFIXES))
    return Runtime(ensure_entry("pyodide", specification, _populate_runtime))


def _populate_runtime(output_directory: Path, scratch_directory: Path) -> None:
    runtime = Runtime(output_directory)
    versions = {"pyodide": PYODIDE_RANGE}
    package = install_npm_packages("Pyodide", versions, scratch_directory) / "pyodide"
    for name in PYODIDE_FILES:
        shutil.copyfile(package / name, output_directory / name)
    build = json.loads((package / _LOCK_NAME).read_bytes())["info"]
    runtime.lock_file.write_text(json.dumps({"info": build, "packages": {}}), encoding="utf-8")
    platform = f"pyemscripten_{build['abi_version']}_{build['arch']}"
    wheel_path = download_wheel("numpy", platform, build["python"], scratch_directory)
    metadata = json.loads((package / "package.json").read_bytes())
    notices = [_PYODIDE_NOTICE.format(**metadata, python=build["python"])]
    with ZipFile(wheel_path) as wheel, ZipFile(runtime.numpy_archive, "w", ZIP_DEFLATED) as archive:
        for member in wheel.infolist():
            content = wheel.read(member)
            if "/tests/" not in member.filename and not member.filename.endswith(_UNUSED_SUFFIXES):
                archive.writestr(member, content)
            if ".dist-info/licenses/" in member.filename and not member.is_dir():
                notices.append(f"{member.filename}\n\n{content.decode()}")
    runtime.licenses.write_text("\n\n".join(notices), encoding="utf-8")
