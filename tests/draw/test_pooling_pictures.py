import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from course_utils import draw, ops
from course_utils.draw.palette import LIGHT_GREY, blend_with_white, get_window_hue
from course_utils.draw.primitives import Bitmap, Polyline, TextLine

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

IMG = np.array([[1, 3, 2, 1], [4, 6, 5, 0], [7, 2, 9, 8], [3, 1, 0, 4]])
GRAD = [[1, 2], [3, 4]]


def measure_area(picture, colour):
    """Return the area of `picture` that has `colour`, in cells."""
    pixels = np.asarray(picture.image(), int)
    return (np.abs(pixels - np.multiply(colour, 255)).max(axis=-1) <= 1).sum() / 88**2


def test_the_worked_trace_is_described():
    assert draw.windows(IMG, 2, 2).alt == (
        "Max pooling with a 2×2 window and stride 2. "
        "Image: 4×4, rows 1 3 2 1; 4 6 5 0; 7 2 9 8; 3 1 0 4. Max pool: 2×2, rows 6 5; 7 9. "
        "Winners: [1, 1], [1, 2], [2, 0], [2, 2]."
    )
    assert "rows 3.5 2; 3.25 5.25." in draw.windows(IMG, 2, 2, mode="avg").alt
    arrows = "Arrows take 1 to [1, 1], 2 to [1, 2], 3 to [2, 0], 4 to [2, 2]."
    assert arrows in draw.gradient_arrows(IMG, GRAD, 2, 2).alt


def test_a_window_and_its_output_cell_share_a_colour_and_leftovers_are_grey():
    picture = draw.windows(np.ones((5, 4)), 2, 2, mode="avg")
    assert [
        round(measure_area(picture, blend_with_white(get_window_hue(*index))))
        for index in np.ndindex(2, 2)
    ] == [5] * 4
    assert round(measure_area(picture, LIGHT_GREY)) == 4
    assert "In no window: [4, 0], [4, 1], [4, 2], [4, 3]." in picture.alt


def test_overlapping_windows_are_also_shown_one_by_one():
    picture = draw.windows([[2, 7, 1, 8, 3]], 1, 3, 2)
    texts = [each.text for each in picture.primitives if isinstance(each, TextLine)]
    # The shared 1 is in the image and in both windows; the 2 is in the image and in one.
    assert (texts.count("1"), texts.count("2")) == (3, 2)


@pytest.mark.parametrize(("error", "expected_count"), [(0, 9), (1, 4)], ids=["right", "wrong"])
def test_a_comparison_draws_few_arrows(error, expected_count):
    grad = np.arange(1, 10).reshape(3, 3)
    actual = ops.max_pool_backward(IMG, grad, 2, 2, 1)
    actual[1, 1] -= error  # 1 + 2, overwritten by the 2
    actual[1, 2] -= 3 * error  # the 3, lost
    picture = draw.compare_gradients(IMG, grad, 2, 2, 1, actual)
    heads = [each for each in picture.primitives if isinstance(each, Polyline) and each.style.fill]
    assert len(heads) == expected_count


def test_ties_and_overlaps_are_named():
    alt = draw.gradient_arrows([[0, 5, 5], [0, 0, 0]], [[2, -3]], 2, 2, 1).alt
    assert "Winners: [0, 1]. Lost a tie: [0, 2]." in alt
    assert "Arrows take 2−3 to [0, 1]." in alt


@pytest.mark.parametrize(
    ("actual", "arrows", "mismatches"),
    [
        ([[0, 3, 0], [0, 0, 0]], "3 to [0, 1]", "[0, 1]"),
        ([[0, 2, 3], [0, 0, 0]], "2 to [0, 1], 3 to [0, 2]", "[0, 1], [0, 2]"),
        ([[0, 5, 3], [0, 0, 0]], "2+3 to [0, 1], 3 to [0, 2]", "[0, 2]"),
        ([[0, 3.5, 0], [0, 0, 0.75]], "3/4 to [1, 2]", "[0, 1], [1, 2]"),
        ([[3, 2, 0], [0, 0, 0]], "3 to [0, 0], 2 to [0, 1]", "[0, 0], [0, 1]"),
    ],
    ids=["overwrites", "last wins", "all win", "shared", "outside its window"],
)
def test_a_students_arrows_go_where_their_gradient_went(actual, arrows, mismatches):
    alt = draw.gradient_arrows([[0, 5, 5], [0, 0, 0]], [[2, 3]], 2, 2, 1, result=actual).alt
    assert alt.endswith(f"Arrows take {arrows}. ✘ Wrong at {mismatches}.")


def test_a_right_result_has_no_cross():
    another_order = [[(0.1 + (0.2 - 0.3)) / 3]]
    assert "✘" not in draw.windows([[0.1, 0.2, -0.3]], 1, 3, mode="avg", result=another_order).alt
    expected = ops.max_pool_backward(IMG, GRAD, 2, 2).tolist()
    assert "✘" not in draw.compare_gradients(IMG, GRAD, 2, 2, 2, expected).alt
    assert "expected" not in draw.windows(IMG, 2, 2, result=[[6, 5], [7, 9]]).alt.lower()


@pytest.mark.parametrize(
    ("result", "expected_text"),
    [
        (np.zeros((3, 3)), "The shape is 3×3 and should be"),
        (np.zeros((300, 1)), "The shape is 300×1 and should be"),
        *[
            (invalid, "not a grid")
            for invalid in ("text", 3, [[1], [2, 3]], [[]], np.ones((2, 2, 2)), {})
        ],
    ],
)
def test_an_odd_result_is_explained(result, expected_text):
    for picture in (
        draw.windows(IMG, 2, 2, result=result),
        draw.compare_gradients(IMG, GRAD, 2, 2, None, result),
    ):
        assert expected_text in picture.alt
        assert max(picture.image().size) < 2000


@pytest.mark.parametrize(("side", "is_shaded"), [(1, False), (12, False), (13, True), (600, True)])
def test_numbers_give_way_to_shades_past_twelve(side, is_shaded):
    img = np.arange(side * side).reshape(side, side)
    for picture in draw.grid(img), draw.windows(img, 1, 1), draw.gradient_arrows(img, img, 1, 1):
        assert any(isinstance(primitive, Bitmap) for primitive in picture.primitives) == is_shaded
        assert len(list(picture.primitives)) < 2000
        assert len(picture.alt) < 3000


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.data())
def test_no_values_break_a_picture(data):
    img = data.draw(arrays(float, array_shapes(min_dims=2, max_dims=2, max_side=14)))
    kh, kw = (data.draw(st.integers(1, side)) for side in img.shape)
    stride = data.draw(st.integers(1, 3))
    grad = data.draw(arrays(float, ops.max_pool(img, kh, kw, stride).shape))
    for picture in (
        draw.windows(img, kh, kw, stride, result=grad, mode="avg"),
        draw.compare_gradients(img, grad, kh, kw, stride, img),
        draw.grid(img, shade=True),
        draw.before_after(img, grad),
        draw.curves(np.arange(img.shape[1]), {"a": img[0]}, "x", "y", "alt", log=stride == 1),
        draw.bars({"a": img[0], "b": grad[0, 0]}, "x", log=stride == 1),
    ):
        assert np.asarray(picture.image()).min() < 100
        assert max(picture.size) < 1500
