"""Run commands in a copy of the checkout, which they may modify."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Python's arguments, by the name of the session fixture that runs them.
SITE_COMMANDS = {
    "site": ["-m", "course_utils", "site", "--out", "site"],
    "site_without_solutions": ["-m", "course_utils", "site", "--out", "site", "--no-solutions"],
}


def copy_checkout(directory):
    """Copy the checkout into `directory`, without generated output, and return the copy's root."""
    # Another process may be about to rename a *.pyc.* file; pytest's bytecode stores its path.
    bytecode_patterns = "*.pyc.*", "*-pytest-*.pyc"
    ignore_anywhere = shutil.ignore_patterns(
        ".*", "build", "my-course", "graded", *bytecode_patterns
    )

    def list_ignored(parent, names):
        return ignore_anywhere(parent, names) | ({"site"} if Path(parent) == ROOT else set())

    return Path(shutil.copytree(ROOT, directory / "checkout", ignore=list_ignored))


def run_python(arguments, checkout):
    """Run Python with `arguments` on the modules of `checkout`, and assert that it succeeds."""
    process = subprocess.run(
        [sys.executable, *arguments],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout)},
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == 0, f"{arguments}\n{process.stdout}\n{process.stderr}"
