"""Bound the steps and the memory of edited code by counting, so that every run is repeatable."""

import ast
import itertools
import math
import operator
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.lib.stride_tricks import as_strided

from course_utils.checking.locating.trees import (
    Replacement,
    build_call,
    build_call_statement,
    copy_node,
    get_base,
    map_children,
    set_position,
)
from course_utils.exercises import Args
from course_utils.ops.windows import Array

_MAX_INTEGER_BITS = 256
_MAX_EXPONENT = 1100  # reaches the limits of a float
_GROWING_OPERATORS = {ast.Mult: "__multiply", ast.Pow: "__power", ast.LShift: "__shift"}
_BROADCASTING_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
}
_SHAPE_FUNCTION_NAMES = frozenset(("zeros", "ones", "empty", "full"))
# These allocate nothing in proportion to an integer argument.
_SCALAR_FUNCTIONS = frozenset(
    map(id, (abs, divmod, float, int, isinstance, max, min, str, sum, math.ceil, math.floor))
) | frozenset(map(id, (math.prod, np.prod, np.maximum, np.minimum, np.floor, np.ceil)))
_SCALAR_FUNCTIONS |= frozenset(
    map(id, (np.array, np.asarray, np.concatenate, list, tuple, zip, len))
)
_SIZED_TYPES = frozenset((list, tuple, str, dict, set, range))
_ENDLESS_TYPES = frozenset((itertools.count, itertools.cycle, itertools.repeat))


class LimitExceeded(BaseException):
    """Guarded code took too many steps, or was about to build too large a value."""


class Limits:
    """The hooks that guarded code calls. `start_call` scales them to one call's arguments."""

    def __init__(self) -> None:
        self.step_count = 0  # of all calls
        self.has_built_empty_array = False
        self._max_step_count = self._max_size = self._max_integer = 0
        self.hooks: dict[str, Any] = {
            "__step": self._count_step,
            "__value": self._check_value,
            "__bind": self._bind_call,
            "__multiply": self._multiply_values,
            "__power": partial(self._apply_exponent, operator.pow),
            "__shift": partial(self._apply_exponent, operator.lshift),
        }
        for kind, function in _BROADCASTING_OPERATORS.items():
            self.hooks[f"__{kind.__name__}"] = partial(self._apply_operator, function)

    def start_call(self, args: Args) -> None:
        """Set the limits for a call with `args`."""
        cell_count = sum(arg.size for arg in args if isinstance(arg, np.ndarray))
        integer_sum = sum(abs(arg) for arg in args if isinstance(arg, int))
        self._max_step_count = (
            self.step_count + 300 + 100 * cell_count + 10 * min(integer_sum, 5000)
        )
        self._max_size = 2000 + 64 * cell_count
        self._max_integer = 100 + 8 * (cell_count + min(integer_sum, 5000))

    def _count_step(self) -> bool:
        self.step_count += 1
        if self.step_count > self._max_step_count:
            raise LimitExceeded
        return True

    def _check_value(self, value: Any) -> Any:
        kind = type(value)
        if kind is int:
            is_too_large = value.bit_length() > _MAX_INTEGER_BITS
        elif kind is np.ndarray:
            is_too_large = value.size > self._max_size
        elif kind is list or kind is tuple:
            is_too_large = _is_nested_too_large(value, self._max_size)
        elif kind in _SIZED_TYPES:
            is_too_large = len(value) > self._max_size
        else:
            is_too_large = kind in _ENDLESS_TYPES
        if is_too_large:
            raise LimitExceeded
        return value

    def _bind_call(self, function: Any, /, *args: Any, **keywords: Any) -> Callable[[], Any]:
        """Return the call as a `partial`, so that its caller is still the student's frame."""
        self._count_step()
        # Operators and subscripts unroll a list too, so none may come to hold itself.
        owner = getattr(function, "__self__", None)
        if type(owner) is list and _contains_list(args, owner):
            raise LimitExceeded
        if function is print or function is time.sleep:
            return type(None)
        if function is as_strided:
            return partial(self._build_strided_view, *args, **keywords)
        takes_sizes = id(function) not in _SCALAR_FUNCTIONS and not (
            type(function) is FunctionType and "__step" in function.__globals__
        )
        for value in (*args, *keywords.values()) if keywords else args:
            self._check_value(value)
            if takes_sizes:
                self._check_size_argument(value)
        if _estimate_result_size(function, (*args, *keywords.values())) > self._max_size:
            raise LimitExceeded
        if function is np.pad and args:
            widths = args[1] if len(args) > 1 else keywords.get("pad_width", 0)
            array_shape = np.shape(args[0])
            added = np.broadcast_to(widths, (len(array_shape), 2)).sum(axis=1)
            self._check_size_argument(tuple((added + array_shape).tolist()))
        if function is np.empty or function is np.empty_like:
            return partial(self._build_empty_array, function, *args, **keywords)
        return partial(function, *args, **keywords)

    def _build_strided_view(self, x: Array, *args: Any, **keywords: Any) -> Any:
        """Refuse a view outside the memory of `x`, which could crash the process."""
        view = as_strided(x, *args, **keywords)
        (start, stop), (min_start, max_stop) = byte_bounds(view), byte_bounds(x)
        if view.size and (start < min_start or stop > max_stop):
            raise LimitExceeded
        return self._check_value(view)

    def _build_empty_array(self, function: Any, /, *args: Any, **keywords: Any) -> Any:
        """Fill the array, so that no result depends on what the memory held before."""
        self.has_built_empty_array = True
        array = function(*args, **keywords)
        array.fill(np.nan if array.dtype.kind == "f" else 99)
        return array

    def _check_size_argument(self, value: object) -> None:
        if isinstance(value, int | np.integer):
            if abs(int(value)) > self._max_integer:
                raise LimitExceeded
        elif type(value) is tuple or (type(value) is list and len(value) <= 6):
            sizes = [abs(int(size)) or 1 for size in value if isinstance(size, int | np.integer)]
            if math.prod(sizes) > self._max_size:
                raise LimitExceeded

    def _apply_operator(self, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if (
            type(left) is type(right) is np.ndarray
            and left.size * right.size > self._max_size  # a quick upper bound
            and _compute_broadcast_size((left, right)) > self._max_size
        ):
            raise LimitExceeded
        return function(left, right)

    def _multiply_values(self, left: Any, right: Any) -> Any:
        if type(left) in _SIZED_TYPES or type(right) in _SIZED_TYPES:
            items, count = (left, right) if type(left) in _SIZED_TYPES else (right, left)
            self._check_size_argument((len(items), count))
        return self._check_value(self._apply_operator(operator.mul, left, right))

    def _apply_exponent(self, function: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
        if isinstance(right, int) and right > _MAX_EXPONENT:
            raise LimitExceeded
        return self._check_value(self._apply_operator(function, left, right))


def _compute_broadcast_size(values: Sequence[Any]) -> int:
    """Return 0 for incompatible shapes, so that the operation raises its own error."""
    try:
        return np.broadcast(0, *[x for x in values if type(x) is np.ndarray]).size
    except ValueError:
        return 0


def _estimate_result_size(function: Any, args: Sequence[Any]) -> float:
    """Return the cell count of a result that can be far larger than `args`, or else 0."""
    if isinstance(function, np.ufunc) or function is np.where:
        return _compute_broadcast_size(args)
    if type(owner := getattr(function, "__self__", None)) is np.ndarray:
        args = (owner, *args)
    match getattr(function, "__name__", ""), args:
        case "kron" | "outer" | "meshgrid", [left, right, *_]:
            return np.size(left) * np.size(right)
        case "tile", [array, counts, *_]:
            return np.size(array) * float(np.prod(counts, dtype=float))
        case "repeat", [array, counts, *_]:
            return np.size(array) * float(np.max(counts, initial=0))
        case "eye" | "identity" | "tri", [int() | np.integer() as size, *_]:
            return int(size) ** 2
        case name, [np.ndarray() as shape, *_] if name in _SHAPE_FUNCTION_NAMES:
            return float(np.prod(shape, dtype=float)) if shape.dtype.kind in "iu" else 0
    return 0


def _is_nested_too_large(items: Sequence[Any], max_size: int) -> bool:
    """Count as NumPy would unroll `items`: a list that holds itself is endless."""
    pending = [items]
    while pending and max_size >= 0:
        current = pending.pop()
        max_size -= len(current)
        for item in current:
            if type(item) is list or type(item) is tuple:
                pending.append(item)
            elif type(item) is np.ndarray:
                max_size -= item.size
    return max_size < 0


def _contains_list(value: object, target: object) -> bool:
    return value is target or (
        isinstance(value, list | tuple) and any(_contains_list(item, target) for item in value)
    )


class GuardInserter:
    """Rewrites trees to call the hooks of `Limits`. A subtree seen before costs nothing."""

    def __init__(self) -> None:
        self._guarded: dict[ast.AST, Replacement] = {}

    def insert_guards(self, tree: ast.AST) -> ast.AST:
        """Return the function `tree` with guards."""
        guarded = self._transform_node(tree)
        assert isinstance(guarded, ast.AST)
        return guarded

    def _transform_node(self, node: ast.AST) -> Replacement:
        if not node._fields or isinstance(node, ast.Name | ast.Constant):
            return node
        if node not in self._guarded:
            self._guarded[node] = _add_guard(map_children(node, self._transform_node))
        return self._guarded[node]


def _add_guard(node: ast.AST) -> Replacement:
    match node:
        case ast.For(body=body) | ast.While(body=body):
            return copy_node(node, body=[build_call_statement("__step", body[0]), *body])
        case ast.comprehension(target=target, ifs=conditions):
            return copy_node(node, ifs=[build_call("__step", target), *conditions])
        case ast.Call(ast.Name(name)) if name.startswith("__"):  # a hook
            return node
        case ast.Call(function, args, keywords):
            bound = copy_node(build_call("__bind", node, function, *args), keywords=keywords)
            return copy_node(node, func=bound, args=[], keywords=[])
        case ast.BinOp(left, op, right) if type(op) in _GROWING_OPERATORS:
            return build_call(_GROWING_OPERATORS[type(op)], node, left, right)
        case ast.BinOp(left, op, right) if type(op) in _BROADCASTING_OPERATORS:
            return build_call(f"__{type(op).__name__}", node, left, right)
        case ast.Assign([ast.Subscript() as target], ast.Name() | ast.List() | ast.Tuple()):
            base = get_base(target)
            is_name = isinstance(base, ast.Name)
            return [node, build_call_statement("__value", node, base)] if is_name else node
        case ast.Assign(value=ast.BinOp() | ast.Call() | ast.List() | ast.JoinedStr() as value):
            return copy_node(node, value=build_call("__value", node, value))
        case ast.AugAssign(target, op, value):
            loaded = copy_node(target, ctx=ast.Load())
            if type(op) not in _GROWING_OPERATORS:
                is_name = isinstance(target, ast.Name)
                return [node, build_call_statement("__value", node, loaded)] if is_name else node
            # The operation is tried out of place first, on an operand that is evaluated once.
            stored, operand = (ast.Name("__operand", ctx) for ctx in (ast.Store(), ast.Load()))
            return [
                set_position(ast.Assign([stored], value), node),
                build_call_statement(
                    _GROWING_OPERATORS[type(op)], node, loaded, set_position(operand, node)
                ),
                copy_node(node, value=operand),
            ]
        case ast.ExceptHandler(type=None | ast.Name("BaseException")):  # would catch an interrupt
            return copy_node(node, type=set_position(ast.Name("Exception"), node))
    return node
