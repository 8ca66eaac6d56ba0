"""The site before any Python has loaded: served, and opened from disk."""

import html
import re
import shutil
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile, is_zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from course_utils.errors import CourseError
from course_utils.publishing.site.directory import replace_site
from course_utils.publishing.site.prose import link_lessons
from course_utils.publishing.site.server import create_server
from tests.site.driver import (
    CHECKOUT,
    LESSONS,
    PHONE,
    Reader,
    assert_accessible,
    assert_legible,
    find_exercise,
)

PAGE_NAMES = ["index", "search", *(lesson.stem for lesson in LESSONS)]


@pytest.fixture(scope="module")
def shared_reader(browser, site):
    with Reader(browser, f"{site.as_uri()}/", viewport=PHONE["viewport"]) as reader:
        reader.context.new_page()  # keeps the window open, since a new one costs a second
        yield reader


@pytest.fixture
def disk_reader(shared_reader):
    yield shared_reader
    shared_reader.close_later_pages()


@pytest.mark.parametrize("name", PAGE_NAMES)
def test_a_page_reads_from_disk_on_a_phone(disk_reader, site, name):
    page = disk_reader.open_page(name)
    assert_legible(page)
    if name in ("index", "search", "03_max_pooling"):  # test_exercises.py covers every lesson
        assert_accessible(page)
    if name == "03_max_pooling":
        left = page.locator(".mobile-header .theme-toggle").bounding_box()
        right = page.locator(".mobile-header .toc-overlay-icon").bounding_box()
        assert right["x"] - left["x"] - left["width"] >= 16
    assert page.locator(".math:not(:has(mjx-container)), [data-mjx-error]").count() == 0
    overflowing = page.evaluate(
        """() => [...document.querySelectorAll('.math-wrapper, .highlight pre:not(:has(.aligned))')]
            .filter(box => box.scrollWidth > box.clientWidth + 1 && !box.closest('.highlight-text'))
            .map(box => box.textContent)"""
    )
    assert overflowing == []
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")):
        if link.startswith(disk_reader.base_url):
            target = urlsplit(link.removeprefix(disk_reader.base_url))
            content = (site / unquote(target.path)).read_bytes()
            assert not target.fragment or f'id="{unquote(target.fragment)}"'.encode() in content
        else:
            assert link.startswith(("https://", "data:"))


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.number)
def test_a_lesson_has_svg_pictures_and_no_cell_that_needs_a_kernel(site, lesson):
    page = BeautifulSoup((site / f"{lesson.stem}.html").read_bytes(), "html.parser")
    names = [element["data-exercise"] for element in page.select("[data-exercise]")]
    assert sorted(names) == sorted(exercise.name for exercise in lesson.exercises)
    code = "".join(block.get_text() for block in page.select(".cell .highlight"))
    assert not re.search(r"\b(predict|hint|assert_complete)\(", code)
    assert page.select(".result svg text")
    assert [image["alt"] for image in page.select(".result img")] == []
    for fold in page.select("[data-uses] .fold"):
        assert not re.search(r"(?i)\byours?\b", str(fold))


def test_hints_tours_questions_and_the_download_work_from_disk(disk_reader):
    page = disk_reader.open_page("03_max_pooling")
    exercise = find_exercise(page, "max_pool")
    expect(exercise.get_by_text("course site --serve")).to_be_visible()
    for visible_count in range(3):
        assert exercise.locator(".hint:visible").count() == visible_count
        exercise.get_by_role("button", name="hint").click()
    expect(exercise.get_by_text("Hint 3 of 3")).to_be_focused()
    # The two rows of the docstring's matrix each stay on one line.
    heights = exercise.locator(".line").evaluate_all("lines => lines.map(x => x.offsetHeight)")
    rows = exercise.locator(".aligned:visible").all()
    assert [round(row.bounding_box()["height"]) for row in rows][:2] == [
        min(filter(None, heights))
    ] * 2

    tour = page.locator(".stepper").first
    captions = tour.locator("figcaption").all_text_contents()
    for caption in captions:
        assert tour.locator("figcaption:visible").text_content() == caption
        tour.get_by_role("button", name="Next").click()
    tour.get_by_role("button", name="Back").click()
    tour.locator(".current :is(img, svg):visible").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Close").click()
    assert tour.locator("figcaption:visible").text_content() == captions[-1]

    outcome = page.locator(".question + .outcome").first
    assert outcome.get_attribute("open") is None
    page.locator(".question:has(+ .outcome) summary").first.click()
    expect(outcome).to_have_attribute("open", "")

    with page.expect_download() as download:
        page.get_by_role("link", name="download the notebook").click()
    assert download.value.suggested_filename == "03_max_pooling.ipynb"
    expected = nbformat.read(CHECKOUT.get_student_path("03_max_pooling"), as_version=4)
    assert nbformat.read(download.value.path(), as_version=4) == expected


def test_search_leads_to_the_section(disk_reader):
    page = disk_reader.open_page("search")
    page.goto(f"{page.url}?q=tie")
    result = page.locator("#search-results li", has_text="When cells tie")
    assert "When cells tie" in page.locator("#search-results li a").all_inner_texts()[:3]
    expect(result.locator("p")).to_contain_text("tie")
    result.get_by_role("link").click()
    expect(page.get_by_role("heading", name="When cells tie")).to_be_in_viewport()


def test_references_to_lessons_become_links():
    text = "# Lesson 01\n\nLesson 01, lessons 02 and 03, lesson 99, `lesson 01`, [lesson 01](x)."
    assert link_lessons(text, LESSONS) == (
        "# Lesson 01\n\n[Lesson 01](01_images_are_spatial.md), lessons [02](02_convolution.md) "
        "and [03](03_max_pooling.md), lesson 99, `lesson 01`, [lesson 01](x)."
    )


def normalize_text(text):
    return re.sub(r"""\s|`|\\n|["'\\]""", "", text)


def read_site_text(directory):
    """Return the text of the course's files, inside its archives too, without markup."""
    contents = []
    for path in filter(lambda path: path.is_file(), directory.rglob("*")):
        if path.parent.parent.name == "runtime" or path.parent.name == "pictures":
            continue
        if is_zipfile(path):
            with ZipFile(path) as archive:
                contents += [archive.read(name) for name in archive.namelist()]
        else:
            contents.append(re.sub(rb"<[a-z/][^<>]*>", b"", path.read_bytes()))
    return normalize_text(html.unescape(b"".join(contents).decode(errors="replace")))


def test_no_solutions_removes_them_even_after_an_earlier_build(
    site, site_without_solutions, tmp_path
):
    directory = shutil.copytree(site_without_solutions, tmp_path / "site")
    assert list(site.rglob("*.whl"))
    assert not list(directory.rglob("*.whl"))
    assert len(list((directory / "course").iterdir())) == 1
    assert (directory / "CNAME").read_text(encoding="utf-8") == "mine"
    text_before, text_after = read_site_text(site), read_site_text(directory)
    for explanation in (normalize_text(each.why) for x in LESSONS for each in x.exercises):
        assert explanation in text_before
        assert explanation not in text_after
    shutil.rmtree(directory / "course")  # a short solution may equal a check's reference
    text_after = read_site_text(directory)
    for lesson in LESSONS:
        source = CHECKOUT.get_source_path(lesson.stem).read_text(encoding="utf-8")
        for solution in re.findall(r"BEGIN SOLUTION(.*?)### END", source, re.S):
            assert normalize_text(solution) in text_before
            assert normalize_text(solution) not in text_after


def test_a_users_own_page_is_not_overwritten(site, tmp_path):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    with pytest.raises(CourseError, match="would be overwritten"):
        replace_site(site, tmp_path)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_a_port_in_use_is_refused(tmp_path):
    with create_server(tmp_path, 0) as server, pytest.raises(CourseError, match="--port"):
        create_server(tmp_path, server.server_port)
