"""Call guarded copies of a program, as written or with edited functions."""

import ast
from collections.abc import Callable, Mapping
from types import CodeType
from typing import Any

from course_utils.checking.locating.guards import GuardInserter, LimitExceeded, Limits
from course_utils.checking.locating.program import Program, SourceFunction
from course_utils.checking.reachability import Namespace
from course_utils.checking.runner import CallResult, ErrorInfo, ErrorKind
from course_utils.checking.tracer import is_user_interrupt
from course_utils.checking.values import copy_arguments, find_mutated_indices, normalize_value
from course_utils.exercises import Args

type Trees = Mapping[SourceFunction, ast.FunctionDef]
type Codes = dict[SourceFunction, CodeType]


class CopyFactory:
    """Builds copies of `program`, which share one `limits`."""

    def __init__(self, program: Program) -> None:
        self.program, self.limits = program, Limits()
        self._insert_guards = GuardInserter().insert_guards
        self._codes = self.compile_trees({f: f.tree for f in program.functions})

    def build_copy(self, trees: Trees, hooks: Namespace | None = None) -> Callable[..., Any]:
        """Return the answer with `trees` for those functions, and `hooks` among its globals.

        Raises SyntaxError or ValueError if a tree is invalid.
        """
        return self.bind_codes(self.compile_trees(trees), hooks or {})

    def compile_trees(self, trees: Trees) -> Codes:
        """Return the guarded code of each of `trees`. Raises as `build_copy` does."""
        return {f: f.compile_tree(self._insert_guards(tree)) for f, tree in trees.items()}

    def bind_codes(self, codes: Codes, hooks: Namespace) -> Callable[..., Any]:
        """Like `build_copy`, from the result of `compile_trees`."""
        answer = self.program.build_answer(self._codes | codes, self.limits.hooks | hooks)
        start_call = self.limits.start_call

        def call_within_limits(*args: Any) -> Any:
            start_call(args)
            return answer(*args)

        return call_within_limits


def call_copy(function: Callable[..., Any], args: Args) -> CallResult:
    """Call `function` on copies of `args`. Only the user's interrupt is raised."""
    return call_with_copies(function, copy_arguments(args), args)


def call_with_copies(function: Callable[..., Any], copies: Args, args: Args) -> CallResult:
    """Like `call_copy`, with `copies` of `args` that the caller made."""
    try:
        value = normalize_value(function(*copies))
    except LimitExceeded:
        return CallResult(error_info=ErrorInfo(ErrorKind.TIMEOUT.value, kind=ErrorKind.TIMEOUT))
    except BaseException as error:
        if is_user_interrupt(error):
            raise
        return CallResult(error_info=ErrorInfo(type(error).__name__))
    return CallResult(value, mutated_indices=find_mutated_indices(copies, args))
