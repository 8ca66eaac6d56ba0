import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import click
import numpy as np

SECTIONS = (
    "install",
    "grading",
    "scale",
    "similarity",
    "notebook",
    "frames",
    "site",
    "layers",
    "resnet",
    "commands",
    "authoring",
)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS))
def main(sections):
    """Print a Markdown table for each of SECTIONS (default: all). A wrong result stops the run."""
    print(f"{platform.machine()}, {os.cpu_count()} cores, {platform.system()},", end=" ")
    print(f"Python {platform.python_version()}, NumPy {np.__version__}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    for section in sections or SECTIONS:
        print(f"\n### {section}\n\n| what | ours | beside | ratio | goal |\n|{' --- |' * 5}")
        with tempfile.TemporaryDirectory() as scratch_directory:
            for row in import_module(f"benchmarks.{section}").measure_section(
                Path(scratch_directory)
            ):
                print(f"| {' | '.join(row)} |", flush=True)


sys.exit(main())
