"""Numbers and arrays as text, for labels and alt text."""

import math
from collections.abc import Iterable
from itertools import islice

import numpy as np

from course_utils.draw.arrays import compute_finite_range, is_legible
from course_utils.ops.windows import Array

_MAX_LISTED_ITEMS = 12


def number(value: float) -> str:
    """Return `value` as pictures write it: whole below a million, else to three or four digits."""
    if math.isnan(value):
        return "NaN"
    magnitude = abs(value)
    if math.isinf(value):
        digits = "∞"
    elif 1000 <= magnitude < 1e6:
        digits = f"{magnitude:.0f}"
    else:
        digits = f"{magnitude:.{4 if 10 <= magnitude < 1000 else 3}g}"
    sign = "−" if value < 0 else ""
    return sign + digits.replace("e+", "e").replace("e0", "e").replace("e-0", "e-")


def format_shape(shape: tuple[int, ...]) -> str:
    """Return `shape` in the form "4×3"."""
    return "×".join(map(str, shape))


def describe_array(values: Array) -> str:
    """Return the shape of `values` with its rows if it is legible, or else with its range."""
    if values.ndim == 2 and is_legible(values.shape):
        rows = "; ".join(" ".join(map(number, row)) for row in values.tolist())
        return f"{format_shape(values.shape)}, rows {rows}"
    low, high = compute_finite_range(values)
    # Rounding error differs between machines, and the text must not.
    low, high = (0 if abs(bound) < 1e-9 * max(-low, high) else bound for bound in (low, high))
    return f"{format_shape(values.shape)}, values from {number(low)} to {number(high)}"


def format_indices(mask: Array) -> str:
    """Return the indices at which `mask` is true, in the form "[0, 1], [2, 2]"."""
    return join_truncated((f"[{row}, {col}]" for row, col in np.argwhere(mask)), int(mask.sum()))


def join_truncated(items: Iterable[str], item_count: int) -> str:
    """Join the first few `items` with commas, and state how many of `item_count` are omitted."""
    omitted_count = item_count - _MAX_LISTED_ITEMS
    suffix = f" and {omitted_count} more" if omitted_count > 0 else ""
    return ", ".join(islice(items, _MAX_LISTED_ITEMS)) + suffix
