"""Conversion and inspection of the arrays that pictures show."""

from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from course_utils.ops.windows import Array, to_real_array

type CellIndex = tuple[int, int]  # (row, column)
type ValueRange = tuple[float, float]  # (low, high)

MAX_LEGIBLE_SIDE = 12


def to_grid(values: ArrayLike) -> Array:
    """Return `values` as a 2-D float array. A scalar or a flat sequence becomes one row.

    Raises ValueError if `values` is empty, not numeric, or has more than two axes.
    """
    array = np.atleast_2d(to_real_array(values))
    if array.ndim != 2 or not array.size:
        raise ValueError(f"values must be a non-empty 2-D array, got shape {np.shape(values)}")
    return array.astype(float, copy=False)


def to_grid_or_none(result: object) -> Array | None:
    """Return `result` as a 2-D float array, or None unless it is 2-D, numeric and non-empty."""
    try:
        array = to_real_array(cast("ArrayLike", result))
        return to_grid(array) if array.ndim == 2 else None
    except TypeError, ValueError:
        return None


def is_legible(shape: tuple[int, ...]) -> bool:
    """Return whether a grid of this `shape` is small enough to show its numbers."""
    return max(shape) <= MAX_LEGIBLE_SIDE


def list_cells(mask: Array) -> list[CellIndex]:
    """Return the indices at which the 2-D `mask` is true, in row-major order."""
    return [(row, col) for row, col in np.argwhere(mask).tolist()]


def compute_finite_range(*arrays: Array) -> ValueRange:
    """Return the minimum and maximum finite value in `arrays`, or (0, 0) if there is none."""
    parts = [part for array in arrays if (part := _select_finite(array)).size]
    if not parts:
        return 0.0, 0.0
    return float(min(part.min() for part in parts)), float(max(part.max() for part in parts))


def _select_finite(array: Array) -> Array:
    is_finite = np.isfinite(array)
    return array if is_finite.all() else array[is_finite]  # a mask would copy a whole photo
