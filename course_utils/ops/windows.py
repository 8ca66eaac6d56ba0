"""The window geometry that pooling and convolution share."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]


def pool_out(n: int, k: int, s: int) -> int:
    """Return how many windows of size `k`, `s` apart, fit along `n` cells.

    Raises ValueError unless all three are integers >= 1 and `k <= n`.
    """
    require_integer("n", n)
    require_integer("k", k)
    require_integer("s", s)
    if k > n:
        raise ValueError(f"A window of size {k} does not fit in {n} cells.")
    return _count_windows(int(n), int(k), int(s))


def _count_windows(n: int, k: int, s: int) -> int:
    return (n - k) // s + 1


class Windows(NamedTuple):
    """`rows` by `cols` windows of `kh` by `kw` cells, `stride` apart."""

    kh: int
    kw: int
    stride: int
    rows: int
    cols: int

    @classmethod
    def fit_shape(cls, shape: tuple[int, ...], kh: int, kw: int, stride: int | None) -> Windows:
        """Return the windows over the last two axes of `shape`. A stride of None is `kh`."""
        if len(shape) < 2:
            raise ValueError(f"An image needs rows and columns, but its shape is {shape}.")
        require_integer("kh", kh)
        require_integer("kw", kw)
        height, width = shape[-2:]
        if kh > height or kw > width:
            raise ValueError(f"A {kh}x{kw} window does not fit in a {height}x{width} image.")
        step = kh if stride is None else stride
        require_integer("stride", step)
        kh, kw, step = int(kh), int(kw), int(step)
        return cls(kh, kw, step, _count_windows(height, kh, step), _count_windows(width, kw, step))

    def get_slices(self, row: int, col: int) -> tuple[slice, slice]:
        """Return the image's rows and columns under one window."""
        top, left = row * self.stride, col * self.stride
        return slice(top, top + self.kh), slice(left, left + self.kw)

    def get_row_indices(self, i: int) -> Array:
        """Return the image's row index for row `i` of each row of windows."""
        return np.arange(i, i + (self.rows - 1) * self.stride + 1)[:: self.stride]

    def split_rows(self, max_rows: int) -> Iterator[tuple[Windows, slice, slice]]:
        """Yield bands of at most `max_rows` rows of windows, with their image and output rows."""
        for top in range(0, self.rows, max_rows):
            bottom = min(top + max_rows, self.rows)
            # The last band includes any unused rows, so a slice of whole maps stays contiguous.
            stop = (bottom - 1) * self.stride + self.kh if bottom < self.rows else None
            band = Windows(self.kh, self.kw, self.stride, bottom - top, self.cols)
            yield band, slice(top * self.stride, stop), slice(top, bottom)

    def slice_row(self, x: Array, i: int) -> Array:
        """Return a view of row `i` of every window."""
        return x[..., i : i + (self.rows - 1) * self.stride + 1 : self.stride, :]

    def copy_row(self, x: Array, i: int) -> Array:
        """Return a copy of `slice_row(x, i)`. On narrow maps `take` is faster than `copy`."""
        return x.take(self.get_row_indices(i), axis=-2)

    def slice_column(self, x: Array, j: int) -> Array:
        """Return a view of column `j` of every window."""
        return x[..., j : j + (self.cols - 1) * self.stride + 1 : self.stride]

    def slice_cells(self, x: Array) -> list[Array]:
        """Return a view of each cell of every window, in reading order within a window."""
        rows = [self.slice_row(x, i) for i in range(self.kh)]
        return [self.slice_column(row, j) for row in rows for j in range(self.kw)]

    def validate_gradient(self, grad: ArrayLike, leading: tuple[int, ...]) -> Array:
        """Return `grad` as an array. Raises ValueError unless it has one value a window."""
        values, shape = to_real_array(grad), (*leading, self.rows, self.cols)
        if values.shape != shape:
            raise ValueError(
                f"The gradient's shape is {values.shape}, but the output's is {shape}."
            )
        return values


def require_integer(name: str, value: object, minimum: int = 1) -> None:
    # `int` comes first because the test for `Integral` is slow.
    if not isinstance(value, (int, Integral)) or isinstance(value, bool) or int(value) < minimum:
        raise ValueError(f"{name} must be an integer >= {minimum}, got {value!r}")


def to_real_array(values: ArrayLike) -> Array:
    """Return `values` as an array. Raises ValueError unless they are real numbers."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"Expected real numbers, but the array holds {array.dtype}.")
    return array


def get_float_dtype(*arrays: Array) -> np.dtype[Any]:
    """Return the dtype to compute in: float32 stays float32, and integers cannot overflow."""
    common = np.result_type(*arrays)
    return np.promote_types(common, np.float32) if common.kind == "f" else np.dtype(np.float64)
