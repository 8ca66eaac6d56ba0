"""Pooling over the last two axes, under any batch axes.

A window is reduced in two steps, one for each axis. The Python loops run over `kh + kw` offsets,
and each iteration handles every window at once. NumPy is slow on strided views with short rows,
so the loops compute on contiguous copies.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from course_utils.ops.chunking import run_in_chunks
from course_utils.ops.windows import Array, Windows, get_float_dtype, to_real_array


def max_pool(img: ArrayLike, kh: int, kw: int, stride: int | None = None) -> Array:
    """Return the largest value in each `kh` by `kw` window of `img`, `stride` (default `kh`) apart.

    A window that holds a NaN gives NaN. Raises ValueError for an invalid window or stride.
    """
    x = to_real_array(img)
    windows = Windows.fit_shape(x.shape, kh, kw, stride)
    out = np.empty((*x.shape[:-2], windows.rows, windows.cols), x.dtype)
    run_in_chunks(partial(_reduce_windows, np.maximum), windows, [x], [out])
    return out


def avg_pool(img: ArrayLike, kh: int, kw: int, stride: int | None = None) -> Array:
    """Return the mean of each window of `img`. Arguments and errors are those of `max_pool`."""
    x = to_real_array(img)
    windows = Windows.fit_shape(x.shape, kh, kw, stride)
    out = np.empty((*x.shape[:-2], windows.rows, windows.cols), get_float_dtype(x))
    run_in_chunks(_average_windows, windows, [x], [out])
    return out


def global_avg_pool(x: ArrayLike) -> Array:
    """Return the mean of `x` over its last two axes. Raises ValueError if they are missing."""
    maps = to_real_array(x)
    Windows.fit_shape(maps.shape, 1, 1, 1)
    dtype = get_float_dtype(maps)
    # A float32 sum over a non-contiguous map loses whole digits.
    return maps.mean(axis=(-2, -1), dtype=np.promote_types(dtype, np.float64)).astype(dtype)


def max_pool_backward(
    img: ArrayLike, grad: ArrayLike, kh: int, kw: int, stride: int | None = None
) -> Array:
    """Return the gradient for `img`: each value of `grad`, added to its window's first maximum.

    Raises ValueError as `max_pool` does, or if `grad` does not have the shape of its result.
    """
    x = to_real_array(img)
    windows = Windows.fit_shape(x.shape, kh, kw, stride)
    upstream = windows.validate_gradient(grad, x.shape[:-2])
    dx = np.zeros(x.shape, get_float_dtype(x, upstream))
    run_in_chunks(_route_gradient, windows, [x, dx], [upstream.astype(dx.dtype, copy=False)])
    return dx


def avg_pool_backward(
    img: ArrayLike, grad: ArrayLike, kh: int, kw: int, stride: int | None = None
) -> Array:
    """Return the gradient for `img`: each value of `grad`, divided equally over its window.

    Arguments and errors are those of `max_pool_backward`.
    """
    x = to_real_array(img)
    windows = Windows.fit_shape(x.shape, kh, kw, stride)
    upstream = windows.validate_gradient(grad, x.shape[:-2])
    dx = np.zeros(x.shape, get_float_dtype(x, upstream))
    cell_gradient = upstream.astype(dx.dtype) / (windows.kh * windows.kw)
    rows = np.zeros((*x.shape[:-2], windows.rows, x.shape[-1]), dx.dtype)
    for j in range(windows.kw):
        windows.slice_column(rows, j)[...] += cell_gradient
    for i in range(windows.kh):
        windows.slice_row(dx, i)[...] += rows
    return dx


def find_winners(x: Array, windows: Windows) -> Array:
    """Return, for each of the `windows`, the index in `x.ravel()` of its first maximum.

    As in PyTorch, the last NaN wins a window that holds one.
    """
    height, width = x.shape[-2:]
    maxima, offsets = _locate_maxima(x, windows, np.greater)
    if (has_nan := np.isnan(maxima)).any():
        _, nan_offsets = _locate_maxima(np.isnan(x), windows, np.greater_equal)
        offsets = np.where(has_nan, nan_offsets, offsets)
    maps = np.arange(0, x.size, height * width).reshape(*x.shape[:-2], 1, 1)
    lefts = windows.slice_column(np.arange(width), 0)
    indices = maps + (windows.get_row_indices(0)[:, None] * width + lefts)
    indices += offsets
    return indices


def _route_gradient(windows: Windows, x: Array, dx: Array, grad: Array) -> None:
    flat, indices = dx.reshape(-1), find_winners(x, windows).ravel()
    if windows.stride < max(windows.kh, windows.kw):
        # `flat[indices] += grad` would keep only one gradient for a cell that wins twice.
        np.add.at(flat, indices, grad.ravel())
    else:
        # Unlike `np.add.at`, assignment lets other threads run. Adding 0 turns -0.0 into 0.0.
        flat[indices] = grad.ravel() + 0


def _locate_maxima(x: Array, windows: Windows, compare: np.ufunc) -> tuple[Array, Array]:
    """Return each window's maximum, and its offset in `x.ravel()` from the window's corner.

    With `np.greater` as `compare` the first maximum wins, and with `np.greater_equal` the last.
    """
    kh, kw, width = windows.kh, windows.kw, x.shape[-1]
    # The smallest dtype is the fastest.
    across = np.arange(kw, dtype=np.min_scalar_type(kw))
    down = np.arange(0, kh * width, width, dtype=np.min_scalar_type(kh * width))
    columns = ((windows.slice_column(x, j).copy(), across[j]) for j in range(kw))
    maxima, offsets = _select_maxima(columns, compare)
    rows = (
        (windows.copy_row(maxima, i), windows.copy_row(offsets, i) + down[i]) for i in range(kh)
    )
    return _select_maxima(rows, compare)


def _select_maxima(parts: Iterator[tuple[Array, Array]], compare: np.ufunc) -> tuple[Array, Array]:
    """Return the maxima over `parts`, pairs of values and offsets, and the offsets that win."""
    maxima, offsets = next(parts)
    winners = np.full(maxima.shape, offsets)
    for values, offsets in parts:
        # Offsets increase from part to part, so `maximum` can replace the slower `np.where`.
        np.maximum(winners, compare(values, maxima) * offsets, out=winners)
        np.maximum(maxima, values, out=maxima)
    return maxima, winners


def _average_windows(windows: Windows, x: Array, out: Array) -> None:
    with np.errstate(invalid="ignore", over="ignore"):
        _reduce_windows(np.add, windows, x.astype(out.dtype, copy=False), out)
    out /= windows.kh * windows.kw


def _reduce_windows(ufunc: np.ufunc, windows: Windows, x: Array, out: Array) -> None:
    x = np.ascontiguousarray(x)  # otherwise each `copy_row` would copy all of `x`
    # At stride 1, the rows of a map are contiguous already.
    get_row = windows.slice_row if windows.stride == 1 else windows.copy_row
    rows = windows.copy_row(x, 0)
    for i in range(1, windows.kh):
        ufunc(rows, get_row(x, i), out=rows)
    # The columns are shifts of one flat array. No window starts where a shift wraps around.
    flat, count = rows.ravel(), rows.size - windows.kw + 1
    reduced = np.empty_like(flat) if windows.kw > 1 else flat
    total = flat[:count]
    for j in range(1, windows.kw):
        total = ufunc(total, flat[j : j + count], out=reduced[:count])
    out[...] = windows.slice_column(reduced.reshape(rows.shape), 0)
