"""Serialize calls and their results, for running and scoring in different processes."""

import io
import pickle
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import Any

import numpy as np

from course_utils.checking.environment import MAX_PRINTED_CHARACTERS
from course_utils.checking.runner import (
    MAX_FRAME_COUNT,
    MAX_MESSAGE_LENGTH,
    MAX_NAME_LENGTH,
    MAX_SOURCE_LENGTH,
    CallResult,
    ErrorInfo,
    ErrorKind,
    StackFrame,
)
from course_utils.checking.values import (
    MAX_AXIS_COUNT,
    MAX_PART_COUNT,
    Layout,
    Value,
    copy_with_layout,
    get_layout,
)
from course_utils.exercises import Args
from course_utils.ops.windows import Array

_MAX_ARGUMENT_COUNT = 20
_MAX_DESCRIPTION_LENGTH = 100
_MAX_PRINTED_LENGTH = MAX_PRINTED_CHARACTERS + 20  # with the truncation notice


def dump_calls(calls: Iterable[Args]) -> bytes:
    """Return a pickle of the argument tuples `calls`. A function is stored by name."""
    _CallPickler(file := io.BytesIO()).dump(list(calls))
    return file.getvalue()


def load_calls(data: bytes) -> list[Args]:
    """Invert `dump_calls`. `data` comes from the grader and is trusted."""
    return pickle.loads(data)


def dump_call_results(call_results: Iterable[CallResult]) -> list[Any]:
    """Return `call_results` as JSON data."""
    return [
        {
            "value": _dump_value(result.value),
            "error": result.error_info and _dump_error_info(result.error_info),
            "mutated_indices": list(result.mutated_indices),
            "printed": result.printed,
            "line_count": result.line_count,
            "depends_on_reference": result.depends_on_reference,
            "is_overwritten": result.is_overwritten,
        }
        for result in call_results
    ]


def load_call_results(data: Any) -> tuple[CallResult, ...]:
    """Invert `dump_call_results`. `data` is untrusted: any other form raises ValueError."""
    try:
        return tuple(map(_load_call_result, require_type(data, list)))
    except (TypeError, KeyError, OverflowError) as error:
        raise ValueError(f"invalid call results: {error!r}") from error


class _CallPickler(pickle.Pickler):
    """Keeps an array's layout, which NumPy's own pickle does not."""

    def reducer_override(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return NotImplemented
        return _build_argument, (value.shape, value.dtype.str, value.tobytes(), get_layout(value))


def _build_argument(shape: tuple[int, ...], dtype: str, data: bytes, layout: Layout) -> Array:
    array = np.ndarray(shape, dtype, data)
    return array if layout is Layout.ROWS else copy_with_layout(array, layout)


def _dump_value(value: Value) -> Any:
    if isinstance(value, np.ndarray):
        return {
            "type": "int64" if value.dtype.kind == "i" else "float64",  # `dtype.name` is slow
            "shape": value.shape,
            "bytes": b64encode(value.tobytes()).decode(),
        }
    return [_dump_value(part) for part in value] if isinstance(value, tuple) else value


def _load_value(data: Any, is_nested: bool = False) -> Value:
    if isinstance(data, list) and len(data) <= MAX_PART_COUNT and not is_nested:
        return tuple(_load_value(part, is_nested=True) for part in data)
    if not isinstance(data, dict):
        return None if data is None else load_text(data, _MAX_DESCRIPTION_LENGTH)
    if data["type"] not in ("int64", "float64") or len(data["shape"]) > MAX_AXIS_COUNT:
        raise TypeError(f"expected an int64 or float64 array of at most {MAX_AXIS_COUNT} axes")
    return np.frombuffer(b64decode(data["bytes"]), data["type"]).reshape(data["shape"])


def _load_call_result(data: Any) -> CallResult:
    indices = data["mutated_indices"][:_MAX_ARGUMENT_COUNT]
    return CallResult(
        _load_value(data["value"]),
        None if data["error"] is None else _load_error_info(data["error"]),
        tuple(require_type(index, int) for index in indices),
        load_text(data["printed"], _MAX_PRINTED_LENGTH),
        require_type(data["line_count"], int),
        require_type(data["depends_on_reference"], bool),
        require_type(data["is_overwritten"], bool),
    )


def _dump_error_info(error_info: ErrorInfo) -> dict[str, Any]:
    return {
        "kind": error_info.kind.value,
        "name": error_info.name,
        "message": error_info.message,
        "frames": [frame._asdict() for frame in error_info.frames],
    }


def _load_error_info(data: Any) -> ErrorInfo:
    return ErrorInfo(
        load_text(data["name"], MAX_NAME_LENGTH),
        load_text(data["message"], MAX_MESSAGE_LENGTH),
        tuple(map(_load_frame, data["frames"][:MAX_FRAME_COUNT])),
        ErrorKind(load_text(data["kind"], MAX_NAME_LENGTH)),
    )


def _load_frame(data: Any) -> StackFrame:
    return StackFrame(
        load_text(data["function"], MAX_NAME_LENGTH),
        require_type(data["line"], int),
        load_text(data["source"], MAX_SOURCE_LENGTH),
    )


def load_text(data: Any, max_length: int) -> str:
    """Return the untrusted string `data`, cut to `max_length`. Raises TypeError for any other."""
    # JSON can carry a lone surrogate, which cannot be written to a page.
    return require_type(data, str)[:max_length].encode(errors="replace").decode()


def require_type[T](data: Any, expected_type: type[T]) -> T:
    """Return `data`. Raises TypeError unless it is exactly of `expected_type`."""
    if type(data) is not expected_type:
        raise TypeError(f"expected {expected_type.__name__}, got {type(data).__name__}")
    return data
