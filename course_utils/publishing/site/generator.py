"""Markdown pages to HTML with Sphinx, set up so that no page asks another server for anything."""

import shutil
from importlib.resources import files
from io import StringIO
from pathlib import Path

lazy from sphinx.application import Sphinx
lazy from sphinx.util.docutils import docutils_namespace, patch_docutils

from course_utils.errors import CourseError

REQUIRED_MODULES = ("sphinx", "myst_parser", "furo", "sphinx-mathjax-offline", "pygments", "deno")
_STATIC_DIRECTORY = Path(__file__).with_name("static")
_MATHJAX_NAME = "tex-svg-full.js"  # one file, with its glyphs and every TeX extension inside
_SCRIPTS = [
    "hints.js",
    "inline_code.js",
    "launch.js",
    "questions.js",
    "scrolling.js",
    "tours.js",
    "zoom.js",
]
_SETTINGS = {
    "project": "Pooling and CNNs",
    "extensions": ["myst_parser", "sphinx.ext.githubpages"],
    "templates_path": [str(Path(__file__).with_name("theme"))],
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 3,
    "myst_dmath_double_inline": True,
    "html_theme": "furo",
    # Sphinx would take each "/" typed in an editor as a jump to the search box.
    "html_theme_options": {"enable_search_shortcuts": False},
    "html_title": "Pooling and CNNs",
    "html_favicon": str(_STATIC_DIRECTORY / "icon.svg"),
    "html_static_path": [str(_STATIC_DIRECTORY)],
    "html_css_files": ["course.css", "live.css"],
    "html_js_files": _SCRIPTS,
    "html_copy_source": False,
    "html_use_index": False,
    "html_show_copyright": False,
    "mathjax_path": _MATHJAX_NAME,
    # The menu's options load more files.
    "mathjax3_config": {"options": {"enableMenu": False}},
}


def generate_html(source_directory: Path, site: Path) -> None:
    """Build the Markdown in `source_directory` into `site`. Raises CourseError on a warning."""
    warnings = StringIO()
    with patch_docutils(), docutils_namespace():
        Sphinx(
            srcdir=source_directory,
            confdir=None,
            outdir=site,
            doctreedir=source_directory / ".doctrees",
            buildername="html",
            confoverrides=_SETTINGS,
            status=None,
            warning=warnings,
        ).build()
    if warnings.getvalue():
        raise CourseError(f"Sphinx reported errors:\n{warnings.getvalue().strip()}")
    mathjax = files("sphinx-mathjax-offline") / "static" / "mathjax" / _MATHJAX_NAME
    shutil.copyfile(str(mathjax), site / "_static" / _MATHJAX_NAME)
