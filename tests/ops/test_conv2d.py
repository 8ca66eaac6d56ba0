import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import convolve, correlate

from course_utils import ops

quick = settings(derandomize=True, deadline=None, max_examples=100)


@st.composite
def layers(draw):
    batch, channels, filters, stride = (draw(st.integers(1, 3)) for _ in range(4))
    height, width = draw(st.integers(1, 7)), draw(st.integers(1, 7))
    padding = draw(st.integers(0, 3))
    kh, kw = (draw(st.integers(1, side + 2 * padding)) for side in (height, width))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    x = rng.normal(size=(batch, channels, height, width))
    return rng, x, rng.normal(size=(filters, channels, kh, kw)), stride, padding


@quick
@given(layers())
def test_agrees_with_scipy(layer):
    _, x, w, stride, padding = layer
    padded = np.pad(x, [(0, 0), (0, 0), (padding, padding), (padding, padding)])
    maps = [[correlate(img, f, "valid")[0, ::stride, ::stride] for f in w] for img in padded]
    assert_allclose(ops.conv2d(x, w, stride, padding), maps, atol=1e-10)


@quick
@given(layers())
def test_backward_agrees_with_finite_differences(layer):
    rng, x, w, *geometry = layer
    grad = rng.normal(size=ops.conv2d(x, w, *geometry).shape)
    dx, dw = ops.conv2d_backward(x, w, grad, *geometry)

    def loss(x, w):
        return (ops.conv2d(x, w, *geometry) * grad).sum()

    u, v = rng.normal(size=x.shape), rng.normal(size=w.shape)
    assert_allclose((dx * u).sum(), (loss(x + u, w) - loss(x - u, w)) / 2, atol=1e-9)
    assert_allclose((dw * v).sum(), (loss(x, w + v) - loss(x, w - v)) / 2, atol=1e-9)


@pytest.mark.parametrize("shape", [(7, 2, 50, 60), (2, 2, 271, 290)], ids=["images", "bands"])
@pytest.mark.parametrize("stride", [1, 2])
def test_inputs_that_span_several_chunks_agree_with_scipy(shape, stride):
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=shape), rng.normal(size=(1, 2, 6, 5))
    dense_output = correlate(x, w, "valid")
    strided = np.s_[..., ::stride, ::stride]
    assert_allclose(ops.conv2d(x, w, stride), dense_output[strided], atol=1e-10)
    dense_gradient = np.zeros(dense_output.shape)
    dense_gradient[strided] = rng.normal(size=dense_output[strided].shape)
    dx, dw = ops.conv2d_backward(x, w, dense_gradient[strided], stride)
    assert_allclose(dx, convolve(dense_gradient, w), atol=1e-10)
    assert_allclose(dw, correlate(x, dense_gradient, "valid"), atol=1e-8)


def test_memory_does_not_grow_with_the_filter():
    x, w = np.ones((1, 1, 400, 400)), np.ones((1, 1, 11, 11))
    tracemalloc.start()
    try:
        dx, _ = ops.conv2d_backward(x, w, ops.conv2d(x, w))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert dx.sum() == (390 * 121) ** 2
    assert peak_bytes < 16 * x.nbytes


def test_float32_is_kept_and_integers_do_not_overflow():
    x, w = np.full((1, 1, 3, 3), 200, np.uint8), np.full((1, 1, 2, 2), 2, np.uint8)
    assert ops.conv2d(x, w).ravel().tolist() == [1600] * 4
    x, w = np.float32(x), np.float32(w)
    out = ops.conv2d(x, w)
    assert {a.dtype for a in (out, *ops.conv2d_backward(x, w, out))} == {np.dtype("float32")}


def test_refusals_give_the_numbers():
    x, w = np.zeros((1, 2, 4, 4)), np.zeros((3, 2, 3, 3))
    with pytest.raises(ValueError, match=r"\(1, 2, 4, 4\) and \(3, 1, 3, 3\)"):
        ops.conv2d(x, w[:, :1])
    with pytest.raises(ValueError, match=r"padding .* got -1"):
        ops.conv2d(x, w, padding=-1)
    with pytest.raises(ValueError, match=r"\(1, 3, 2, 2\)"):
        ops.conv2d_backward(x, w, np.zeros((1, 3, 4, 4)))
