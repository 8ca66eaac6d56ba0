"""Capture an answer's output, and protect the process from its side effects."""

import builtins
import io
import random
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import partial, update_wrapper
from typing import Any, NoReturn, override

import numpy as np

from course_utils.checking.dependencies import patch_name
from course_utils.checking.tracer import mark_exempt_lines

MAX_PRINTED_CHARACTERS = 1000
_MAX_PRINTED_LINES = 24


class OutputCapture(io.TextIOBase):
    """A stream that keeps the start of what is written to it."""

    def __init__(self) -> None:
        self._text = ""

    @property
    def is_full(self) -> bool:
        return len(self._text) > MAX_PRINTED_CHARACTERS

    @override
    def write(self, text: str) -> int:
        mark_exempt_lines()
        if not self.is_full:
            self._text += text[: MAX_PRINTED_CHARACTERS + 1]
        return len(text)

    @override
    def close(self) -> None:
        """Stay open for the next call."""

    def take_text(self) -> str:
        """Return the captured text, truncated to the limits, and clear it."""
        if not self._text:
            return ""
        text, self._text = self._text, ""
        lines = text[:MAX_PRINTED_CHARACTERS].splitlines(keepends=True)
        start = "".join(lines[:_MAX_PRINTED_LINES])
        return text if start == text else f"{start.rstrip()}\n... (cut short)"


@contextmanager
def isolate_environment() -> Iterator[OutputCapture]:
    """Capture output, refuse input and exit, hide warnings, and restore the random state."""
    output = OutputCapture()
    with ExitStack() as undo:
        undo.callback(random.setstate, random.getstate())
        undo.callback(np.random.set_state, np.random.get_state())
        for context in (
            patch_name(vars(builtins), "input", _refuse_input),
            patch_name(
                vars(builtins),
                "print",
                update_wrapper(partial(_print_unless_full, print, output), print),
            ),
            patch_name(vars(sys), "stdin", io.StringIO()),
            redirect_stdout(output),
            redirect_stderr(output),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            undo.enter_context(context)
        # In a notebook `exit()` is IPython's, and would end the kernel.
        for namespace in (vars(builtins), vars(sys.modules["__main__"])):
            for name in namespace.keys() & {"exit", "quit"}:
                undo.enter_context(patch_name(namespace, name, _raise_system_exit))
        yield output


def _print_unless_full(
    print_values: Callable[..., None], output: OutputCapture, /, *values: object, **options: Any
) -> None:
    """Skip the slow formatting of arrays whose text would be discarded."""
    if output.is_full and (options.get("file") or sys.stdout) is output:
        mark_exempt_lines()
    else:
        print_values(*values, **options)


def _refuse_input(*_: object) -> NoReturn:
    raise EOFError("a check has nobody to ask; everything comes in the arguments")


def _raise_system_exit(*exit_code: object) -> NoReturn:
    raise SystemExit(*exit_code)
