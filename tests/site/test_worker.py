"""The worker's behaviour, on one page of lesson 03 that the tests share."""

import csv
import json
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest
from playwright.sync_api import expect

from course_utils.exercises import find_lesson, iter_exercises
from tests.site.corpus import list_portable_answers
from tests.site.driver import (
    RUN_SOURCE,
    Reader,
    assert_accessible,
    check_answer,
    find_exercise,
    read_solutions,
    type_answer,
    wait_for_feedback,
)

LESSON = find_lesson("03")
PREEMPTION_DELAY_MILLISECONDS = 10_000  # as in live/python.js


@pytest.fixture(scope="module")
def solutions():
    return read_solutions(LESSON)


@pytest.fixture(scope="module")
def shared_reader(browser, site_url):
    with Reader(browser, site_url) as reader:
        reader.context.clock.install()
        reader.open_page(LESSON.stem)
        yield reader


@pytest.fixture
def page(shared_reader):
    """The shared page, with every exercise back at its stub."""
    page = shared_reader.context.pages[0]
    page.evaluate("localStorage.clear(); dispatchEvent(new Event('storage'))")
    return page


def test_an_answer_calls_the_readers_earlier_ones(page, solutions):
    assert (
        "waiting for pool_out" in check_answer(page, "max_pool", solutions["max_pool"]).inner_text()
    )
    type_answer(page, "pool_out", "def pool_out(n, k, s)")
    assert "your pool_out, which has an error" in check_answer(page, "max_pool").inner_text()
    type_answer(page, "pool_out", solutions["pool_out"])
    assert "max_pool: passed." in check_answer(page, "max_pool").inner_text()


def test_a_waiting_cell_follows_the_readers_function(page, solutions):
    cell = page.locator("[data-awaits=max_pool] .result").first
    type_answer(page, "pool_out", solutions["pool_out"])
    source = solutions["max_pool"].replace("    return out", "    print('mine')\n    return out")
    check_answer(page, "max_pool", source)
    cell.scroll_into_view_if_needed()
    expect(cell).to_contain_text("mine")
    expect(cell.locator("svg:visible").first).to_be_visible()
    type_answer(page, "max_pool", "max_pool = None")
    expect(cell).to_contain_text("This runs once your max_pool passes")


def test_feedback_has_its_picture_and_is_accessible(page, solutions):
    source = solutions["max_pool_backward"].replace("+=", "=")
    feedback = check_answer(page, "max_pool_backward", source)
    assert "overwrites-overlap" in feedback.inner_text()
    assert "A change to this line alone" in feedback.inner_text()
    assert feedback.locator("svg text").count()
    assert_accessible(page, "[data-exercise=max_pool_backward]")


def test_an_explorer_follows_its_controls(page):
    cell = page.locator("[data-explorer]").first
    cell.get_by_role("button", name="Use the controls").or_(cell.locator(".explorer")).first.click()
    explorer = cell.locator(".explorer")
    explorer.get_by_role("button", name="Next").click()
    expect(explorer).to_contain_text("max(2, 1, 5, 0) = 5")
    explorer.get_by_role("slider", name="window size").fill("4")
    expect(explorer.get_by_role("slider", name="which window")).to_have_attribute("max", "4")
    explorer.get_by_role("combobox").select_option("average")
    expect(explorer).to_contain_text("/ 16")

    cell = page.locator("[data-explorer][data-uses]").first
    cell.scroll_into_view_if_needed()
    cell.get_by_role("spinbutton", name="upstream gradient, row 0, column 0").fill("-47")
    expect(cell.locator(".explorer-picture")).to_contain_text("47")


def test_a_cell_can_be_edited_and_its_output_stays_text(page):
    cell = page.locator(".cell", has_text="np.corrcoef").first
    cell = page.locator(f".cell[data-cell='{cell.get_attribute('data-cell')}']")
    cell.get_by_role("button", name="Edit").click()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text("print('<b>', img[1, 2])\nprint('x' * 10**6)")
    page.keyboard.press("Shift+Enter")
    expect(cell.locator(".result")).to_contain_text("<b> 5.0")
    expect(cell.locator(".result")).to_contain_text("The rest of the output is left out")


def test_a_hang_restarts_the_worker_and_keeps_the_code(page, shared_reader, solutions):
    check_answer(page, "pool_out")  # so that Python is loaded, and the next request is running
    exercise = find_exercise(page, "pool_out")
    type_answer(page, "pool_out", "import time\ndef pool_out(n, k, s): time.sleep(10**6)")
    exercise.get_by_role("button", name="Check").click()
    while not exercise.get_by_role("status").inner_text():
        page.clock.fast_forward(5000)
    expect(exercise.get_by_role("status")).to_contain_text("did not finish")
    expect(exercise.get_by_role("textbox")).to_contain_text("time.sleep(10**6)")
    assert "passed" in check_answer(page, "pool_out", solutions["pool_out"]).inner_text()
    assert sum(url.endswith(".wasm") for url in shared_reader.urls) == 1


def test_a_check_preempts_a_cell_that_hangs(page, solutions):
    hang = (
        "    if img.shape == (256, 256):\n        __import__('time').sleep(10**6)\n    return out"
    )
    type_answer(page, "pool_out", solutions["pool_out"])
    check_answer(page, "max_pool", solutions["max_pool"].replace("    return out", hang))
    cell = page.locator("[data-awaits=max_pool]").first
    cell.scroll_into_view_if_needed()
    expect(cell.get_by_role("button", name="Stop")).to_be_visible()
    find_exercise(page, "pool_out").get_by_role("button", name="Check").click()
    page.clock.fast_forward(PREEMPTION_DELAY_MILLISECONDS)
    assert "passed" in wait_for_feedback(page, "pool_out").inner_text()
    expect(page.get_by_text("stopped to make way for a check").first).to_be_attached()


def test_a_downloaded_notebook_is_graded_and_loads_back(page, solutions, tmp_path):
    type_answer(page, "pool_out", solutions["pool_out"])
    type_answer(page, "max_pool", solutions["max_pool"])
    type_answer(page, "avg_pool", solutions["avg_pool"].replace("(kh * kw)", "4"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my notebook").click()
    path = tmp_path / download.value.suggested_filename
    download.value.save_as(path)
    command = [sys.executable, "-m", "course_utils", "grade", path, "--out", tmp_path / "graded"]
    subprocess.run(command, check=True, capture_output=True)
    with (tmp_path / "graded" / "results.csv").open(encoding="utf-8-sig") as file:
        statuses = [row["status"] for row in csv.DictReader(file)]
    assert statuses == ["passed", "passed", "failed", "unanswered"]

    type_answer(page, "max_pool", "replaced = True")
    type_answer(page, "max_pool_backward", "kept = True")
    page.once("dialog", lambda dialog: dialog.accept())
    page.locator("input[type=file]").set_input_files(path)
    expect(page.get_by_text("Loaded pool_out, max_pool, avg_pool.")).to_be_visible()
    assert "max_pool: passed." in check_answer(page, "max_pool").inner_text()
    find_exercise(page, "max_pool_backward").scroll_into_view_if_needed()
    expect(find_exercise(page, "max_pool_backward")).to_contain_text("kept = True")


def test_the_standard_library_is_bytecode_only_where_the_start_needs_it(page):
    source = "import ast, fractions\nprint(ast.__file__[-7:], fractions.__file__[-12:])"
    assert "ast.pyc fractions.py" in page.evaluate(RUN_SOURCE, source)


def test_the_corpus_gets_its_native_verdicts(page):
    """tests/exercises holds each answer's native verdict to these same labels."""
    root = Path(__file__).parents[2]
    paths = [*root.glob("tests/answers/*.py"), root / "tests/site/corpus.py"]
    files = {path.relative_to(root).as_posix(): path.read_text("utf-8") for path in paths}
    files["scipy.py"] = "signal = ndimage = None"
    setup = (
        f"import importlib, pathlib, sys\nfor name, text in {files!r}.items():\n"
        "    path = pathlib.Path('/corpus', name)\n"
        "    path.parent.mkdir(parents=True, exist_ok=True)\n"
        "    path.write_text(text)\n"
        "sys.path.append('/corpus')\nimport tests.site.corpus"
    )
    assert page.evaluate(RUN_SOURCE, setup) == ""
    actual = []
    for exercise in iter_exercises():
        source = f"import tests.site.corpus\ntests.site.corpus.print_verdicts({exercise.name!r})"
        output = page.evaluate(RUN_SOURCE, source)
        assert output.startswith('<pre class="printed">['), output
        actual += json.loads(unescape(output.partition(">")[2].removesuffix("</pre>")))
    expected = [
        [
            str(answer),
            "passed" if answer.mistakes is None else "failed",
            sorted(answer.mistakes or ()),
        ]
        for answer in list_portable_answers()
    ]
    assert sorted(actual) == sorted(expected)
