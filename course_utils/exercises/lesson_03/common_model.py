"""The pooling loop that the models of lesson 03 share."""

from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np

from course_utils.exercises.declaration import Unspecified
from course_utils.exercises.shared.window_layout import WindowLayout, build_window_layout
from course_utils.ops.windows import Array

type Window = list[list[float]]


def slice_window(grid: Window, top: int, left: int, kh: int, kw: int, edge: str | None) -> Window:
    """Return the window at (`top`, `left`); `edge` selects the out-of-bounds behaviour."""
    window = [row[left : left + kw] for row in grid[top : top + kh]]
    if not window or not window[0]:
        raise Unspecified
    if (len(window), len(window[0])) == (kh, kw) or edge in ("clip", "clip, full divisor"):
        return window
    if edge == "pad":
        return [(row + [0.0] * kw)[:kw] for row in (window + [[]] * kh)[:kh]]
    raise IndexError if edge == "crash" else Unspecified


def _compute_median(cells: list[float]) -> float:
    """Return the median of the sorted `cells`. `np.median` imports all of `numpy.ma`."""
    return (cells[len(cells) // 2] + cells[(len(cells) - 1) // 2]) / 2


REDUCTIONS: dict[str, Callable[[Window], float]] = {
    "max": lambda window: max(map(max, window)),
    "min": lambda window: min(map(min, window)),
    "mean": lambda window: sum(map(sum, window)) / (len(window) * len(window[0])),
    "sum": lambda window: sum(map(sum, window)),
    "first": lambda window: window[0][0],
    "last": lambda window: window[-1][-1],
    "magnitude": lambda window: max(abs(cell) for row in window for cell in row),
    "signed magnitude": lambda window: max((cell for row in window for cell in row), key=abs),
    "first row": lambda window: max(window[0]),
    "last row": lambda window: max(window[-1]),
    "argmax": lambda window: float(np.argmax(window)),
    "median": lambda window: _compute_median(sorted(chain(*window))),
    "midrange": lambda window: (max(map(max, window)) + min(map(min, window))) / 2,
    "max of rows": lambda window: max(max(window)),
}


def apply_pooling(
    reduce_window: Callable[[Window, WindowLayout, float | None], float],
    img: Array,
    kh: int,
    kw: int,
    stride: int | None,
    carry: str | None,
    *,
    edge: str | None = None,
    read: str | None = None,
    store: str | None = None,
    shape: str | None = None,
    slicing: str | None = None,
    index_divisor: str | None = None,
    **options: Any,
) -> Array:
    """Return `reduce_window` of each window of `img`; the options introduce mistakes."""
    layout = build_window_layout(img.shape, kh, kw, stride, **options)
    grid = quantize_values(img, read).tolist()
    cells: list[float] = []
    for _, j, top, left in layout.iter_corners():
        is_carried = cells and (carry == "always" or (carry == "along a row" and j > 0))
        if slicing == "size-as-stop":
            window = slice_window(grid, top, left, layout.kh - top, layout.kw - left, edge)
        elif slicing == "slices-rows-twice":
            window = slice_window(
                grid[top : top + layout.kh], left, 0, layout.kw, len(grid[0]), edge
            )
        else:
            window = slice_window(grid, top, left, layout.kh, layout.kw, edge)
        cells.append(reduce_window(window, layout, cells[-1] if is_carried else None))
    cells += [0.0] * (layout.rows * layout.cols - len(cells))
    out = quantize_values(np.array(cells).reshape(layout.rows, layout.cols), store)
    if index_divisor:
        out = _store_by_corner(out, layout, index_divisor)
    if shape == "as far as it got":
        return out[:1]
    if shape == "edge left at zero":
        correct_layout = build_window_layout(
            img.shape, kh, kw, stride, **{**options, "count": "correct"}
        )
        return np.pad(
            out, [(0, correct_layout.rows - layout.rows), (0, correct_layout.cols - layout.cols)]
        )
    if shape == "flat":
        return out.ravel()
    return out.T if shape == "transposed" else out


def _store_by_corner(values: Array, layout: WindowLayout, divisor: str) -> Array:
    """Return `values` with each stored at its window's corner, divided by the rule `divisor`."""
    out = np.zeros(values.shape)
    for i, j, top, left in layout.iter_corners():
        out[divide_corner(top, left, layout, divisor)] = values[i, j]
    return out


def divide_corner(top: int, left: int, layout: WindowLayout, divisor: str) -> tuple[int, int]:
    """Return the output index that dividing (`top`, `left`) by the rule `divisor` gives."""
    down, across = (layout.kh, layout.kw) if divisor == "window" else (int(divisor),) * 2
    return top // down, left // across


def quantize_values(values: Array, conversion: str | None) -> Array:
    """Return `values` after the lossy `conversion`, or unchanged if that is None."""
    if conversion is None:
        return values
    if np.abs(values).max(initial=0) > 2**31:
        raise Unspecified  # too large for the type: an error, a wrap-around or infinity
    if conversion == "float32":
        return values.astype(np.float32).astype(np.float64)
    if conversion.endswith("decimals"):
        return np.round(values, int(conversion.split()[0]))
    return np.floor(values) if conversion == "floor" else np.trunc(values)
