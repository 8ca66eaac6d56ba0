"""Which earlier statements a cell needs. Running only those spares a phone the whole lesson."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from course_utils.browser.statements import COMPILE_ERRORS, Statement, split_cell


@dataclass(frozen=True)
class Cell:
    source: str
    exercise: str | None = None  # the exercise that it answers
    is_stored: bool = False  # it never runs in the browser
    is_optional: bool = False  # the assignment drops its exercise

    def get_filename(self, index: int) -> str:
        return f"<{self.exercise or f'cell {index}'}>"


@lru_cache(maxsize=1024)
def list_statements(index: int, cell: Cell) -> list[Statement]:
    """Return the statements of the cell at `index`. An answer is one statement, valid or not."""
    try:
        return split_cell(index, cell.source, cell.get_filename(index), whole=bool(cell.exercise))
    except COMPILE_ERRORS:
        return [Statement(index, cell.source, bound=frozenset(filter(None, [cell.exercise])))]


def find_prerequisites(cells: Sequence[Cell], index: int) -> list[Statement]:
    """Return, in order, the statements before `cells[index]` that it depends on."""
    origins: dict[str, list[Statement]] = {}
    dependencies: dict[Statement, set[Statement]] = {}
    for cell_index, cell in enumerate(cells[: index + 1]):
        for statement in list_statements(cell_index, cell):
            dependencies[statement] = _resolve_names(statement.read, origins)
            origins |= {name: [statement] for name in statement.bound}
            for name in statement.mutated & origins.keys():
                if not origins[name][0].is_import:
                    origins[name].append(statement)
    own = [statement for statement in dependencies if statement.cell_index == index]
    # The functions that the cell defines may be called afterwards, as a check does.
    required = {*own, *_resolve_names((name for each in own for name in each.deferred), origins)}
    for statement in reversed(dependencies):
        if statement in required:
            required |= dependencies[statement]
    return [each for each in dependencies if each in required and each.cell_index < index]


def _resolve_names(names: Iterable[str], origins: dict[str, list[Statement]]) -> set[Statement]:
    """Return the statements that gave `names` their values, and those that their functions read."""
    pending, resolved = list(names), set[Statement]()
    while pending:
        for statement in origins.get(pending.pop(), ()):
            if statement not in resolved:
                resolved.add(statement)
                pending += statement.deferred
    return resolved
