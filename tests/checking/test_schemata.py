"""A merged function behaves as each of its mutants does when compiled alone."""

import ast

from course_utils.checking.locating.edits import list_edits
from course_utils.checking.locating.expression_edits import Scope, Tier
from course_utils.checking.locating.schemata import SELECTOR, can_merge, merge_mutants
from course_utils.checking.locating.trees import find_parents, replace_nodes

SOURCE = """
def sum_windows(n, k):
    total = 0
    for i in range(n - k + 1):
        for j in range(i, i + k):
            if j % 3 > 0:
                total += i * j
    return [total + extra for extra in range(k)]
"""


def compile_function(tree):
    namespace = {}
    exec(compile(ast.Module([tree], []), "<mutant>", "exec"), namespace)
    return namespace["sum_windows"]


def call_function(function):
    try:
        return function(5, 2)
    except Exception as error:
        return type(error)


def test_each_selected_mutant_returns_what_it_does_alone():
    [tree] = ast.parse(SOURCE).body
    parents, variables = find_parents(tree), dict.fromkeys(["n", "k", "i", "j", "total"], "int")
    statements = [node for node in parents if isinstance(node, ast.stmt)]
    types = {node: "int" for node in parents if isinstance(node, ast.BinOp)}
    scopes = dict.fromkeys(statements, Scope(types, variables, ["n", "k"]))
    edits = [edit.locate_nodes() for tier in Tier for edit in list_edits(parents, scopes, tier)]
    mutants = list(filter(can_merge, edits))
    expected = [call_function(compile_function(replace_nodes(tree, parents, x))) for x in mutants]

    merged, actual = compile_function(merge_mutants(tree, parents, mutants)), []
    for index in range(len(mutants) + 1):
        merged.__globals__[SELECTOR] = index
        actual.append(call_function(merged))

    assert len(set(map(str, expected))) > 20
    assert actual == [*expected, [19, 20]]  # 0*1 + 1*(1 + 2) + 2*2 + 3*4 = 19
