"""Merge many mutants of a function into one tree, since compiling each would cost the most."""

import ast
from collections import defaultdict
from collections.abc import Sequence

from course_utils.checking.locating.trees import (
    Parents,
    Replacement,
    Replacements,
    iter_ancestors,
    map_children,
    replace_nodes,
    set_position,
)

SELECTOR = "__mutant"  # the global that holds the index of the active mutant


def can_merge(replacements: Replacements) -> bool:
    """Return whether only values change. A new statement or target changes the local names."""
    return all(
        isinstance(node, ast.expr) and not isinstance(getattr(node, "ctx", None), ast.Store)
        for node in replacements
    )


def merge_mutants(
    tree: ast.FunctionDef, parents: Parents, mutants: Sequence[Replacements]
) -> ast.FunctionDef:
    """Return a function that behaves as `tree` with `mutants[SELECTOR]` applied."""
    branches = defaultdict[ast.AST, list[tuple[int, Replacement]]](list)
    for index, replacements in enumerate(mutants):
        for node in dict.fromkeys(_find_branch_node(old, parents) for old in replacements):
            new = replacements.get(node) or replace_nodes(node, parents, replacements)
            branches[node].append((index, new))
    ancestors = {ancestor for node in branches for ancestor in iter_ancestors(node, parents)}

    def rebuild_node(node: ast.AST) -> ast.AST:
        result = map_children(node, rebuild_node) if node in ancestors else node
        for index, new in branches.get(node, ()):
            result = set_position(_build_branch(index, new, result), node)
        return result

    return map_children(tree, rebuild_node)


def _find_branch_node(node: ast.AST, parents: Parents) -> ast.AST:
    """Return the statement around the expression `node`, or only its header if it has a block."""
    while not isinstance(parent := parents[node], ast.stmt):
        node = parent
    match parent:
        case ast.For(iter=header) | ast.If(test=header) | ast.While(test=header) if header is node:
            return node
    return parent


def _build_branch(index: int, selected: Replacement, other: ast.AST) -> ast.AST:
    test = ast.Compare(ast.Name(SELECTOR), [ast.Eq()], [ast.Constant(index)])
    if isinstance(selected, ast.expr) and isinstance(other, ast.expr):
        return ast.IfExp(test, selected, other)
    assert isinstance(selected, ast.stmt) and isinstance(other, ast.stmt)
    return ast.If(test, [selected], [other])
