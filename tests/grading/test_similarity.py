import inspect
import re

import pytest

from course_utils import ops
from course_utils.exercises import find_exercise, find_lesson
from course_utils.grading.export.pages import render_template
from course_utils.grading.similarity.matching import (
    MAX_MATCHES_PER_STUDENT,
    Author,
    SimilarityIndex,
)
from course_utils.grading.similarity.output import build_similarity_rows, build_similarity_section
from course_utils.grading.similarity.references import OPS, SOLUTION, list_published_sources

MAX_POOL = find_exercise("max_pool")
CONVENTIONAL = """\
def max_pool(img, kh, kw, stride=None):
    s = stride or kh
    out = np.zeros((pool_out(img.shape[0], kh, s), pool_out(img.shape[1], kw, s)))
    for i, j in np.ndindex(out.shape):
        out[i, j] = img[i * s : i * s + kh, j * s : j * s + kw].max()
    return out
"""
UNUSUAL = """\
def max_pool(img, kh, kw, stride=None):
    hop = kh if not stride else int(stride)
    lines, top = [], 0
    while top <= len(img) - kh:
        line, left = [], 0
        while not left + kw > len(img[0]):
            ranked = sorted(img[top:][:kh, left:][:, :kw].flat)
            line += ranked[-1:]
            left = hop + left
        lines.insert(len(lines), line)
        top -= -hop
    return np.asarray(lines) * 1
"""
DISGUISED = (
    re.sub(r"\b(hop|line|lines|top|left|img|kh)\b", r"my_\1", UNUSUAL).replace(
        ":\n", ":  # <script>my own</script>\n"
    )
    + '    print("done")\n'
)


def find_matches(answers, groups=None):
    """Match `answers` by student id, in a class of 30 others with conventional answers."""
    index = SimilarityIndex()
    others = {f"other{i}": CONVENTIONAL.replace("out = ", f"x = {i}; out = ") for i in range(30)}
    for student, code in (others | answers).items():
        author = Author(student, student.title(), (groups or {}).get(student, ""))
        index.add_student(author, code if isinstance(code, dict) else {MAX_POOL: code})
    return index.find_matches()


def list_pairs(matches):
    return [tuple(row[:2]) for row in build_similarity_rows(matches)]


def test_conventional_code_and_one_unusual_answer_are_not_listed():
    assert find_matches({"ada": UNUSUAL, "bo": CONVENTIONAL, "cy": CONVENTIONAL}) == []


@pytest.mark.parametrize("copy", [UNUSUAL, DISGUISED, UNUSUAL.replace(" * 1", "")])
def test_shared_unusual_code_is_listed_for_both_students(copy):
    assert list_pairs(find_matches({"ada": UNUSUAL, "bo": copy})) == [("ada", "bo"), ("bo", "ada")]


def test_members_of_one_group_do_not_match_each_other():
    answers = dict.fromkeys(["ada", "bo", "cy"], UNUSUAL)
    pairs = list_pairs(find_matches(answers, {"ada": "1", "bo": "1", "cy": "2"}))
    assert sorted(pairs) == [("ada", "cy"), ("bo", "cy"), ("cy", "ada"), ("cy", "bo")]


def test_many_copies_are_all_listed_in_a_linear_number_of_rows():
    answers = {f"copy{i}": UNUSUAL for i in range(100)}
    matches = find_matches(answers)
    assert {student for student, _ in list_pairs(matches)} == set(answers)
    assert len(matches) <= MAX_MATCHES_PER_STUDENT * len(answers)


def test_copies_of_the_solution_match_it_and_not_each_other():
    solution = {x: list_published_sources(x)[0].functions[0] for x in find_lesson("03").exercises}
    pairs = list_pairs(find_matches({"ada": solution, "bo": solution}))
    assert pairs == [("ada", SOLUTION), ("bo", SOLUTION)]


def test_a_copy_of_ops_is_shown_beside_the_copied_functions():
    functions = ops.max_pool, ops.pooling._reduce_windows
    [match] = find_matches({"ada": "\n".join(map(inspect.getsource, functions))})
    assert match.other.label == OPS
    assert "def _reduce_windows" in match.answers[0].other_code


@pytest.mark.parametrize("code", ["", "def f(:", "x = " + "-" * 5000 + "1", "\0", "%time x = 1"])
def test_code_that_does_not_parse_matches_nothing(code):
    assert find_matches({"ada": code, "bo": code}) == []


def test_the_section_shows_both_answers_as_text():
    section = build_similarity_section(find_matches({"ada": UNUSUAL, "bo": DISGUISED}))
    html = render_template("similarity.html", similarity=section)
    assert "Ada and Bo" in html
    assert "top -= -hop" in html
    assert "&lt;script&gt;my own" in html
