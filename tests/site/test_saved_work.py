"""Answers across reloads, builds and tabs. None of these tests starts Python."""

import json
import shutil
from threading import Thread

import pytest
from playwright.sync_api import expect

from course_utils.publishing.site.server import create_server
from tests.site.driver import Reader, check_answer, find_exercise, type_answer

STEM = "03_max_pooling"


@pytest.fixture
def reader(browser, site_url):
    with Reader(browser, site_url) as reader:
        # Typing preloads Python. Its download stays pending, so that no test waits for its start.
        reader.context.route("**/*.wasm", lambda route: None)
        yield reader


def download_sources(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my notebook").click()
    return ["".join(c["source"]) for c in json.loads(download.value.path().read_bytes())["cells"]]


def test_a_lesson_opens_without_fetching_python(reader):
    page = reader.open_page(STEM)
    page.keyboard.press("End")
    page.wait_for_load_state("networkidle")
    assert [url for url in reader.urls if "/runtime/" in url or url.endswith(".zip")] == []


def test_two_tabs_keep_each_others_answers_across_a_reload(reader):
    first, second = reader.open_page(STEM), reader.open_page(STEM)
    type_answer(first, "pool_out", "first = '</script>é'")
    type_answer(second, "max_pool", "second = 2")
    textbox = find_exercise(second, "pool_out").get_by_role("textbox")
    expect(textbox).to_have_text("first = '</script>é'")
    textbox.press("End")
    textbox.press_sequentially(" # a/b")
    expect(find_exercise(first, "pool_out").get_by_role("textbox")).to_contain_text("# a/b")
    second.close()
    first.reload()
    assert {"first = '</script>é' # a/b", "second = 2"} <= set(download_sources(first))


def test_answers_stored_by_this_release_survive_a_new_build(browser, site, tmp_path):
    directory = shutil.copytree(site, tmp_path / "site", ignore=shutil.ignore_patterns("runtime"))
    # Another build has other stubs, other cell ids and another path.
    path = directory / f"{STEM}.html"
    path.write_bytes(path.read_bytes().replace(b"Your code here", b"Write it here"))
    with create_server(tmp_path, 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        with Reader(browser, f"http://127.0.0.1:{server.server_port}/site/") as reader:
            page = reader.open_page("index")
            page.evaluate(
                """localStorage['pooling-course:answer:pool_out'] = '"kept = 1"';
                localStorage['pooling-course:passed:pool_out'] = 'kept = 1'"""
            )
            page.reload()
            expect(page.locator("article li", has_text="03 ·")).to_contain_text("1 of 4 passed")
            page = reader.open_page(STEM)
            expect(find_exercise(page, "pool_out").get_by_role("textbox")).to_have_text("kept = 1")
            assert "Write it here" in "".join(download_sources(page))
            # This copy has no runtime, as if the network had failed.
            expect(check_answer(page, "pool_out")).to_contain_text("Python could not be loaded")
            reader.errors.clear()
        server.shutdown()


def test_reset_can_be_undone(reader):
    page = reader.open_page("00_start_here")
    exercise = find_exercise(page, "window")
    type_answer(page, "window", "mine = 1")
    exercise.get_by_role("button", name="Reset").click()
    expect(exercise.get_by_role("textbox")).to_contain_text("raise NotImplementedError")
    exercise.get_by_role("button", name="Undo reset").click()
    expect(exercise.get_by_role("textbox")).to_have_text("mine = 1")


def test_a_browser_that_stores_nothing_says_so(reader):
    reader.context.add_init_script("Storage.prototype.setItem = () => { throw new Error('full') }")
    page = reader.open_page("00_start_here")
    type_answer(page, "window", "mine = 1")
    expect(page.get_by_text("not saving your work")).to_be_visible()
    assert "mine = 1" in download_sources(page)


def test_tab_passes_through_an_editor_until_the_reader_types(reader):
    page = reader.open_page("00_start_here")
    exercise = find_exercise(page, "window")
    textbox, button = exercise.get_by_role("textbox"), exercise.get_by_role("button", name="Check")
    button.focus()
    page.keyboard.press("Shift+Tab")
    expect(textbox).to_be_focused()
    page.keyboard.press("Tab")
    expect(button).to_be_focused()
    for key in ["Shift+Tab", "ControlOrMeta+A", "x", "Tab", "Escape", "Tab"]:
        page.keyboard.press(key)
    expect(button).to_be_focused()
    assert "    x" in download_sources(page)


def test_a_file_that_is_no_notebook_is_refused(reader):
    page = reader.open_page("00_start_here")
    file = {"name": "a.ipynb", "mimeType": "text/plain", "buffer": b"<html>"}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("a.ipynb is not a notebook")).to_be_visible()
