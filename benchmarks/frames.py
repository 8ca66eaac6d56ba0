"""One explorer frame in Chromium, from a control's event until the new picture is painted."""

import shutil
import statistics
from contextlib import redirect_stdout
from io import StringIO
from threading import Thread

import nbformat
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import sync_playwright

from benchmarks.timing import format_speedup_row
from course_utils.publishing.site import build_site
from course_utils.publishing.site.server import create_server
from tests.lab import TIMEOUT_MS, find_cell, open_page, run_all, start_jupyterlab

STEM = "03_max_pooling"
ROUND_COUNT = 21
GOAL = 5
SETUP = """import matplotlib.pyplot as plt, numpy as np
from ipywidgets import HTML, Dropdown, VBox, dlink, interact
from course_utils import data, ops
from course_utils.teaching.explorers import pooling
POOLS = {"max": ops.max_pool, "average": ops.avg_pool}"""
# For each explorer, the same content as a lesson would usually draw it.
PEER_SOURCES = {
    "forward_pass": """img = np.random.default_rng(0).integers(-4, 10, (6, 6))
@interact(pool=POOLS)
def plot_forward_pass(pool):
    out = pool(img, 2, 2)
    figure, axes = plt.subplots(1, 2, figsize=(5, 3.5), width_ratios=(2, 1))
    for ax, title, values in zip(axes, ("image", "pooled"), (img, out)):
        ax.imshow(values, cmap="Blues", alpha=0.3)
        ax.set_title(title)
        ax.axis("off")
    for (row, col), value in np.ndenumerate(img):
        axes[0].text(col, row, value, ha="center", va="center")
    axes[0].add_patch(plt.Rectangle((-0.5, -0.5), 2, 2, fill=False))
    axes[1].text(0, 0, out[0, 0], ha="center", va="center")
    figure.supxlabel(f"out[0, 0] = {out[0, 0]}")
    plt.show()""",
    "shifted_photo": """photo = ops.avg_pool(data.photo(), 2, 2)
@interact(pool=POOLS)
def plot_shifted_photo(pool):
    shifted, unshifted = photo[24:120, 71:167], photo[24:120, 72:168]
    pooled = pool(shifted, 4, 4)
    change = abs(pooled - pool(unshifted, 4, 4))
    figure, axes = plt.subplots(1, 3, figsize=(6.5, 2.8))
    for ax, title, values in zip(axes, ("shifted", "pooled", "change"), (shifted, pooled, change)):
        ax.imshow(values, cmap="gray", vmin=0, vmax=255)
        ax.set_title(title)
        ax.axis("off")
    figure.supxlabel(f"Mean change: {change.mean():.1f}")
    plt.show()""",
}
# The least that any widget can do, which shows how much of a frame is JupyterLab's own.
MINIMAL_WIDGET_SOURCE = """choice, label = Dropdown(options=list(POOLS)), HTML()
markup = '<div class="course-picture" aria-label="{0}">{0}</div>'
dlink((choice, "value"), (label, "value"), markup.format)
VBox([choice, label])"""
TIME_FRAME = """async (cell) => {
    // A live explorer's fallback image is hidden, so the browser never decodes it.
    const findImages = () => [...cell.querySelectorAll("img:not(.course-fallback *), image")];
    const readFrame = () => cell.querySelector(".jp-RenderedImage img")?.src
        ?? [...cell.querySelectorAll(".course-picture")].at(-1)?.ariaLabel;
    const [select, previous] = [cell.querySelector("select"), readFrame()];
    const changed = new Promise((resolve) => {
        const observer = new MutationObserver(() => {
            if (readFrame() && readFrame() !== previous) resolve(observer.disconnect());
        });
        observer.observe(cell, { subtree: true, childList: true, attributes: true });
    });
    const start = performance.now();
    select.selectedIndex = 1 - select.selectedIndex;
    select.dispatchEvent(new Event("change", { bubbles: true }));
    await changed;
    await Promise.all(findImages().map((image) => image.decode()));
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return (performance.now() - start) / 1000;
}"""


def measure_section(scratch_directory):
    site_directory = scratch_directory / "site"
    with redirect_stdout(StringIO()):
        build_site(site_directory)
    with (
        start_jupyterlab(scratch_directory) as lab,
        create_server(site_directory, 0) as server,
        sync_playwright() as playwright,
    ):
        Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        lab_page, site_page = _open_notebook(browser, lab), browser.new_page()
        site_page.set_default_timeout(TIMEOUT_MS)
        site_page.goto(f"http://127.0.0.1:{server.server_port}/{STEM}.html")
        for name in PEER_SOURCES:
            cells = [
                find_cell(lab_page, f"pooling.{name}()"),
                _activate_site_explorer(site_page, name),
                find_cell(lab_page, "VBox([choice, label])"),
                find_cell(lab_page, f"def plot_{name}"),
            ]
            # They take turns, so that noise hits all alike. The first round is a warm-up.
            times = [[_time_frame(cell) for cell in cells] for _ in range(ROUND_COUNT + 1)][1:]
            *ours, minimum, peer_value = map(statistics.median, zip(*times, strict=True))
            for host, seconds in zip(("in JupyterLab", "on the site"), ours, strict=True):
                label = f"a frame of `{name}` {host}"
                yield format_speedup_row(label, seconds, "`interact`", peer_value, GOAL)
            label = "a widget that changes one word, in JupyterLab"
            yield format_speedup_row(label, minimum, "`interact`", peer_value)
        browser.close()
        server.shutdown()


def _open_notebook(browser, lab):
    explorer_sources = [f"pooling.{name}()" for name in PEER_SOURCES]
    sources = [SETUP, *explorer_sources, MINIMAL_WIDGET_SOURCE, *PEER_SOURCES.values()]
    notebook = new_notebook(
        cells=[new_code_cell(source) for source in sources],
        metadata={"kernelspec": {"name": "python3", "display_name": "Python 3"}},
    )
    nbformat.write(notebook, lab.directory / "frames.ipynb")
    page = open_page(browser, lab.url.replace(STEM, "frames"))
    run_all(page)
    page.locator(".jp-RenderedImage img").nth(len(PEER_SOURCES) - 1).wait_for(state="attached")
    return page


def _activate_site_explorer(page, name):
    cell = page.locator("[data-explorer]", has_text=f"{name}()")
    cell.get_by_role("button", name="Use the controls").or_(cell.locator(".explorer")).first.click()
    cell.locator("select").wait_for()
    return cell


def _time_frame(cell):
    cell.locator(".course-picture:visible, .jp-RenderedImage img").scroll_into_view_if_needed()
    cell.page.wait_for_timeout(200)  # for scrolling and the previous frame to settle
    return cell.evaluate(TIME_FRAME)
