"""The convolution layer of a CNN, which is a cross-correlation: the filter is not flipped.

Images are (batch, channels, rows, columns) and filters (out channels, channels, rows, columns).
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from course_utils.ops.windows import Array, Windows, get_float_dtype, require_integer, to_real_array

type _Index = tuple[slice, slice, slice]

_MAX_GROUP_BYTES = 2**21  # fits in the CPU's cache
_MAX_BAND_BYTES = 2**23  # larger, because on a busy CPU each matrix product waits for its threads


def conv2d(x: ArrayLike, w: ArrayLike, stride: int = 1, padding: int = 0) -> Array:
    """Return the inner product of every filter in `w` with every window of `x`.

    Windows are `stride` apart, on `x` with `padding` rings of zeros. Raises ValueError if the
    shapes do not match or a filter does not fit.
    """
    padded, filters, windows = _prepare_operands(x, w, stride, padding)
    weights = filters.reshape(len(filters), -1)
    out = np.empty((len(padded), len(filters), windows.rows, windows.cols), padded.dtype)
    for band, source, target in _split_batch(padded, windows):
        np.matmul(weights, _copy_to_columns(padded[source], band), out=_flatten_maps(out[target]))
    return out


def conv2d_backward(
    x: ArrayLike, w: ArrayLike, grad: ArrayLike, stride: int = 1, padding: int = 0
) -> tuple[Array, Array]:
    """Return the gradients for `x` and for `w`, given `grad` for the result of `conv2d`.

    Raises ValueError as `conv2d` does, or if `grad` does not have the shape of its result.
    """
    padded, filters, windows = _prepare_operands(x, w, stride, padding)
    upstream = _prepare_gradient(grad, padded, filters, windows)
    weights = filters.reshape(len(filters), -1)
    height, width = padded.shape[2:]
    dx = np.zeros(padded.shape, upstream.dtype)
    for band, source, target in _split_batch(padded, windows):
        _add_from_columns(dx[source], weights.T @ _flatten_maps(upstream[target]), band)
    unpadded = dx[..., padding : height - padding, padding : width - padding]
    return unpadded, _compute_filter_gradient(padded, upstream, windows)


def conv2d_filter_backward(
    x: ArrayLike, w: ArrayLike, grad: ArrayLike, stride: int = 1, padding: int = 0
) -> Array:
    """Return `conv2d_backward`'s gradient for `w` alone, which is all that a first layer needs."""
    padded, filters, windows = _prepare_operands(x, w, stride, padding)
    upstream = _prepare_gradient(grad, padded, filters, windows)
    return _compute_filter_gradient(padded, upstream, windows)


def _compute_filter_gradient(x: Array, upstream: Array, windows: Windows) -> Array:
    dw = np.zeros((upstream.shape[1], x.shape[1], windows.kh, windows.kw), upstream.dtype)
    for band, source, target in _split_batch(x, windows):
        per_image = _copy_to_columns(x[source], band) @ _flatten_maps(upstream[target]).mT
        dw += per_image.sum(axis=0).T.reshape(dw.shape)
    return dw


def _split_batch(x: Array, windows: Windows) -> Iterator[tuple[Windows, _Index, _Index]]:
    """Yield the windows, the index in `x` and the index in the output of each chunk of `x`.

    A chunk is a group of images or a band of one, which limits the size of its columns.
    """
    row_bytes = max(1, x.shape[1] * windows.kh * windows.kw * windows.cols * x.itemsize)
    image_count = max(1, _MAX_GROUP_BYTES // (row_bytes * windows.rows))
    max_rows = max(1, _MAX_BAND_BYTES // row_bytes)
    for start in range(0, len(x), image_count):
        images = slice(start, start + image_count)
        for band, image_rows, output_rows in windows.split_rows(max_rows):
            yield band, np.s_[images, :, image_rows], np.s_[images, :, output_rows]


def _flatten_maps(maps: Array) -> Array:
    """Return a view of `maps` with each map as one row, to match `_copy_to_columns`."""
    batch, channels, rows, cols = maps.shape
    return maps.reshape(batch, channels, rows * cols, copy=False)


def _copy_to_columns(x: Array, windows: Windows) -> Array:
    """Return every window as a column, so that a matrix product does the layer's work."""
    batch, channels, height, _ = x.shape
    kh, kw, _, rows, cols = windows
    # Horizontal shifts are slow to copy, so all `kh` rows of a window share them.
    shifted = np.empty((batch, channels, kw, height, cols), x.dtype)
    for j in range(kw):
        shifted[:, :, j] = windows.slice_column(x, j)
    # Cell (i, j) of the window at row `top` is in row `j * height + top + i` of `stacked`.
    stacked = shifted.reshape(batch, channels, kw * height, cols)
    offsets = np.arange(kh)[:, None] + np.arange(0, kw * height, height)
    patches = stacked.take(offsets[..., None] + windows.get_row_indices(0), axis=2)
    return patches.reshape(batch, channels * kh * kw, rows * cols)


def _add_from_columns(x: Array, columns: Array, windows: Windows) -> None:
    """Add each cell of `columns` to the cell of `x` that `_copy_to_columns` copies there."""
    kh, kw, stride, rows, cols = windows
    cells = columns.reshape(*x.shape[:2], kh * kw, rows, cols)
    if stride > 1:
        for index, view in enumerate(windows.slice_cells(x)):
            view += cells[:, :, index]
        return
    # NumPy adds one long row faster than many short ones, so shift flattened, padded maps.
    total, padded = np.zeros((2, x.size), x.dtype)
    corner = padded.reshape(x.shape)[..., :rows, :cols]
    for i, j in np.ndindex(kh, kw):
        corner[...] = cells[:, :, i * kw + j]
        offset = i * x.shape[-1] + j
        total[offset:] += padded[: x.size - offset]
    x += total.reshape(x.shape)


def _prepare_gradient(grad: ArrayLike, x: Array, filters: Array, windows: Windows) -> Array:
    maps = windows.validate_gradient(grad, (len(x), len(filters)))
    return np.ascontiguousarray(maps, get_float_dtype(x, maps))


def _prepare_operands(
    x: ArrayLike, w: ArrayLike, stride: int, padding: int
) -> tuple[Array, Array, Windows]:
    images, filters = to_real_array(x), to_real_array(w)
    if images.ndim != 4 or filters.ndim != 4 or images.shape[1] != filters.shape[1]:
        raise ValueError(
            "x must be (batch, channels, rows, columns) and w (out channels, channels, rows,"
            f" columns) with the same channels, got {images.shape} and {filters.shape}"
        )
    require_integer("stride", stride)
    require_integer("padding", padding, minimum=0)
    dtype = get_float_dtype(images, filters)
    batch, channels, height, width = images.shape
    padded = np.zeros((batch, channels, height + 2 * padding, width + 2 * padding), dtype)
    padded[..., padding : padding + height, padding : padding + width] = images
    windows = Windows.fit_shape(padded.shape, filters.shape[2], filters.shape[3], stride)
    return padded, filters.astype(dtype, copy=False), windows
