"""Drive the site as a reader does, through roles and names."""

import re
from pathlib import Path

import nbformat
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from course_utils.publishing.cells import find_bound_names
from course_utils.publishing.checkout import Checkout

CHECKOUT = Checkout(Path(__file__).parents[2])
LESSONS = CHECKOUT.list_lessons()
PHONE = {"viewport": {"width": 375, "height": 800}, "color_scheme": "dark"}
TIMEOUT_MILLISECONDS = 180_000
MIN_FONT_PIXELS = 11
OPEN_FOLDS = """async () => {
    document.querySelectorAll('details').forEach(fold => (fold.open = true, fold.hidden = false));
    await Promise.all([...document.images].map(img => (img.loading = 'eager', img.decode())));
    await window.MathJax?.startup.promise;
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
LIST_FONT_SIZES = """() => [...document.querySelectorAll('article svg text')]
    .filter(text => text.checkVisibility())
    .map(text => {
        const {a, b} = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    })"""
RUN_SOURCE = """async (source) => {
    const path = document.querySelector('[data-module]').dataset.module;
    const { python } = await import(new URL(path, location.href));
    return (await python.request('run_cell', { index: 0, source, answers: {} })).html;
}"""

expect.set_options(timeout=TIMEOUT_MILLISECONDS)


class Reader:
    """A browser profile. Leaving it fails on a console error or a request outside the site."""

    def __init__(self, browser, base_url, **options):
        self.base_url, self.urls, self.errors = base_url, [], []
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(TIMEOUT_MILLISECONDS)
        self.context.on("request", lambda request: self.urls.append(request.url))
        self.context.on("weberror", lambda error: self.errors.append(error.error))
        self.context.on("console", self._record_message)

    def _record_message(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def open_page(self, name, opener=None):
        """Open the page `name` in a new tab, which shares the process of the page `opener`."""
        url = f"{self.base_url}{name}.html"
        if opener:
            with opener.expect_popup() as popup:
                opener.evaluate("url => void open(url)", url)
            page = popup.value
            page.wait_for_url(url)
        else:
            page = self.context.new_page()
            page.goto(url)
        if name[0].isdigit() and self.base_url.startswith("http"):
            page.get_by_role("button", name="Download my notebook").wait_for()
        return page

    def close_later_pages(self):
        """Close every tab but the first, and assert that none had an error."""
        for page in self.context.pages[1:]:
            page.close()
        self.assert_no_errors()

    def __enter__(self):
        return self

    def __exit__(self, exception_type, *_):
        self.context.close()
        if exception_type is None:
            self.assert_no_errors()

    def assert_no_errors(self):
        """Assert that there was no console error and no external request since the last call."""
        urls, errors, self.urls, self.errors = self.urls, self.errors, [], []
        allowed_prefixes = (self.base_url, "data:", "blob:")
        assert [url for url in urls if not url.startswith(allowed_prefixes)] == []
        assert not errors, errors


def read_solutions(lesson):
    """Return the source of each exercise's cell in the solution edition."""
    cells = nbformat.read(CHECKOUT.get_solution_path(lesson.stem), as_version=4).cells
    names = {exercise.name for exercise in lesson.exercises}
    return {name: cell.source for cell in cells for name in find_bound_names(cell) & names}


def find_exercise(page, name):
    return page.locator(f'[data-exercise="{name}"]')


def type_answer(page, name, source):
    textbox = find_exercise(page, name).get_by_role("textbox")
    textbox.focus()
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(source)


def check_answer(page, name, source=None):
    """Press Check, after typing `source` if given, and return the feedback's locator."""
    if source is not None:
        type_answer(page, name, source)
    find_exercise(page, name).get_by_role("button", name="Check").click()
    return wait_for_feedback(page, name)


def wait_for_feedback(page, name):
    """Return the locator of the exercise's feedback, once it has text."""
    status = find_exercise(page, name).get_by_role("status")
    # `expect` would take an ARIA snapshot of the whole page at each poll, which costs 0.3 s.
    status.filter(has_text=re.compile(r"\S")).wait_for(state="attached")
    return status


def assert_legible(page):
    """Open every fold, and assert that nothing overflows the page and no lettering is tiny."""
    page.evaluate(OPEN_FOLDS)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    font_size = min(page.evaluate(LIST_FONT_SIZES), default=MIN_FONT_PIXELS)
    assert round(font_size, 1) >= MIN_FONT_PIXELS, font_size


def assert_accessible(page, selector="html"):
    """Assert that axe finds nothing serious within `selector`."""
    # Preloading would fetch the style sheets, which a page opened from a file may not do.
    options = {"preload": False, "resultTypes": ["violations"]}
    violations = Axe().run(page, selector, options=options).response["violations"]
    serious_violations = [
        (violation["id"], violation["nodes"][0]["html"], violation["nodes"][0]["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
    ]
    assert not serious_violations, serious_violations
