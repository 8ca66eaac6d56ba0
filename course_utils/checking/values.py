"""Normalize, copy and compare arguments and returned values, without running student code."""

from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from course_utils.ops.windows import Array

# An int64 or float64 array (with no axes for a number), a tuple of values, None, or a
# description for the student: "an object of type dict".
type Value = Array | tuple[Value, ...] | str | None

MAX_PART_COUNT = 4
MAX_AXIS_COUNT = 6
_NOT_NUMERIC = "something other than real numbers"
_TOO_LARGE = "something far too large or too deeply nested"
_FLOAT64 = np.dtype(np.float64)


class Layout(Enum):
    """An array's order in memory."""

    ROWS = "rows"
    COLUMNS = "columns"
    STRIDED = "strided"


class _NotNumericError(ValueError):
    pass


def normalize_value(value: object, max_cell_count: int = 10**6, depth: int = 0) -> Value:
    """Return a copy of `value` as a `Value`, or a description if it exceeds `max_cell_count`."""
    if value is None:
        return None
    if type(value) is np.ndarray and value.dtype == _FLOAT64 and 0 < value.size <= max_cell_count:
        return value.copy("K") if value.ndim <= MAX_AXIS_COUNT else _TOO_LARGE  # the usual case
    if isinstance(value, bool | np.bool_):
        return "True or False"
    if not isinstance(value, np.ndarray | list | tuple | Real):
        return f"an object of type {type(value).__name__[:40]}"
    try:
        if _subtract_cell_count(value, max_cell_count, 0) < 0:
            return _TOO_LARGE
        array = np.array(value)
    except ValueError as error:
        if isinstance(value, tuple | list) and _is_multiple_values(value) and depth == 0:
            return tuple(normalize_value(part, max_cell_count, 1) for part in value)
        return _NOT_NUMERIC if isinstance(error, _NotNumericError) else "rows of different lengths"
    if array.dtype.kind in "biu":
        return array.astype(np.int64, copy=False)
    if array.dtype.kind == "f" or all(isinstance(cell, Real) for cell in array.flat):
        try:
            return array.astype(np.float64, copy=False)
        except OverflowError:
            return "a number too large to store"
    return _NOT_NUMERIC


def _is_multiple_values(value: tuple[Any, ...] | list[Any]) -> bool:
    """Return whether `value` is like `(loss, gradient)`, as opposed to a ragged grid."""
    return len(value) <= MAX_PART_COUNT and (isinstance(value, tuple) or isinstance(value[0], Real))


def _subtract_cell_count(value: object, remaining_count: int, depth: int) -> int:
    """Return `remaining_count` minus the cells in `value`, stopping early below zero."""
    if isinstance(value, np.ndarray):
        return (
            remaining_count - max(value.size, 1, *value.shape)
            if value.ndim + depth <= MAX_AXIS_COUNT
            else -1
        )
    if not isinstance(value, Real | np.bool_ | list | tuple):
        raise _NotNumericError  # NumPy would run its code, or unroll it however long it is
    if isinstance(value, list | tuple):
        if depth >= MAX_AXIS_COUNT:
            return -1
        for part in value:
            remaining_count = (
                remaining_count - 1
                if type(part) is float
                else _subtract_cell_count(part, remaining_count, depth + 1)
            )
            if remaining_count < 0:
                break
    return remaining_count - 1


def is_identical(a: Value, b: Value) -> bool:
    """Return whether `a` and `b` are equal bit for bit."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a.shape == b.shape and a.dtype == b.dtype and a.tobytes() == b.tobytes()
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(is_identical, a, b, strict=False))
    return isinstance(a, str | None) and isinstance(b, str | None) and a == b


def is_close(actual: Value, expected: Value, tolerance: float, scale: float) -> bool:
    """Return whether `find_differences` finds none. Integers in `expected` require integers."""
    if isinstance(expected, tuple):
        return (
            isinstance(actual, tuple)
            and len(actual) == len(expected)
            and all(is_close(a, b, tolerance, scale) for a, b in zip(actual, expected, strict=True))
        )
    if not (isinstance(actual, np.ndarray) and isinstance(expected, np.ndarray)):
        return is_identical(actual, expected)
    if actual.shape != expected.shape:
        return actual.size == expected.size == 0
    if expected.dtype.kind == "i" and actual.dtype.kind != "i":
        return False
    return (
        is_identical(actual, expected)
        or not find_differences(actual, expected, tolerance, scale).any()
    )


def find_differences(actual: Array, expected: Array, tolerance: float, scale: float) -> Array:
    """Return a mask of the cells that differ by over `tolerance * max(scale, abs(expected))`."""
    if expected.dtype.kind == "i":
        return np.asarray(actual != expected)
    size = float(np.abs(expected).max(initial=scale, where=np.isfinite(expected)))
    with np.errstate(all="ignore"):
        close = (np.abs(actual - expected) <= tolerance * size) | (actual == expected)
    return np.asarray(~(close | (np.isnan(actual) & np.isnan(expected))))


def get_layout(array: Array) -> Layout:
    if array.flags.c_contiguous:
        return Layout.ROWS
    return Layout.COLUMNS if array.flags.f_contiguous else Layout.STRIDED


def copy_with_layout(array: Array, layout: Layout) -> Array:
    """Return a writable copy of `array` with `layout` in memory."""
    if layout is Layout.STRIDED:
        return array.repeat(2, axis=-1)[..., ::2]
    return array.copy(order="F" if layout is Layout.COLUMNS else "C")


def copy_arguments(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return `args` with each array copied in its own layout."""
    return tuple(
        [copy_with_layout(a, get_layout(a)) if isinstance(a, np.ndarray) else a for a in args]
    )


def find_mutated_indices(copies: tuple[Any, ...], args: tuple[Any, ...]) -> tuple[int, ...]:
    """Return the indices at which `copies`, from `copy_arguments(args)`, have since changed."""
    return tuple(
        [
            i
            for i, arg in enumerate(args)
            if copies[i] is not arg and not is_identical(copies[i], arg)
        ]
    )
