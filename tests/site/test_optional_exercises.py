"""On the site, an exercise that the assignment drops holds back no other."""

import json
import re
from dataclasses import asdict

import nbformat
import pytest

from course_utils.browser.session import Session
from course_utils.browser.slicing import Cell
from course_utils.exercises import find_lesson
from course_utils.grading.config import read_settings
from course_utils.publishing.editions import read_editions
from course_utils.publishing.site.pages import PageOptions, render_lesson
from tests.site.driver import CHECKOUT

POOL_OUT_STUB = "def pool_out(n, k, s):\n    raise NotImplementedError"
MAX_POOL = """def max_pool(img, kh, kw, stride=None):
    s = stride or kh
    rows, cols = range(pool_out(len(img), kh, s)), range(pool_out(len(img[0]), kw, s))
    return [[img[i * s : i * s + kh, j * s : j * s + kw].max() for j in cols] for i in rows]"""


def create_pooling_session(is_optional):
    cells = [
        Cell(POOL_OUT_STUB, "pool_out", is_optional=is_optional),
        Cell(MAX_POOL, "max_pool"),
        Cell(""),
    ]
    return Session(json.dumps([asdict(cell) for cell in cells]))


@pytest.mark.parametrize(
    "source", [POOL_OUT_STUB, "def pool_out(n, k, s): return 1", "def pool_out(:"]
)
def test_nothing_waits_for_a_dropped_exercise(source):
    session, answers = create_pooling_session(is_optional=True), {"pool_out": source}
    response = session.check_answer(1, answers)
    assert response["status"] == "passed"
    assert "is optional" in response["html"]
    assert session.check_answer(0, answers)["status"] != "passed"
    call = "import numpy\nlen(max_pool(numpy.ones((6, 6)), 2, 2))"
    assert '"printed">3<' in session.run_cell(2, call, answers)["html"]
    assert '"printed">3<' not in session.run_cell(2, "pool_out(6, 2, 2)", answers)["html"]
    assert create_pooling_session(is_optional=False).check_answer(1, answers)["status"] == "failed"


def test_a_dropped_exercise_hides_no_mistake_and_is_used_once_it_passes():
    session = create_pooling_session(is_optional=True)
    wrong_source = MAX_POOL.replace("stride or kh", "stride or 1")
    assert "default-stride-one" in session.check_answer(1, {"max_pool": wrong_source})["html"]
    response = session.check_answer(
        1, {"pool_out": "def pool_out(n, k, s): return (n - k) // s + 1"}
    )
    assert response["status"] == "passed"
    assert "is optional" not in response["html"]


def test_only_what_the_grader_replaces_is_replaced():
    cells = [
        Cell("def conv_out(*args): raise NotImplementedError", "conv_out", is_optional=True),
        Cell("def pool_out(n, k, s): return conv_out(n, k, s, 0)", "pool_out"),
    ]
    response = Session(json.dumps([asdict(cell) for cell in cells])).check_answer(1, {})
    assert response["status"] == "unanswered"


def test_the_page_marks_the_exercises_that_the_settings_drop(tmp_path):
    settings_path = tmp_path / "settings.toml"
    settings_path.write_text("[points]\npool_out = 0\n")
    lesson, settings = find_lesson("03"), read_settings(settings_path)
    editions = read_editions(CHECKOUT, lesson, settings)
    executed = nbformat.read(CHECKOUT.get_solution_path(lesson.stem), as_version=4)
    page = render_lesson(lesson, editions, executed, PageOptions([lesson], "live", False, settings))
    cells = json.loads(re.search(r'id="lesson-data">(.*?)</script>', page)[1])["cells"]
    assert [cell["exercise"] for cell in cells if cell["is_optional"]] == ["pool_out"]
