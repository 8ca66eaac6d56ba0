"""Every lesson's exercises, waiting cells and explorers, run by Pyodide in Chromium."""

import inspect

import pytest
from playwright.sync_api import expect

from tests.answers import get_source, list_answers
from tests.site.driver import (
    LESSONS,
    PHONE,
    RUN_SOURCE,
    Reader,
    assert_accessible,
    assert_legible,
    check_answer,
    read_solutions,
    type_answer,
)

LIST_WRAPPED_CODE = """() => [...document.querySelectorAll('article :not(pre) > code')]
    .filter(code => code.textContent.length <= 30)
    .filter(code => new Set([...code.getClientRects()].map(box => box.top)).size > 1)
    .map(code => code.textContent)"""


def is_self_contained(function):
    return inspect.isfunction(function) and not (
        function.__closure__ or inspect.getclosurevars(function).globals.keys() - {"np"}
    )


def find_wrong_answer(lesson):
    names = [exercise.name for exercise in lesson.exercises]
    return next(
        answer
        for answer in list_answers()
        if answer.exercise in names and answer.mistakes and is_self_contained(answer.function)
    )


@pytest.fixture(scope="module")
def shared_reader(browser, site_url):
    """A phone with one idle Pyodide, whose compiled WebAssembly V8 reuses for the tabs it opens."""
    with Reader(browser, site_url, **PHONE) as reader:
        reader.open_page(LESSONS[0].stem).evaluate(RUN_SOURCE, "")
        yield reader


@pytest.fixture
def reader(shared_reader):
    """The shared phone, with no saved answers."""
    shared_reader.context.pages[0].evaluate("localStorage.clear()")
    yield shared_reader
    shared_reader.close_later_pages()


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.number)
def test_a_lesson_can_be_completed_on_a_phone(reader, lesson):
    page = reader.open_page(lesson.stem, opener=reader.context.pages[0])
    answer = find_wrong_answer(lesson)
    source = get_source(answer.function)
    source = source.replace(answer.function.__code__.co_name, answer.exercise, 1)
    feedback = check_answer(page, answer.exercise, source).inner_text()
    assert all(f"Mistake: {mistake}." in feedback for mistake in answer.mistakes), feedback

    for name, solution in read_solutions(lesson).items():
        assert f"{name}: passed." in check_answer(page, name, solution).inner_text()
    exercise_count = len(lesson.exercises)
    expect(page.get_by_text(f"{exercise_count} of {exercise_count} passed")).to_be_visible()
    explanations = page.get_by_text("Why it works").filter(visible=True)
    expect(explanations).to_have_count(exercise_count)

    page.evaluate("document.querySelectorAll('.outcome').forEach(fold => fold.open = true)")
    for cell in page.locator("[data-uses], [data-explorer]").all():
        cell.scroll_into_view_if_needed()
        if cell.get_by_text("make way for a check").count():  # on a slow machine
            cell.get_by_role("button", name="Run").click()
        expect(cell.locator(".result > :is(.message, .stepper)")).to_have_count(0)
        text = cell.locator(".result").inner_text()
        assert not cell.locator(".error").count(), text
        assert "waits for" not in text
    assert page.locator(".explorer").count() == page.locator("[data-explorer]").count()
    assert_legible(page)
    assert page.evaluate(LIST_WRAPPED_CODE) == []
    assert_accessible(page)

    if lesson.number == "00":
        page.reload()
        completed = page.locator("[data-exercise] .complete:visible")
        expect(page.locator('[data-status="passed"] .complete:visible')).to_have_count(
            exercise_count
        )
        expect(explanations).to_have_count(exercise_count)
        type_answer(page, lesson.exercises[0].name, "x = 1")
        expect(completed).to_have_count(exercise_count - 1)
