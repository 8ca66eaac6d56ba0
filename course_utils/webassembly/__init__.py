"""What Python in WebAssembly needs: Pyodide, NumPy, the course's modules, and a code editor.

Third-party files are fetched once, by Deno and pip with the user's registry settings, into a cache.
"""

from course_utils.webassembly.archive import build_module_archive
from course_utils.webassembly.bytecode import precompile_standard_library
from course_utils.webassembly.cache import CACHE_VARIABLE, get_cache_directory
from course_utils.webassembly.editor import Editor, fetch_editor
from course_utils.webassembly.registries import find_deno
from course_utils.webassembly.runtime import Runtime, fetch_runtime

__all__ = [
    "CACHE_VARIABLE",
    "Editor",
    "Runtime",
    "build_module_archive",
    "fetch_editor",
    "fetch_runtime",
    "find_deno",
    "get_cache_directory",
    "precompile_standard_library",
]
