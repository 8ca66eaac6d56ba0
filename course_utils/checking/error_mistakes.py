"""Mistakes that any exercise can have, which one call's error or odd value proves by itself.

An error that many different mistakes cause, such as an index out of bounds, has no entry.
"""

import re
from functools import lru_cache

import numpy as np

from course_utils.checking.runner import CallResult
from course_utils.exercises import Mistake

# Matched against "ErrorName: message" or a value's description; the first match is used.
_PATTERNS = (
    (
        r"module 'numpy' has no attribute '(int|float|product)'|was removed in the NumPy",
        Mistake(
            "removed-numpy-alias",
            "Your function uses a name that NumPy has removed. Older tutorials still show it.",
            "The error names it. Does Python's own `int` or `float` do the job, or a newer"
            " spelling?",
        ),
    ),
    (
        r"^NameError",
        Mistake(
            "undefined-name",
            "Your function uses a name that is not defined.",
            "Is it spelt as where you made it? If it comes from elsewhere, has that code been run?",
        ),
    ),
    (
        r"^UnboundLocalError",
        Mistake(
            "unassigned-variable",
            "Your function reads a variable before it has given it a value.",
            "Does that name get a value on every path that leads to this line?",
        ),
    ),
    (
        r"builtin_function_or_method|object of type (method|function)$",
        Mistake(
            "missing-function-call",
            "Your function uses a method or a function itself, where it needs its result.",
            "A method does nothing until it is called. Are brackets missing?",
        ),
    ),
    (
        r"'(tuple|int|float|list|numpy\.\w+)' object is not callable",
        Mistake(
            "calls-a-value",
            "Your function puts round brackets after something that is not a function.",
            "`.shape` and `.size` take no brackets, an index takes square ones, and a product"
            " needs its `*`. Which is it here?",
        ),
    ),
    (
        r"Cannot interpret '\d+' as a data type",
        Mistake(
            "shape-not-a-tuple",
            "Your function passes a size where NumPy expects a `dtype`.",
            "`np.zeros` takes a shape as one argument. Does yours have its own brackets?",
        ),
    ),
    (
        r"float\d*' object cannot be interpreted as an integer|slice indices must be integers"
        r"|must be of integral type|indices must be integers or slices, not (numpy\.)?float"
        r"|only integers, slices|arrays used as indices must be of integer",
        Mistake(
            "float-as-index",
            "Your function uses something other than an `int` as a size or an index.",
            "Did a `float` come in? `/` always gives one, and so does a cell of an array of"
            " floats.",
        ),
    ),
    (
        r"truth value of an array",
        Mistake(
            "array-as-condition",
            "Your function asks whether a whole array is true, as `if`, `and` and Python's own"
            " `max` do.",
            "Which of NumPy's does the job: a method such as `.max()`, `np.maximum`, or `&`?",
        ),
    ),
    (
        r"setting an array element with a sequence\.$",
        Mistake(
            "array-into-one-cell",
            "Your function stores a whole array in a cell that holds one number.",
            "What should turn that array into a number? Python's own `sum` adds along one axis"
            " only.",
        ),
    ),
    (
        r"only integer scalar arrays",
        Mistake(
            "array-as-integer",
            "Your function passes an array where one whole number is needed, such as an axis or a"
            " size.",
            "Which argument is that? `np.max` takes one array, `np.maximum` two, and `np.stack`"
            " one list.",
        ),
    ),
    (
        r"Cannot cast ufunc .* from dtype\('float64'\) to dtype\('(u?int|bool)",
        Mistake(
            "integer-array",
            "Your function puts floats into an array that holds only whole numbers or truth"
            " values.",
            "How was that array made, and what is its `dtype`?",
        ),
    ),
    (
        r"bitwise_xor|for \^",
        Mistake(
            "xor-for-power",
            "Your function applies `^` to a float.",
            "In Python `^` is not a power. Which operator is?",
        ),
    ),
    (
        r"ufunc '(bitwise_and|bitwise_or|invert)'",
        Mistake(
            "and-on-floats",
            "Your function applies `&`, `|` or `~` to floats, and they need masks of True and"
            " False.",
            "Has each comparison its own brackets? Was each mask made with `dtype=bool`?",
        ),
    ),
    (
        r"values to unpack|cannot unpack non-iterable (int|numpy)",
        Mistake(
            "unpacks-wrong-count",
            "Your function has more names before an `=`, or fewer, than there are values after it.",
            "Print what you unpack. If it is a shape, how many axes has that array?",
        ),
    ),
    (
        r"too many indices for array|invalid index to scalar variable",
        Mistake(
            "too-many-indices",
            "Your function gives an array more indices than it has axes.",
            "What is that array's shape? Is there a comma where a slice needs a colon?",
        ),
    ),
    (
        r"list indices must be integers or slices, not tuple"
        r"|'list' object has no attribute '(shape|sum|mean|max|reshape|T)'"
        r"|unsupported operand type.* 'list'|can't multiply sequence",
        Mistake(
            "list-as-array",
            "Your function treats a list as if it were an array.",
            "Where is that list made, and what would turn it into an array?",
        ),
    ),
    (
        r"'numpy.ndarray' object has no attribute '(append|extend|index)'",
        Mistake(
            "array-as-list",
            "Your function treats an array as if it were a list.",
            "An array cannot grow. Could you make it full size at the start, or collect into a"
            " list?",
        ),
    ),
    (
        r"'(int|numpy.int64)' object is not iterable",
        Mistake(
            "loops-over-number",
            "Your function tries to loop over a single number.",
            "What turns a count into the indices below it?",
        ),
    ),
    (
        r"'list' object cannot be interpreted as an integer",
        Mistake(
            "list-as-integer",
            "Your function passes a list where a whole number, or a tuple of them, is needed.",
            "Several axes go in round brackets. And if you need the list's length, which function"
            " gives it?",
        ),
    ),
    (
        r"'tuple' object cannot be interpreted as an integer",
        Mistake(
            "range-of-shape",
            "Your function passes a tuple, such as a whole shape, where one whole number is"
            " needed.",
            "Which one of its numbers do you mean?",
        ),
    ),
    (
        r"missing \d+ required positional|positional arguments? but \d+ (was|were) given",
        Mistake(
            "wrong-argument-count",
            "A function is called with more arguments, or fewer, than it takes.",
            "The error names it. What does it take, by its `def` line or its `help`?",
        ),
    ),
    (
        r"^AttributeError: (?!'NoneType')",
        Mistake(
            "unknown-attribute",
            "Your function asks an object for something that it does not have.",
            "The error names both. Is the name spelt right, and is the object what you think it"
            " is?",
        ),
    ),
    (
        r"zero-size array|of an empty sequence|(into shape|from shape|shapes|\)) \((\d+,)*0[,)]",
        Mistake(
            "empty-slice",
            "Your function works on a slice that holds no cells.",
            "Print its two ends on this input. Does it start past the edge, or stop at `-0`,"
            " which is 0?",
        ),
    ),
)
REJECTS_VALID_INPUT = Mistake(
    "rejects-valid-input",
    "Your function stops itself, with `assert` or `raise`, on an input that the contract allows.",
    "What does that line demand? Must sizes divide evenly, for example, or be equal?",
)
_PATH_RETURNS_NOTHING = Mistake(
    "path-returns-nothing",
    "On some inputs your function hands nothing back, so its caller gets `None`.",
    "Follow this input through your `if`s. Which `return` does it reach?",
)
_EMPTY_RESULT = Mistake(
    "empty-result",
    "On some inputs, at least, your result holds no cells at all.",
    "Does a size come out as 0? Or does a slice end at `-p` with `p = 0`? `0:-0` holds nothing.",
)
# Beside wrong values, these are more likely a second effect of one mistake than a second mistake.
SYMPTOM_IDS = frozenset({"empty-slice", "empty-result", "too-many-indices", "array-into-one-cell"})
ERROR_MISTAKES = (
    *(mistake for _, mistake in _PATTERNS),
    REJECTS_VALID_INPUT,
    _PATH_RETURNS_NOTHING,
    _EMPTY_RESULT,
)


def find_error_mistake(call_result: CallResult) -> Mistake | None:
    """Return the mistake that the incorrect `call_result` proves, if there is one."""
    error_info, value = call_result.error_info, call_result.value
    if error_info is None:
        if value is None:
            return _PATH_RETURNS_NOTHING
        if isinstance(value, np.ndarray) and not value.size:
            return _EMPTY_RESULT
        return _match_pattern(value) if isinstance(value, str) else None
    statement = error_info.frames[-1].source if error_info.frames else ""
    is_raised = statement.startswith("raise ") and error_info.name in ("ValueError", "Exception")
    if is_raised or (statement.startswith("assert") and error_info.name == "AssertionError"):
        return REJECTS_VALID_INPUT
    return _match_pattern(f"{error_info.name}: {error_info.message}")


@lru_cache(maxsize=256)
def _match_pattern(text: str) -> Mistake | None:
    return next((mistake for pattern, mistake in _PATTERNS if re.search(pattern, text)), None)
