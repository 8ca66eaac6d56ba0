import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from course_utils.cli import main

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
LESSON = "03_max_pooling.ipynb"


def run_start(directory, *options):
    return CliRunner().invoke(main, ["start", str(directory), "--copy-only", *options])


def read_notebooks(directory):
    return {path.name: path.read_bytes() for path in directory.glob("*.ipynb")}


def test_only_missing_lessons_are_copied(tmp_path):
    (tmp_path / LESSON).write_bytes(b"my work")
    assert str(tmp_path) in run_start(tmp_path).output
    assert read_notebooks(tmp_path) == read_notebooks(NOTEBOOKS) | {LESSON: b"my work"}


def test_a_fresh_copy_goes_beside_all_older_ones(tmp_path):
    existing = {LESSON: b"first try", "03_max_pooling_fresh.ipynb": b"second try"}
    for name, content in existing.items():
        (tmp_path / name).write_bytes(content)
    assert "03_max_pooling_fresh2.ipynb" in run_start(tmp_path, "--fresh", "--lesson", "3").output
    clean = {"03_max_pooling_fresh2.ipynb": (NOTEBOOKS / LESSON).read_bytes()}
    assert read_notebooks(tmp_path) == read_notebooks(NOTEBOOKS) | existing | clean


@pytest.mark.skipif(os.name == "nt", reason="needs RLIMIT_FSIZE")
def test_a_full_disk_leaves_no_truncated_lesson(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    code = f"{limit}; from course_utils.cli import main; main()"
    command = [sys.executable, "-B", "-c", code, "start", tmp_path, "--copy-only"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 1
    assert ".ipynb could not be written" in process.stderr
    assert run_start(tmp_path).exit_code == 0
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == read_notebooks(
        NOTEBOOKS
    )


def test_an_unknown_lesson_lists_the_real_ones(tmp_path):
    result = run_start(tmp_path / "new", "--lesson", "77")
    assert result.exit_code == 1
    assert "03_max_pooling" in result.output
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(os.name == "nt", reason="reads the command as a POSIX shell would")
def test_the_command_to_come_back_works_from_anywhere(tmp_path, monkeypatch):
    monkeypatch.delenv("COURSE_LAUNCHER", raising=False)
    monkeypatch.chdir(tmp_path)
    command = run_start("Zoë's work").output.strip().splitlines()[-1]
    (tmp_path / "Zoë's work" / LESSON).unlink()
    subprocess.run([*shlex.split(command), "--copy-only"], cwd="/", check=True)
    assert (tmp_path / "Zoë's work" / LESSON).exists()
