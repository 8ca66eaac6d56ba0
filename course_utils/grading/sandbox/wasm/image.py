"""The files from which each sandbox process starts. They are built once, and hold no secret."""

import hashlib
import json
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from course_utils.webassembly import Runtime, build_module_archive, fetch_runtime, find_deno
from course_utils.webassembly.cache import ensure_entry
from course_utils.webassembly.registries import run_deno

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
# V8's optimizing compilers would cost a short process more than they save.
COMPILER_FLAGS = ("--no-wasm-tier-up", "--no-wasm-dynamic-tiering", "--no-maglev", "--no-turbofan")
_BUILD_SCRIPTS = ("build.mjs", "runtime.mjs", "compiler.py")
_SNAPSHOT_SCRIPTS = ("snapshot.mjs", "preload.py")
_GUEST_MODULES = ("grading/__init__.py", "grading/replay")
_STANDARD_LIBRARY, _PACK = "python_stdlib.zip", "files.pack"


@dataclass(frozen=True)
class Image:
    deno: Path
    runtime_directory: Path
    standard_library: Path
    packs: tuple[Path, ...]  # NumPy and the course's modules
    snapshot: Path  # of Pyodide's memory, after it has run `preload.py`
    layout: Path  # the addresses of `snapshot`, and the shared libraries that it uses

    @property
    def paths(self) -> list[Path]:
        """What a process reads while it starts."""
        files = self.standard_library, *self.packs, self.snapshot, self.layout
        return [self.runtime_directory, *files]


def prepare_image() -> Image:
    """Return the cached image, fetching and compiling it on first use.

    Raises:
        CourseError: Deno is not installed, or a download failed.
    """
    deno, runtime = find_deno(), fetch_runtime()
    # A snapshot fits one build of Pyodide, and the cached runtime may have been fetched again.
    inputs = [runtime.directory / "pyodide.mjs", runtime.numpy_archive]
    inputs += [SCRIPT_DIRECTORY / name for name in _BUILD_SCRIPTS]
    key = "".join(_compute_digest(path.read_bytes()) for path in inputs)
    # Deno compares its permissions with paths whose links it has resolved.
    base = ensure_entry("sandbox", key, partial(_populate_base, runtime)).resolve()

    def build_image(directory: Path) -> Image:
        return Image(
            deno,
            runtime.directory.resolve(),
            base / _STANDARD_LIBRARY,
            (base / _PACK, directory / _PACK),
            directory / "snapshot.bin",
            directory / "layout.json",
        )

    def populate_modules(output_directory: Path, scratch_directory: Path) -> None:
        _write_snapshot(build_image(output_directory), archive, scratch_directory)

    archive = build_module_archive(_GUEST_MODULES)
    scripts = [(SCRIPT_DIRECTORY / name).read_bytes() for name in _SNAPSHOT_SCRIPTS]
    key += "".join(map(_compute_digest, [archive, *scripts]))
    return build_image(ensure_entry("sandbox-modules", key, populate_modules).resolve())


def _populate_base(runtime: Runtime, output_directory: Path, scratch_directory: Path) -> None:
    run_step, directory = partial(_run_build_step, scratch_directory), runtime.directory
    source, library = directory / _STANDARD_LIBRARY, output_directory / _STANDARD_LIBRARY
    paths = directory, source, source, library
    run_step("Python's standard library", "compile_standard_library", *paths)
    paths = directory, library, runtime.numpy_archive, output_directory / _PACK
    run_step("NumPy", "compile_package", *paths)


def _write_snapshot(image: Image, archive: bytes, scratch_directory: Path) -> None:
    """Compile the modules in `archive` to the last pack of `image`, and write its snapshot."""
    run_step = partial(_run_build_step, scratch_directory)
    source = scratch_directory / "modules.zip"
    source.write_bytes(archive)
    paths = image.runtime_directory, image.standard_library, source, image.packs[-1]
    run_step("the course", "compile_package", *paths)
    run_step("a memory snapshot", "snapshot", json.dumps(asdict(image), default=str))


def _run_build_step(directory: Path, subject: str, step: str, *arguments: Path | str) -> None:
    options = ["--no-config", "--no-remote", "--no-npm", "--allow-read", "--allow-write"]
    options.append(f"--v8-flags={','.join(COMPILER_FLAGS)}")
    command = ["run", *options, SCRIPT_DIRECTORY / "build.mjs", step, *arguments]
    run_deno(f"{subject} for the sandbox", list(map(str, command)), directory, "build")


def _compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
