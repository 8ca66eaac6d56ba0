"""The commands and examples in the README and docs/ work as printed."""

import doctest
import re
import shlex
import shutil
import zipfile

import pytest

from tests.checkouts import ROOT, SITE_COMMANDS, copy_checkout, run_python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOLVED = ROOT / "solutions" / "03_max_pooling.ipynb"
# A command that several pages or tests need runs once, in the fixture of this name.
SHARED_COMMANDS = SITE_COMMANDS | {
    "sample_results": ["-m", "course_utils", "grade", "--sample", "--out", "sample-results"]
}
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def find_code_blocks(page, language):
    matches = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)
    return [text for block_language, text in matches if block_language == language]


def iter_commands(page):
    """The page's `course` and `pytest` lines, as arguments to Python."""
    prefixes = {"course ": ["-m", "course_utils"], "pytest ": ["-m", "pytest"]}
    prefixes["python run.py "] = prefixes["course "]
    for line in "".join(find_code_blocks(page, "") + find_code_blocks(page, "text")).splitlines():
        for prefix, module in prefixes.items():
            arguments = (
                shlex.split(line.removeprefix(prefix), comments=True)
                if line.startswith(prefix)
                else []
            )
            if arguments and arguments[0] != "test" and not arguments[0].startswith("-"):
                yield [*module, *arguments, *(["--copy-only"] if arguments[0] == "start" else [])]


@pytest.fixture
def checkout(tmp_path):
    """A copy of the project, with the files that the pages suppose their reader has."""
    root = copy_checkout(tmp_path)
    (root / "my-course").mkdir()
    for name in (SOLVED.name, f"my-course/{SOLVED.name}", "emailed.ipynb"):
        shutil.copy(SOLVED, root / name)
    with zipfile.ZipFile(root / "submissions.zip", "w") as download:
        download.write(SOLVED, f"studentone_4021_9001_{SOLVED.name}")
    sheet = "Student,ID,Section,Lab 3 (77)\nPoints Possible,,,10\nStudent One,4021,A,\n"
    sheet += "Student Two,4026,A,\n"
    (root / "gradebook.csv").write_text(sheet, encoding="utf-8")
    (root / "problem.txt").write_text("IMG\n1 3\n4 2\nPOOL 2 2\n", encoding="utf-8")
    return root


@pytest.fixture(scope="module")
def sample_results(tmp_path_factory):
    run_python(SHARED_COMMANDS["sample_results"], copy_checkout(tmp_path_factory.mktemp("sample")))


@pytest.mark.parametrize("page", [p for p in PAGES if any(iter_commands(p))], ids=lambda p: p.name)
def test_commands_succeed_in_order(page, checkout, request):
    for text in find_code_blocks(page, "python"):
        heading, _, content = text.partition("\n")
        if re.fullmatch(r"# \S+\.py", heading):
            (checkout / heading[2:]).write_text(content, encoding="utf-8")
    for name, content in re.findall(
        r"(?s)`(\w+\.toml)`:\n\n```toml\n(.*?)```", page.read_text("utf-8")
    ):
        (checkout / name).write_text(content, encoding="utf-8")
    fixture_names = {tuple(arguments): name for name, arguments in SHARED_COMMANDS.items()}
    for arguments in iter_commands(page):
        if fixture_name := fixture_names.get(tuple(arguments)):
            request.getfixturevalue(fixture_name)
        else:
            run_python(arguments, checkout)


def test_the_reference_examples_print_what_they_say(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = doctest.testfile(str(ROOT / "docs" / "reference.md"), False, encoding="utf-8")
    assert results.attempted and not results.failed


@every_page
def test_links_within_the_project_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
