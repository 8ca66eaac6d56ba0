"""Run an exercise's model with a mistake's options, and compare the result with an answer's."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Self

from course_utils.checking.cases import Case
from course_utils.checking.runner import CallResult, ErrorInfo
from course_utils.checking.values import Value, is_identical, normalize_value
from course_utils.exercises.declaration import Args, ExactError, Options, Unspecified

# An option that the model never receives: a function of (its value, the arguments).
RESULT_TRANSFORM = "result_transform"


class Simulation(NamedTuple):
    """Options in a hashable form, prepared once for many cases."""

    model_options: frozenset[tuple[str, Any]]
    transform: Callable[[Value, Args], Value] | None

    @classmethod
    def from_options(cls, options: Options) -> Self:
        model_options = dict(options)
        transform = model_options.pop(RESULT_TRANSFORM, None)
        return cls(frozenset(model_options.items()), transform)


def simulate_call(case: Case, simulation: Simulation) -> CallResult | None:
    """Return the result of `simulation` on `case`, or None where that is unspecified."""
    result = run_model(case, simulation.model_options)
    if result is None or result.error_info or simulation.transform is None:
        return result
    try:
        return CallResult(simulation.transform(result.value, case.args))
    except (IndexError, ValueError) as error:
        return CallResult(error_info=ErrorInfo(type(error).__name__, str(error)))


@lru_cache(maxsize=2**13)
def run_model(case: Case, options: frozenset[tuple[str, Any]]) -> CallResult | None:
    """Return `simulate_call`'s result for the model's own `options`, from a cache."""
    try:
        return CallResult(normalize_value(case.exercise.model(*case.args, **dict(options))))
    except Unspecified:
        return None
    except ExactError as error:
        cause = error.__cause__
        return CallResult(error_info=ErrorInfo(type(cause).__name__, str(cause)))
    except Exception as error:
        return CallResult(error_info=ErrorInfo(type(error).__name__))


def is_same_behaviour(case: Case, actual: CallResult, modelled: CallResult) -> bool:
    """Return whether `actual` and `modelled` are the same value or error on `case`."""
    if actual.error_info and modelled.error_info:
        message = modelled.error_info.message
        return actual.error_info.name == modelled.error_info.name and (
            not message or _extract_sizes(message) == _extract_sizes(actual.error_info.message)
        )
    if actual.error_info or modelled.error_info:
        return False
    if not case.arrays:
        return is_identical(actual.value, modelled.value)  # for a count, 2 and 2.0 differ
    return case.is_close(actual.value, modelled.value)


@lru_cache(maxsize=1024)
def _extract_sizes(message: str) -> frozenset[str]:
    """Return the shapes and indices in `message`, which equivalent code has in common."""
    # `img[i][j]` and `img[i, j]` name different axes, and `+=` repeats its first operand's shape.
    return frozenset(re.findall(r"\([\d,]*\)|-?\d+", re.sub(r"axis \d+| ", "", message)))
