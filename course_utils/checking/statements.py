"""Read a student's source to tell assertions and output from the statements that compute.

This can only make a check more generous: code without source in `linecache` runs as it is.
"""

import ast
import linecache
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from types import CodeType
from typing import override

from course_utils.checking.reachability import find_student_functions
from course_utils.checking.tracer import SourceLine

_GUARD_STATEMENTS = (ast.Assert, ast.Raise, ast.Expr)  # Expr: `np.testing.assert_allclose(...)`
_ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign)
_BLOCK_STATEMENTS = (ast.For, ast.If, ast.With)


def count_charged_lines(
    line_counts: Mapping[SourceLine, int], exempt_lines: Collection[SourceLine]
) -> int:
    """Sum `line_counts`, without assertions, output (`exempt_lines`) and loops of only those."""
    free_lines = {
        filename: _find_unbudgeted_lines(
            _read_source(filename), _select_lines(exempt_lines, filename)
        )
        for filename in {filename for filename, _ in line_counts}
    }
    return sum(
        count for (filename, line), count in line_counts.items() if line not in free_lines[filename]
    )


@contextmanager
def ignore_assertions(
    answer: object, reference_lines: Collection[SourceLine] | None = None
) -> Iterator[None]:
    """Within the context, failed assertions do not end the code that `answer` reaches.

    With `reference_lines`, this applies only to assertions about what those lines compute.
    """
    with ExitStack() as undo:
        for function in find_student_functions(answer):
            code = function.__code__
            filename = code.co_filename
            lines = None if reference_lines is None else _select_lines(reference_lines, filename)
            variants = _compile_without_assertions(_read_source(filename), filename, lines)
            variant = variants.get((code.co_qualname, code.co_firstlineno))
            if variant and variant.co_freevars == code.co_freevars and code.co_name != "<lambda>":
                undo.callback(setattr, function, "__code__", code)
                function.__code__ = variant
        yield


def _read_source(filename: str) -> str:
    return "".join(linecache.getlines(filename))


def _select_lines(lines: Collection[SourceLine], filename: str) -> frozenset[int]:
    return frozenset(number for name, number in lines if name == filename)


def parse_source(source: str) -> ast.Module:
    """Return the tree of `source`, which is empty if that is not Python."""
    try:
        return ast.parse(source)
    except SyntaxError:  # a cell stored with its magics
        return ast.Module([], [])


def _get_line_range(node: ast.stmt | ast.expr) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


@lru_cache(maxsize=64)
def _find_unbudgeted_lines(source: str, exempt_lines: frozenset[int]) -> frozenset[int]:
    statements = [node for node in ast.walk(parse_source(source)) if isinstance(node, ast.stmt)]
    statement_counts = Counter(statement.lineno for statement in statements)

    def is_free(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assert() | ast.Raise() | ast.Pass():
                return True
            case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name))) if name.startswith(
                "assert"
            ):
                return True
        if isinstance(statement, _BLOCK_STATEMENTS):
            return all(map(is_free, [*statement.body, *getattr(statement, "orelse", ())]))
        return (
            isinstance(statement, (ast.Expr, *_ASSIGNMENTS))
            and not exempt_lines.isdisjoint(_get_line_range(statement))
            # On a shared line, `print(i); total += i`, the output is the expression.
            and (isinstance(statement, ast.Expr) or statement_counts[statement.lineno] == 1)
        )

    free_lines: set[int] = set()
    charged_lines: set[int] = set()  # a line can hold statements of both kinds
    for statement in statements:
        if is_free(statement):
            free_lines.update(_get_line_range(statement))
        else:
            charged_lines.add(statement.lineno)
    return frozenset(free_lines - charged_lines)


@lru_cache(maxsize=64)
def _compile_without_assertions(
    source: str, filename: str, reference_lines: frozenset[int] | None
) -> dict[tuple[str, int], CodeType]:
    """Return the file's code objects by qualified name and first line."""
    tree = parse_source(source)
    ast.fix_missing_locations(_ReferenceGuardSuppressor(reference_lines).visit(tree))
    try:
        pending = [compile(tree, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)]
    except SyntaxError:
        return {}
    variants = {}
    while pending:
        code = pending.pop()
        variants[code.co_qualname, code.co_firstlineno] = code
        pending += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    return variants


class _ReferenceGuardSuppressor(ast.NodeTransformer):
    """Wraps guard statements in `try`: all, or those that depend on `reference_lines`."""

    def __init__(self, reference_lines: frozenset[int] | None) -> None:
        self._reference_lines = reference_lines
        self._reference_names: set[str] = set()

    @override
    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, _ASSIGNMENTS) and self._depends_on_reference(node):
            self._reference_names |= _find_names(node, ast.Store)
        if not (isinstance(node, _GUARD_STATEMENTS) and self._depends_on_reference(node)):
            return self.generic_visit(node)
        ignored = Exception if self._reference_lines is None else AssertionError
        handler = ast.ExceptHandler(ast.Name(ignored.__name__), None, [ast.Pass()])
        return ast.copy_location(ast.Try([node], [handler], [], []), node)

    def _depends_on_reference(self, statement: ast.stmt) -> bool:
        return (
            self._reference_lines is None
            or not self._reference_lines.isdisjoint(_get_line_range(statement))
            or not self._reference_names.isdisjoint(_find_names(statement, ast.Load))
        )


def _find_names(statement: ast.stmt, context: type[ast.expr_context]) -> set[str]:
    nodes = ast.walk(statement)
    return {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is context}
