"""Real JupyterLab, started by `course start` and worked through the keyboard and mouse."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

TIMEOUT_MS = 120_000


@contextmanager
def start_jupyterlab(directory, *options):
    """Yields the server's `url`, `origin` and `directory`; after Ctrl-C, `output`, `returncode`."""
    jupyter_directories = {
        f"JUPYTER_{kind}_DIR": str(directory / kind) for kind in ("CONFIG", "DATA", "RUNTIME")
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "course_utils", "start", str(directory / "my work"), *options],
        env=os.environ | jupyter_directories | {"BROWSER": "true"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    lab = SimpleNamespace(directory=directory / "my work")
    try:
        address = re.compile(r"(http://localhost:\d+)/lab/tree/\S+token=\w+")
        lab.url, lab.origin = next(filter(None, map(address.search, server.stdout))).group(0, 1)
        yield lab
    finally:
        server.send_signal(signal.SIGINT)
        try:
            lab.output, _ = server.communicate(timeout=60)
        finally:
            server.terminate()  # a shell's background job ignores SIGINT
        lab.returncode = server.returncode


def open_page(browser, url, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(TIMEOUT_MS)
    page.goto(url)
    wait_for_idle_kernel(page)
    return page


def wait_for_idle_kernel(page):
    page.locator("#jp-main-statusbar").get_by_text("| Idle").wait_for()


def find_cell(page, text):
    """The code cell whose source holds `text`, scrolled into view."""
    source = page.locator(".jp-InputArea", has_text=text)
    code_cell = page.locator(".jp-Notebook:visible .jp-CodeCell", has=source).first
    code_cell.scroll_into_view_if_needed()
    return code_cell


def run_cell(page, text, new_source=None):
    """Run a cell with Ctrl+Enter, after typing over its source."""
    code_cell = find_cell(page, text)
    code_cell.locator(".cm-content").click()
    if new_source is not None:
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(new_source)
    page.keyboard.press("Control+Enter")
    return code_cell


def choose_menu_item(page, menu, command):
    page.locator("#jp-MainMenu").get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f'.lm-Menu [data-command="{command}"]').click()


def run_all(page):
    choose_menu_item(page, "Run", "runmenu:run-all")
