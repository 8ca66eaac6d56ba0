"""Default options for `pytest --nbval solutions/`, the order of test files, and a browser."""

import os
import shutil
from importlib import import_module
from pathlib import Path

import pytest

CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"]
# Playwright waits for a scroll to end before each click.
CHROMIUM_ARGUMENTS = ["--disable-smooth-scrolling"]
# These start first, so that no xdist worker is left with a long file after the others finish.
SLOW_PATH_PREFIXES = [
    "tests/site/test_exercises.py",
    "solutions/06",
    "tests/lessons/test_lesson_06.py",
    "tests/site/test_worker.py",
    "tests/lessons/test_jupyterlab.py",
    "tests/lessons/test_nbval.py",
    "tests/test_",
    "tests/site/",
    "tests/grading/test_",
    "tests/exercises/",
    "solutions/",
    "tests/checking/",
    "tests/publishing/",
]

collect_ignore = ["tests/fixtures"]  # students' notebooks, which --nbval would collect


def pytest_configure(config):
    option = config.option
    if not (option.nbval or option.nbval_lax):
        return
    if not option.nbval_sanitize_with:
        option.nbval_sanitize_with = str(Path(__file__).parent / "solutions" / "sanitize.cfg")
    if not option.nbval_kernel_name:
        option.nbval_current_env = True
    # On a new machine, the first kernel to draw would report that it builds the font cache.
    import_module("matplotlib.font_manager")


def pytest_collection_modifyitems(items):
    def get_rank(item):
        matches = (i for i, path in enumerate(SLOW_PATH_PREFIXES) if item.nodeid.startswith(path))
        return next(matches, len(SLOW_PATH_PREFIXES))

    if "PYTEST_XDIST_WORKER" in os.environ:
        items.sort(key=get_rank)


@pytest.fixture(scope="session")
def chromium():
    """The path of Chromium. Without one a test is skipped, except in CI, where it fails."""
    path = next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        abort = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        abort("Chromium is not on PATH")
    return path


# Not for the session: while Playwright runs, its event loop blocks any other in this thread.
@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_ARGUMENTS)
