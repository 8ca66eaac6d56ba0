"""Serve a page's requests. Each runs in a new namespace, so a restarted worker loses nothing."""

import ast
import json
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from course_utils.browser.notebooks import extract_answers
from course_utils.browser.output import Output
from course_utils.browser.slicing import Cell, find_prerequisites, list_statements
from course_utils.browser.statements import parse_source
from course_utils.checking import check
from course_utils.checking.dependencies import wrap_reference
from course_utils.exercises import find_exercise

if TYPE_CHECKING:
    from course_utils.browser.explorers import LiveExplorer

type Response = dict[str, Any]

_SUBSTITUTION_NOTE = "`{}` is optional, so the course's version stands in until yours passes."


class Session:
    """One lesson. `answers` arguments map an exercise's name to the reader's source."""

    def __init__(self, cells_json: str) -> None:
        self._cells = [Cell(**fields) for fields in json.loads(cells_json)]
        self._explorers: dict[int, LiveExplorer] = {}
        for cell in self._cells:
            if cell.exercise:
                find_exercise(cell.exercise)  # imported now, outside a request's timeout

    def handle_request(self, method: str, arguments_json: str) -> str:
        """Call one of the methods below with keyword arguments, and return its result as JSON."""
        return json.dumps(getattr(self, method)(**json.loads(arguments_json)))

    def check_answer(self, index: int, answers: Mapping[str, str]) -> Response:
        """Run the answer at `index` and check it. Return its `status` and the feedback's `html`."""
        cells, output, namespace = self._insert_answers(answers), Output(), dict[str, Any]()
        name = str(cells[index].exercise)
        try:
            if (value := _execute_cell(cells, index, namespace, output)) is not None:
                output.display(value)
            if name not in namespace:
                raise NameError(f"the code must define a function called {name}")
        except BaseException as error:
            output.show_error(error, f"{name}: the code did not run.")
            return {"status": "failed", "html": output.render_html()}
        result, feedback = check(name, namespace[name]), Output()
        feedback.display(result)
        return {"status": result.status, "html": output.render_html() + feedback.render_html()}

    def run_cell(self, index: int, source: str, answers: Mapping[str, str]) -> Response:
        """Run `source` as the cell at `index`. Return its `html`, and any `explorer` state."""
        cells, output = self._insert_answers(answers), Output()
        cells[index] = Cell(source)
        response: Response = {}
        try:
            value = _execute_cell(cells, index, {}, output)
            if hasattr(value, "tour"):
                # Imported on demand, so that a check does not wait for the teaching package.
                explorer = import_module("course_utils.browser.explorers").LiveExplorer(value)
                self._explorers[index] = explorer
                response["explorer"] = explorer.render_state()
            elif value is not None:
                output.display(value)
        except BaseException as error:
            output.show_error(error, "The code stopped with an error.")
        return {**response, "html": output.render_html()}

    def update_explorer(self, index: int, name: str, value: Any) -> Response | None:
        """Move a control and return the new state, or None if the cell has not run here."""
        if index not in self._explorers:
            return None
        self._explorers[index].set_value(name, value)
        return self._explorers[index].render_state()

    def read_notebook(self, sources: list[str], own_indices: dict[str, int]) -> dict[str, str]:
        """Return the answers in a notebook; see `extract_answers`."""
        return extract_answers(self._cells, sources, own_indices)

    def _insert_answers(self, answers: Mapping[str, str]) -> list[Cell]:
        return [
            replace(cell, source=answers.get(cell.exercise or "", cell.source))
            for cell in self._cells
        ]


def _execute_cell(
    cells: Sequence[Cell], index: int, namespace: dict[str, Any], output: Output
) -> object:
    """Run `cells[index]` after its prerequisites, and return the value of its last expression."""
    filename = cells[index].get_filename(index)
    module = parse_source(cells[index].source, filename)
    _execute_prerequisites(cells, index, namespace, output)
    namespace["display"] = output.display
    last = module.body[-1] if module.body else None
    expression = ast.Expression(last.value) if isinstance(last, ast.Expr) else None
    if expression:
        module.body.pop()
    with redirect_stdout(output), redirect_stderr(output):
        exec(compile(module, filename, "exec"), namespace)
        return eval(compile(expression, filename, "eval"), namespace) if expression else None


def _execute_prerequisites(
    cells: Sequence[Cell], index: int, namespace: dict[str, Any], output: Output
) -> None:
    discarded = Output()
    namespace.update(__name__="__main__", display=discarded.display)
    replaceable_names = _find_replaceable_names(cells, index)
    for statement in find_prerequisites(cells, index):
        cell = cells[statement.cell_index]
        if cell.is_stored:
            continue
        filename = cell.get_filename(statement.cell_index)
        is_replaceable = cell.exercise in replaceable_names
        try:
            with redirect_stdout(discarded), redirect_stderr(discarded):
                if cell.exercise:  # parsed again, as linecache may hold another version
                    exec(compile(parse_source(cell.source, filename), filename, "exec"), namespace)
                elif statement.code:
                    exec(statement.code, namespace)
        except BaseException as error:
            if not is_replaceable:
                subject = f"your {cell.exercise}" if cell.exercise else "earlier code"
                output.show_error(error, f"This needs {subject}, which has an error.")
        if is_replaceable:
            _replace_failing_answer(str(cell.exercise), namespace, output)


def _find_replaceable_names(cells: Sequence[Cell], index: int) -> set[str]:
    """Return the optional exercises whose reference versions `cells[index]` may run on."""
    optional_names = {cell.exercise for cell in cells if cell.exercise and cell.is_optional}
    if name := cells[index].exercise:
        return optional_names.intersection(find_exercise(name).calls)  # as in grading
    # A cell that names an exercise is about the reader's own answer to it.
    return optional_names.difference(*(each.read for each in list_statements(index, cells[index])))


def _replace_failing_answer(name: str, namespace: dict[str, Any], output: Output) -> None:
    """Bind the exercise `name` to its reference version, unless its answer passes."""
    answer = namespace.get(name)
    if not check(name, answer):
        namespace[name] = wrap_reference(find_exercise(name), answer)
        output.show_note(_SUBSTITUTION_NOTE.format(name))
