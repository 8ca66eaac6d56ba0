"""Copy what the live exercises need into the site: scripts, the editor, Python and licences."""

import ast
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from course_utils.webassembly import (
    build_module_archive,
    fetch_editor,
    fetch_runtime,
    precompile_standard_library,
)
from course_utils.webassembly.runtime import PYODIDE_FILES, STANDARD_LIBRARY_NAME

_SCRIPT_DIRECTORY = Path(__file__).with_name("live")
_MANIFEST = """\
const resolve = (path) => new URL(`../../${{path}}`, import.meta.url).href;
export const RUNTIME_URL = resolve("{runtime_path}/");
export const FILES = {files};
for (const file of Object.values(FILES)) file.url = resolve(file.url);
"""


def copy_live_assets(site: Path, *, solutions: bool) -> str:
    """Write the assets under `site`, and return the relative path of the scripts' directory.

    Without `solutions`, the exercises' explanations are left out of the course's modules.
    Raises CourseError if Pyodide, NumPy or the editor is not cached and cannot be fetched.
    """
    runtime, editor = fetch_runtime(), fetch_editor()
    paths = [runtime.directory / name for name in PYODIDE_FILES]
    paths += [runtime.lock_file, runtime.numpy_archive]
    # Some servers know no type for .mjs, and browsers then refuse the module.
    runtime_files = {path.name.replace(".mjs", ".js"): path.read_bytes() for path in paths}
    runtime_files[STANDARD_LIBRARY_NAME] = precompile_standard_library(runtime).read_bytes()
    archive = build_module_archive(["browser"], None if solutions else _remove_explanations)
    downloads = _write_versioned(site, "runtime", runtime_files)
    downloads |= _write_versioned(site, "course", {"course.zip": archive})
    files = {
        name: {"url": path, "size": (site / path).stat().st_size}
        for name, path in downloads.items()
        if not name.endswith(".js")
    }
    runtime_path = downloads["pyodide.js"].rpartition("/")[0]
    scripts = {p.name: p.read_bytes() for p in [*_SCRIPT_DIRECTORY.glob("*.js"), editor.bundle]}
    manifest = _MANIFEST.format(runtime_path=runtime_path, files=json.dumps(files))
    scripts["manifest.js"] = manifest.encode()
    (site / "licenses").mkdir()
    (site / "licenses" / "pyodide-and-numpy.txt").write_bytes(runtime.licenses.read_bytes())
    (site / "licenses" / "codemirror.txt").write_bytes(editor.licenses.read_bytes())
    return _write_versioned(site, "live", scripts)["manifest.js"].rpartition("/")[0]


def _write_versioned(site: Path, parent: str, files: Mapping[str, bytes]) -> dict[str, str]:
    """Write `files` to a directory named by their digest, so that no cache mixes two builds."""
    digest = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()[:12]
    (site / parent / digest).mkdir(parents=True)
    for name, content in files.items():
        (site / parent / digest / name).write_bytes(content)
    return {name: f"{parent}/{digest}/{name}" for name in files}


def _remove_explanations(name: str, content: bytes) -> bytes:
    if not (name.startswith("course_utils/exercises/") and name.endswith(".py")):
        return content
    module = ast.parse(content)
    for node in ast.walk(module):
        if isinstance(node, ast.keyword) and node.arg == "why":
            node.value = ast.Constant("")
    return ast.unparse(module).encode()
