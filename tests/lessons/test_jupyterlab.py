"""A student's first and second day, in real JupyterLab. The tests share one server."""

import os
import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from course_utils.checking.runner import Timeouts
from tests.lab import (
    TIMEOUT_MS,
    choose_menu_item,
    find_cell,
    open_page,
    run_all,
    run_cell,
    start_jupyterlab,
    wait_for_idle_kernel,
)

pytestmark = pytest.mark.skipif(os.name == "nt", reason="stops the server with SIGINT")

ANSWER = """def max_pool(img, kh, kw, stride=None):
    s = stride or kh
    tops = range(0, img.shape[0] - kh + 1, s)
    lefts = range(0, img.shape[1] - kw + 1, s)
    return [[img[r:r + kh, c:c + kw].max({}) for c in lefts] for r in tops]"""
SETUP = """import time
from pathlib import Path
from course_utils import check, draw
from course_utils.teaching import LivePicture
from course_utils.teaching.explorers import pooling
def pool_out(n, k, s):
    raise NotImplementedError"""
BACKWARD_ANSWER = """def max_pool_backward(img, grad, kh, kw, stride=None):
    {}
    return img * 0"""
SLEEP = 'Path("sleeping").touch(); time.sleep(1000)'
LIVE_PICTURE = """with LivePicture("Count") as live:
    for count in 1, 2: live.show(draw.grid([[count]], "count"))"""
REVIVAL_NOTE = "To bring back the controls"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The server. Its teardown asserts that Ctrl-C shuts it down cleanly."""
    expect.set_options(timeout=TIMEOUT_MS)
    directory = tmp_path_factory.mktemp("lab")
    with start_jupyterlab(directory) as server:
        yield server
    assert server.returncode == 0
    assert "start.py" not in server.output, server.output  # no traceback through our code
    assert "To come back" in server.output
    assert not list((directory / "RUNTIME").glob("kernel-*"))
    assert "without encryption" not in server.output


@pytest.fixture(scope="module")
def page(lab, browser):
    """The printed URL, which must open lesson 03 with no dialog or notification."""
    page = open_page(browser, lab.url, viewport={"width": 1024, "height": 2000})
    page.get_by_role("heading", name="03 · Max pooling").first.wait_for()
    assert page.locator(".jp-Dialog, .Toastify__toast").count() == 0
    yield page
    page.close()


@pytest.fixture
def run_notebook(lab, page, request):
    """Returns a function that opens a notebook of SETUP and the given cells, and runs them all."""

    def run(*sources):
        path = lab.directory / f"{re.sub(r'\W', '_', request.node.name)}.ipynb"
        cells = [new_code_cell(source) for source in (SETUP, *sources)]
        kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), path)
        choose_menu_item(page, "File", "filebrowser:open-path")
        page.locator(".jp-Dialog input").fill(path.name)
        page.keyboard.press("Enter")
        # The status bar shows the previous notebook's kernel until it shows this one's name.
        expect(page.locator("#jp-main-statusbar")).to_contain_text(path.name)
        wait_for_idle_kernel(page)
        run_all(page)
        return path

    return run


def find_frame(cell):
    return cell.locator(".course-picture:visible")


def expect_frame(cell, text):
    find_frame(cell).wait_for()  # on a missing element, each poll of `expect` snapshots the page
    expect(find_frame(cell)).to_have_attribute("aria-label", re.compile(re.escape(text)))


def press_slider_key(cell, label, key):
    cell.locator(".widget-slider", has_text=label).get_by_role("slider").press(key)


def wait_until(page, condition):
    for _ in range(TIMEOUT_MS // 100):
        if condition():
            return
        page.wait_for_timeout(100)
    pytest.fail(f"condition not met in {TIMEOUT_MS} ms")


def interrupt_sleep(lab, page):
    marker = Path(lab.directory, "sleeping")
    wait_until(page, marker.exists)
    marker.unlink()
    choose_menu_item(page, "Kernel", "kernelmenu:interrupt")


def test_a_request_without_the_token_is_refused(lab):
    with pytest.raises(HTTPError, match="403"):
        build_opener(ProxyHandler({})).open(f"{lab.origin}/api/contents")


def test_a_mistake_in_lesson_03_is_named_and_fixed(page):
    page.get_by_role("tab", name="03_max_pooling").click()
    run_all(page)
    expect(find_cell(page, 'assert_complete("03")')).to_contain_text("max_pool: not answered")

    run_cell(page, "def max_pool(", ANSWER.format("initial=0"))
    feedback = run_cell(page, 'check("max_pool",').locator(".jp-OutputArea")
    expect(feedback).to_contain_text("max-starts-at-zero")
    run_cell(page, "def max_pool(", ANSWER.format(""))
    run_cell(page, 'check("max_pool",')
    expect(feedback).to_contain_text("max_pool: passed")
    expect(run_cell(page, "draw.before_after(").locator("img")).to_be_visible()

    question = find_cell(page, 'predict("03-odd-row")')
    expect(question.get_by_text("there is no row 5")).to_be_hidden()
    question.locator("summary", has_text="3×3").click()
    expect(question.get_by_text("there is no row 5")).to_be_visible()


def test_pictures_survive_a_restart_and_reopening(page, run_notebook):
    path = run_notebook("pooling.backward_pass()", LIVE_PICTURE)
    explorer, live = find_cell(page, "backward_pass()"), find_cell(page, "with LivePicture")

    def expect_live_pictures():
        expect_frame(explorer, "The backward pass")
        expect_frame(live, "rows 2")
        expect(explorer.get_by_text(REVIVAL_NOTE)).to_be_hidden()
        expect(live.locator("img")).to_be_hidden()

    def expect_fallbacks():
        expect(explorer.get_by_text(REVIVAL_NOTE)).to_be_visible()
        expect(explorer.get_by_alt_text("The backward pass")).to_be_visible()
        expect(live.get_by_alt_text("rows 2")).to_be_visible()
        for cell in explorer, live:
            expect(cell.locator(".jupyter-widgets:visible")).to_have_count(0)

    expect_live_pictures()
    choose_menu_item(page, "File", "docmanager:save")
    wait_until(page, lambda: "rows 2" in path.read_text(encoding="utf-8"))
    choose_menu_item(page, "Kernel", "kernelmenu:restart")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect_fallbacks()

    wait_for_idle_kernel(page)
    page.reload()
    widget_status = explorer.get_by_text(re.compile(r"Loading widget|model not found"))
    expect(widget_status).to_be_attached()
    expect(widget_status).to_be_hidden()
    expect_fallbacks()
    wait_for_idle_kernel(page)
    run_all(page)
    expect_live_pictures()


def test_controls_keep_their_keys_and_have_names(page, run_notebook):
    run_notebook("pooling.forward_pass()", "'below'")
    explorer = find_cell(page, "forward_pass()")
    expect(find_cell(page, "'below'").locator(".jp-OutputArea")).to_contain_text("below")
    explorer.get_by_role("combobox").press("ArrowDown")
    expect_frame(explorer, "Average pooling")
    page.keyboard.press("m")
    expect_frame(explorer, "Max pooling")
    press_slider_key(explorer, "stride", "ArrowUp")
    expect_frame(explorer, "stride 3")
    expect(explorer.get_by_role("slider", name="stride")).to_be_focused()

    expect(explorer.locator(".jp-OutputArea").get_by_role("button")).to_have_text(
        ["Reset", "Back", "Next", "Play"]
    )
    explorer.get_by_role("button", name="Next").press("Enter")
    expect_frame(explorer, "out[0, 1]")
    explorer.get_by_role("button", name="Play").press("Space")
    expect_frame(explorer, "out[1, 1]")
    expect(explorer.get_by_role("button", name="Play")).to_be_visible()


def test_the_backward_explorer_waits_keeps_edits_and_stays_still(page, run_notebook):
    run_notebook(
        BACKWARD_ANSWER.format("pool_out(4, kh, stride)"),
        "pooling.backward_pass(max_pool_backward)",
    )
    explorer = find_cell(page, "pooling.backward_pass(")
    expect_frame(explorer, "waiting for pool_out")
    press_slider_key(explorer, "stride", "ArrowLeft")
    expect_frame(explorer, "stride 1")
    explorer.get_by_label("image, row 0, column 0").fill("8")
    expect_frame(explorer, "rows 8 3 2 1")

    run_cell(page, "def max_pool_backward", BACKWARD_ANSWER.format("pass"))
    run_cell(page, "pooling.backward_pass(")
    expect_frame(explorer, "Yours")
    expect_frame(explorer, "stride 1. Image: 4×4, rows 8 3 2 1")

    def measure_layout():
        cell, frame = explorer.bounding_box(), find_frame(explorer).bounding_box()
        return cell["y"], cell["height"], frame["y"]

    layout = measure_layout()
    explorer.get_by_role("button", name="Reset").click()
    expect_frame(explorer, "stride 2. Image: 4×4, rows 1 3 2 1")
    assert measure_layout() == layout
    press_slider_key(explorer, "window size", "ArrowRight")
    expect_frame(explorer, "3×3 window")
    assert measure_layout() == layout
    cell_width = find_frame(explorer).locator("rect").first.bounding_box()["width"]
    assert cell_width >= 35
    frame, cell = find_frame(explorer).bounding_box(), explorer.bounding_box()
    assert frame["x"] + frame["width"] <= cell["x"] + cell["width"]


@pytest.mark.parametrize(
    "call",
    ['check("max_pool_backward", max_pool_backward)', "pooling.backward_pass(max_pool_backward)"],
    ids=["check", "explorer"],
)
def test_one_interrupt_stops_run_all_and_names_the_line(lab, page, run_notebook, call):
    run_notebook(BACKWARD_ANSWER.format(SLEEP), call, 'Path("continued").touch()')
    interrupt_sleep(lab, page)
    output = find_cell(page, call).locator(".jp-OutputArea")
    expect(output).to_contain_text(f"line 2, in max_pool_backward:  {SLEEP}")
    run_cell(page, "import time", "6 * 7")  # the kernel runs this after any queued cell
    expect(find_cell(page, "6 * 7").locator(".jp-OutputArea")).to_contain_text("42")
    assert not (lab.directory / "continued").exists()


def test_one_interrupt_stops_a_frame(lab, page, run_notebook):
    run_notebook(
        BACKWARD_ANSWER.format(f"if img[0, 0] == 5: {SLEEP}"),
        "pooling.backward_pass(max_pool_backward)",
    )
    explorer = find_cell(page, "pooling.backward_pass(")
    explorer.get_by_label("image, row 0, column 0").fill("5")
    interrupt_sleep(lab, page)
    expect_frame(explorer, "line 2, in max_pool_backward")
    explorer.get_by_role("button", name="Reset").click()
    expect_frame(explorer, "rows 1 3 2 1")


def test_a_memory_error_gets_advice(page, run_notebook):
    run_notebook(
        BACKWARD_ANSWER.format("bytearray(2**60)"), 'check("max_pool_backward", max_pool_backward)'
    )
    output = find_cell(page, 'check("').locator(".jp-OutputArea")
    expect(output).to_contain_text("MemoryError")
    expect(output).to_contain_text(re.compile(r"\bmemory\b"))


def test_a_pause_in_the_debugger_is_not_a_timeout(page, run_notebook):
    answer = """def pool_out(n, k, s):
    if not Path("resumed").exists():
        Path("resumed").touch()
    return (n - k) // s + 1"""
    run_notebook(answer, "'ready'")
    expect(find_cell(page, "'ready'").locator(".jp-OutputArea")).to_contain_text("ready")
    page.locator(".jp-DebuggerBugButton:visible").click()
    cell = find_cell(page, "return (n - k)")
    gutter = cell.locator(".cm-gutter.cm-breakpoint-gutter")
    line = cell.locator(".cm-line").nth(2)
    gutter.wait_for()
    gutter.click(position={"x": 4, "y": line.bounding_box()["y"] - gutter.bounding_box()["y"] + 8})
    expect(page.locator(".jp-DebuggerBreakpoint")).to_have_count(1)

    run_cell(page, "'ready'", 'check("pool_out", pool_out)')
    expect(cell.locator(".jp-DebuggerEditor-highlight")).to_be_attached()
    page.wait_for_timeout(1000 * Timeouts().wall + 500)
    page.keyboard.press("F9")
    expect(find_cell(page, 'check("pool_out"')).to_contain_text("pool_out: passed")
