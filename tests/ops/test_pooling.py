import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from course_utils import ops

IMG = [[1, 3, 2, 1], [4, 6, 5, 0], [7, 2, 9, 8], [3, 1, 0, 4]]
GRAD = [[1, 2], [3, 4]]
quick = settings(derandomize=True, deadline=None, max_examples=150)


@st.composite
def problems(draw):
    height, width = draw(st.integers(1, 8)), draw(st.integers(1, 8))
    kh, kw = draw(st.integers(1, height)), draw(st.integers(1, width))
    batch = draw(st.sampled_from([(), (2,), (2, 3)]))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    return rng, (*batch, height, width), (kh, kw, draw(st.none() | st.integers(1, 4)))


def pool_with_loops(x, kh, kw, stride, rng):
    s = stride or kh
    tops, lefts = range(0, x.shape[-2] - kh + 1, s), range(0, x.shape[-1] - kw + 1, s)
    grad = rng.normal(size=(*x.shape[:-2], len(tops), len(lefts)))
    maxima, mean = np.zeros(grad.shape), np.zeros(grad.shape)
    d_max, d_mean = np.zeros(x.shape), np.zeros(x.shape)
    for at in np.ndindex(grad.shape):
        cells = [(*at[:-2], tops[at[-2]] + a, lefts[at[-1]] + b) for a, b in np.ndindex(kh, kw)]
        winner = max(cells, key=lambda cell: x[cell])
        maxima[at], mean[at] = x[winner], sum(x[cell] for cell in cells) / len(cells)
        d_max[winner] += grad[at]
        for cell in cells:
            d_mean[cell] += grad[at] / len(cells)
    return grad, maxima, mean, d_max, d_mean


def test_the_worked_trace():
    assert ops.pool_out(4, 2, 2) == 2
    assert ops.max_pool(IMG, 2, 2).tolist() == [[6, 5], [7, 9]]
    assert ops.avg_pool(IMG, 2, 2).tolist() == [[3.5, 2], [3.25, 5.25]]
    assert ops.global_avg_pool([IMG]).tolist() == [3.5]
    routed = [[0, 0, 0, 0], [0, 1, 2, 0], [3, 0, 4, 0], [0, 0, 0, 0]]
    assert ops.max_pool_backward(IMG, GRAD, 2, 2).tolist() == routed


@quick
@given(problems(), st.sampled_from("CF"))
def test_agrees_with_a_plain_loop_where_ties_abound(problem, order):
    rng, shape, window = problem
    x = np.array(rng.integers(-3, 3, shape), float, order=order)
    x.flags.writeable = False
    grad, maxima, mean, d_max, d_mean = pool_with_loops(x, *window, rng)
    assert_array_equal(ops.max_pool(x, *window), maxima)
    assert_allclose(ops.avg_pool(x, *window), mean, atol=1e-12)
    assert_allclose(ops.max_pool_backward(x, grad, *window), d_max, atol=1e-12)
    assert_allclose(ops.avg_pool_backward(x, grad, *window), d_mean, atol=1e-12)
    assert not np.shares_memory(ops.max_pool(x, *window), x)


@pytest.mark.parametrize("shape", [(141, 70, 61), (1400, 411), (2, 3, 701, 450)])
@pytest.mark.parametrize("window", [(2, 2, None), (3, 2, 2), (5, 4, 7)])
def test_inputs_that_span_several_blocks(shape, window):
    from numpy.lib.stride_tricks import sliding_window_view

    rng = np.random.default_rng(0)
    x, step = rng.normal(size=shape), window[2] or window[0]
    views = sliding_window_view(x, window[:2], axis=(-2, -1))[..., ::step, ::step, :, :]
    maxima = views.max(axis=(-2, -1))
    assert_array_equal(ops.max_pool(x, *window), maxima)
    assert_allclose(ops.avg_pool(x, *window), views.mean(axis=(-2, -1)), atol=1e-12)
    grad = rng.normal(size=maxima.shape)
    # Each output is a copy of its winner, so the two inner products are one sum.
    assert_allclose((ops.max_pool_backward(x, grad, *window) * x).sum(), (grad * maxima).sum())


@quick
@given(problems(), st.sampled_from(["max_pool", "avg_pool"]))
def test_backward_agrees_with_finite_differences(problem, name):
    rng, shape, window = problem
    forward, backward = getattr(ops, name), getattr(ops, f"{name}_backward")
    x = rng.permutation(np.prod(shape)).reshape(shape).astype(float)
    grad, step = rng.normal(size=forward(x, *window).shape), rng.uniform(-0.1, 0.1, shape)
    rise = ((forward(x + step, *window) - forward(x - step, *window)) * grad).sum() / 2
    assert_allclose((backward(x, grad, *window) * step).sum(), rise, atol=1e-9)


def test_a_uint8_photo_does_not_overflow():
    white = np.full((4, 4), 255, np.uint8)
    assert ops.avg_pool(white, 2, 2).tolist() == [[255, 255], [255, 255]]
    assert ops.global_avg_pool(white) == 255
    assert ops.max_pool_backward(np.uint8([[0, 9, 0]]), np.uint8([[200, 200]]), 1, 2)[0, 1] == 400


@pytest.mark.parametrize("axes", [(0, 1, 2), (2, 0, 1)])
def test_a_large_float32_mean_is_exact_in_any_layout(axes):
    x = np.full((1500, 2000, 3), 200, np.float32).transpose(axes)
    assert_array_equal(ops.global_avg_pool(x), 200)


@pytest.mark.parametrize("has_nan", [False, True])
@pytest.mark.parametrize("name", ["max_pool_backward", "avg_pool_backward"])
def test_memory_does_not_grow_with_the_window(name, has_nan):
    x = np.random.default_rng(0).normal(size=(400, 400))
    x[7, 9] = np.nan if has_nan else 0
    tracemalloc.start()
    try:
        dx = getattr(ops, name)(x, np.ones((201, 201)), 200, 200, 1)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert_allclose(dx.sum(), 201**2)
    assert peak_bytes < 5 * x.nbytes


def test_float32_is_kept():
    x, grad = np.float32(IMG), np.float32(GRAD)
    results = [ops.max_pool(x, 2, 2), ops.avg_pool(x, 2, 2), ops.global_avg_pool(x)]
    results += [ops.max_pool_backward(x, grad, 2, 2), ops.avg_pool_backward(x, grad, 2, 2)]
    assert {result.dtype for result in results} == {np.dtype("float32")}


def test_nan_and_infinities_behave_as_in_pytorch():
    nan, inf = np.nan, np.inf
    x = [[nan, 9, 1, inf, -inf, -inf], [nan, 2, -inf, inf, -inf, -inf]]
    assert_array_equal(ops.max_pool(x, 2, 2), [[nan, inf, -inf]])
    assert_array_equal(ops.avg_pool(x, 2, 2), [[nan, nan, -inf]])
    routed = [[0, 0, 0, inf, 3, 0], [1, 0, 0, 0, 0, 0]]
    assert_array_equal(ops.max_pool_backward(x, [[1, inf, 3]], 2, 2), routed)


@pytest.mark.parametrize("stride", [1, 2])
def test_a_negative_zero_gradient_gives_positive_zeros(stride):
    grad = np.full_like(ops.max_pool(IMG, 2, 2, stride), -0.0, float)
    assert not np.signbit(ops.max_pool_backward(IMG, grad, 2, 2, stride)).any()


@pytest.mark.parametrize("shape", [(1, 255), (1, 256), (1, 257), (2, 128), (3, 128), (257, 256)])
def test_the_last_cell_can_win_at_the_limits_of_the_offset_dtypes(shape):
    x = np.zeros(shape)
    x[-1, -1] = 1
    assert_array_equal(ops.max_pool_backward(x, [[1]], *shape), x)


def test_a_stride_beyond_int64_gives_one_window():
    assert ops.max_pool(IMG, 2, 2, 10**30).tolist() == [[6]]
    assert ops.max_pool_backward(IMG, [[1]], 2, 2, 10**30)[1, 1] == 1


def test_an_empty_batch():
    x = np.zeros((0, 4, 4))
    assert ops.max_pool(x, 2, 2).shape == (0, 2, 2)
    assert ops.max_pool_backward(x, np.zeros((0, 2, 2)), 2, 2).shape == x.shape


@pytest.mark.parametrize(
    ("function", "args", "message"),
    [
        (ops.max_pool, (IMG, 5, 2), "5x2 window does not fit in a 4x4"),
        (ops.max_pool, (IMG, 2, 2, 0), "stride .* got 0"),
        (ops.avg_pool, (IMG, 2.0, 2), "kh .* got 2.0"),
        (ops.avg_pool, ([1, 2], 1, 1), r"\(2,\)"),
        (ops.max_pool, ([["a"]], 1, 1), "real numbers"),
        (ops.pool_out, (2, 3, 1), "3 does not fit in 2"),
        (ops.max_pool_backward, (IMG, [[1]], 2, 2), r"\(1, 1\).*\(2, 2\)"),
        (ops.avg_pool_backward, (IMG, [[1]], 2, 2), r"\(1, 1\).*\(2, 2\)"),
    ],
)
def test_refusals_give_the_numbers(function, args, message):
    with pytest.raises(ValueError, match=message):
        function(*args)
