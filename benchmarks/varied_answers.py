"""Wrong answers of every sort, from the tests' samples, as self-contained notebook cells."""

import builtins
import re
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType

from benchmarks.classes import build_answer
from course_utils.exercises import find_exercise, find_lesson_of
from course_utils.grading.extraction.statement import Source
from tests.answers import get_source, list_sorted_answers


def build_varied_answer(name, state, solved, stubs, rng):
    """Like `build_answer`, for any lesson and with any sort of mistake."""
    if state != "failed":
        return build_answer(name, state, solved, stubs, rng)
    return rng.choice(_list_wrong_cells(name))


@cache
def _list_wrong_cells(name):
    exercise, cells = find_exercise(name), []
    other_names = {other.name for other in find_lesson_of(exercise).exercises} - {name}
    for answer in list_sorted_answers():
        if answer.exercise == name and answer.mistakes is not None:
            definitions = dict.fromkeys([*exercise.calls, *vars(builtins)], "")
            with suppress(ValueError, KeyError):  # it has no `def`, or reads a closure
                _add_definition(name, answer.function, definitions)
                if not any(map(definitions.get, other_names)):
                    cells.append("\n".join(filter(None, reversed(definitions.values()))))
    return cells


def _add_definition(name, value, definitions):
    """Add the source of `value`, and of the globals that it reads, to `definitions`."""
    if isinstance(value, ModuleType):
        definitions[name] = f"import {value.__name__} as {name}"
    elif not isinstance(value, FunctionType):
        raise ValueError(name)
    elif not value.__module__.startswith("tests."):
        definitions[name] = f"from {value.__module__} import {value.__name__} as {name}"
    else:
        definitions[name] = source = re.sub(r"def \w+", f"def {name}", get_source(value), count=1)
        for key in sorted(Source(source, source, 1).read_names):
            if key not in definitions:
                _add_definition(key, value.__globals__[key], definitions)
