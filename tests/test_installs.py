"""Each way to install the course, into a clean environment outside the checkout."""

import csv
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import Distribution
from pathlib import Path
from unittest.mock import patch

import nbformat
import pytest
import yaml
from packaging.requirements import Requirement

import run
from course_utils.publishing.handout import write_handout
from course_utils.publishing.wheel import build_wheel

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LESSON = "03_max_pooling.ipynb"
SOLUTION = ROOT / "solutions" / LESSON
needs_index = pytest.mark.skipif(
    os.environ.get("CI") != "true", reason="downloads packages; set CI=true to run it"
)


def run_command(*command, status=0, **options):
    process = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert process.returncode == status, process.stdout + process.stderr
    return process.stdout


def create_environment(directory, requirements):
    """Create a venv with `requirements`, and return its scripts directory.

    uv links them from its cache, where pip would unpack every wheel again.
    """
    run_command(sys.executable, "-m", "venv", "--without-pip", "env", cwd=directory)
    with patch.object(run, "PIP", [sys.executable, "-m", "pip"]):
        environment = run.build_uv_environment(run.read_pip_settings())
    install = [sys.executable, "-m", "uv", "pip", "install", "--no-config", "--python", "env"]
    run_command(*install, *requirements, cwd=directory, env=environment)
    return directory / "env" / ("Scripts" if os.name == "nt" else "bin")


def run_pip(scripts, *arguments):
    pip = [sys.executable, "-m", "pip", "--python", scripts.parent]
    return run_command(*pip, *arguments, cwd=scripts.parents[1])


@pytest.fixture(scope="module")
def shared_environment(tmp_path_factory):
    return create_environment(tmp_path_factory.mktemp("install"), PROJECT["dependencies"])


@pytest.fixture
def scripts(shared_environment):
    """The scripts directory of a venv that has the course's dependencies, and not the course."""
    assert not list(shared_environment.parent.rglob("course_utils"))
    yield shared_environment
    run_pip(shared_environment, "uninstall", "--yes", PROJECT["name"])


def read_installed_requirements(scripts):
    (path,) = scripts.parent.rglob("pooling_course-*.dist-info")
    return {Requirement(line) for line in Distribution.at(path).requires if "extra ==" not in line}


def create_git_url(directory):
    """A repository of the files as they are now, committed or not."""
    repository = directory / "repository"
    hidden = shutil.ignore_patterns(".*", "__pycache__")
    for name in ("course_utils", "notebooks", "solutions"):
        shutil.copytree(ROOT / name, repository / name, ignore=hidden)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, repository)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Snapshot"]):
        run_command("git", *author, *command, cwd=repository)
    return f"git+{repository.as_uri()}"


def run_lesson(scripts, directory):
    shutil.copy(SOLUTION, directory / "done.ipynb")
    nbval = ["-m", "pytest", "--nbval-lax", "--nbval-current-env"]
    run_command(scripts / "python", *nbval, "done.ipynb", cwd=directory)
    run_command(scripts / "course", "check", "done.ipynb", cwd=directory)


@needs_index
@pytest.mark.parametrize("build_source", [build_wheel, create_git_url])
def test_everything_works_once_installed(tmp_path, scripts, build_source):
    run_pip(scripts, "install", "--no-compile", build_source(tmp_path))
    assert read_installed_requirements(scripts) == set(map(Requirement, PROJECT["dependencies"]))
    course = scripts / "course"

    run_command(course, "start", "--copy-only", cwd=tmp_path)
    work = tmp_path / "my-course"
    lessons = {path.name for path in (ROOT / "notebooks").glob("*.ipynb")}
    assert {path.name for path in work.iterdir()} == lessons
    packaged = list(scripts.parent.rglob(LESSON))
    assert [path.read_bytes() for path in packaged] == [(work / LESSON).read_bytes()]
    run_command(course, "check", LESSON, cwd=work, status=1)
    run_lesson(scripts, work)

    answer = run_command(course, "pool", input="IMG\n1 4\nPOOL 1 2", cwd=work)
    assert answer == "MAXPOOL\n4\nAVGPOOL\n2.50\n"

    run_command(course, "grade", "done.ipynb", "--out", "../graded", cwd=work)
    with (tmp_path / "graded" / "results.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["points"]) for row in csv.DictReader(file)] == [10, 25, 25, 40]


@needs_index
def test_the_handouts_steps_work_on_a_hub_and_upgrade_nothing(tmp_path):
    scripts = create_environment(tmp_path, ["ipykernel", "rich<15"])
    before = set(run_pip(scripts, "freeze").splitlines())
    write_handout("03", tmp_path / "handout.zip")
    zipfile.ZipFile(tmp_path / "handout.zip").extractall(tmp_path)
    setup_cell = nbformat.read(tmp_path / LESSON, as_version=4).cells[1].source
    assert "START_HERE.txt" in run_command(scripts / "python", "-c", setup_cell, cwd=tmp_path)
    steps = (tmp_path / "START_HERE.txt").read_text(encoding="utf-8")
    for line in re.findall(r"%pip (.*)", steps):
        run_pip(scripts, *line.split(), "--no-compile")
    after = set(run_pip(scripts, "freeze").splitlines())
    assert before < after
    assert not any(line.startswith("jupyterlab=") for line in after)
    assert run_command(scripts / "python", "-c", setup_cell, cwd=tmp_path) == ""
    run_lesson(scripts, tmp_path)


def test_environment_yml_matches_pyproject():
    conda = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    names = ("jupyterlab", "numpy", "matplotlib", "ipywidgets", "nbval")
    requirements = [each for each in PROJECT["dependencies"] if each.startswith(names)]
    assert conda["dependencies"] == [
        f"python{PROJECT['requires-python']}",
        "pip",
        {"pip": [*requirements, "--editable ."]},
    ]


@pytest.mark.parametrize(
    "name",
    [
        ".python-version",
        "run.py",
        "README.md",
        "docs/students.md",
        "course_utils/publishing/templates/handout.txt",
        "course_utils/grading/templates/gradescope/setup.sh",
    ],
)
def test_each_install_route_names_the_required_python(name):
    versions = re.findall(r"(?i)(?:python |>=|\A)(3\.\d+)", (ROOT / name).read_text("utf-8"))
    assert set(versions) == {PROJECT["requires-python"].removeprefix(">=")}
