"""The contents and the lessons as MyST Markdown."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

from markupsafe import Markup
from nbformat import NotebookNode

from course_utils.checking.api import build_hint_blocks
from course_utils.checking.blocks import Paragraph
from course_utils.exercises import Lesson
from course_utils.grading.config import Settings
from course_utils.publishing.editions import Editions, serialize_notebook
from course_utils.publishing.site.code_blocks import render_code
from course_utils.publishing.site.outputs import has_tour, is_attributed_to_reader, render_outputs
from course_utils.publishing.site.prose import (
    embed_html,
    link_lessons,
    render_listings,
    split_first_paragraph,
)
from course_utils.publishing.site.roles import CodeCell, Role, classify_cells
from course_utils.publishing.site.templating import render_template

_OUTCOME_START = '<details class="outcome"><summary>Show what happens</summary>'


@dataclass(frozen=True)
class PageOptions:
    lessons: Sequence[Lesson]
    script_path: str  # the directory of the live scripts, relative to the site
    has_solutions: bool
    settings: Settings


class _Block(NamedTuple):
    markdown: str
    role: Role | None = None  # None for prose
    is_explorer: bool = False


def render_contents(options: PageOptions, wheel_name: str | None) -> str:
    """Return the contents page, with a link to the wheel `wheel_name` if there is one."""
    page = render_template("contents.md", options=options, wheel_name=wheel_name)
    return link_lessons(page, options.lessons)


def render_lesson(
    lesson: Lesson, editions: Editions, executed: NotebookNode, options: PageOptions
) -> str:
    """Return the page of `lesson`, with the outputs of `executed`. May raise CourseError."""
    executed_cells = {cell.id: cell for cell in executed.cells}
    solved_sources = {cell_id: cell.source for cell_id, cell in executed_cells.items()}
    code_cells = classify_cells(editions.site_cells, solved_sources, lesson)
    other_lessons = [other for other in options.lessons if other.stem != lesson.stem]
    blocks = []
    for cell in editions.site_cells:
        if cell.cell_type == "markdown":
            blocks.append(_Block(render_listings(link_lessons(cell.source, other_lessons))))
        elif (code_cell := code_cells.get(cell.id)) and code_cell.role is not Role.HIDDEN:
            solved = executed_cells[cell.id]
            markup = _render_code_cell(code_cell, solved, lesson, options)
            blocks.append(_Block(embed_html(markup), code_cell.role, has_tour(solved.outputs)))
    counted = options.settings.list_counted_exercises(lesson)
    optional_names = {exercise.name for exercise in lesson.exercises if exercise not in counted}
    data = {
        "cells": [
            asdict(replace(cell.program, is_optional=cell.program.exercise in optional_names))
            for cell in code_cells.values()
        ],
        "cellIds": {c.program.exercise: key for key, c in code_cells.items() if c.program.exercise},
    }
    # A data URL, since from file:// a browser would display a linked notebook, not download it.
    notebook = b64encode(serialize_notebook(editions.student)).decode("ascii")
    panel = render_template(
        "notebook.html", lesson=lesson, options=options, data=data, notebook=notebook
    )
    return "\n\n".join([*_fold_outcomes(blocks), "## Your notebook", embed_html(panel)]) + "\n"


def _render_code_cell(
    cell: CodeCell, solved: NotebookNode, lesson: Lesson, options: PageOptions
) -> str:
    code, result = render_code(cell.program.source), render_outputs(solved.outputs)
    if cell.role is Role.QUESTION:
        return f'<div class="question">{result}</div>'
    if cell.role is Role.EXERCISE:
        exercise = next(each for each in lesson.exercises if each.name == cell.program.exercise)
        hints = [
            Markup("".join(block.render_html() for block in build_hint_blocks(hint)))
            for hint in exercise.hints
        ]
        return render_template(
            "exercise.html",
            cell=cell,
            code=code,
            hints=hints,
            solution=render_code(solved.source) if options.has_solutions else None,
            explanation=Markup(Paragraph(exercise.why).render_html()),
        )
    if cell.role is Role.WAITING and is_attributed_to_reader(result):
        result = Markup()
    is_explorer = has_tour(solved.outputs)
    return render_template(
        "cell.html", cell=cell, Role=Role, code=code, result=result, is_explorer=is_explorer
    )


def _fold_outcomes(blocks: Sequence[_Block]) -> Iterator[str]:
    """Yield the blocks' Markdown, with what follows each question in a fold.

    The fold holds the code cells up to the next prose, and that prose's first paragraph.
    """
    outcome: list[str] | None = None
    for markdown, role, is_explorer in [*blocks, _Block("")]:
        if outcome is not None:
            if role not in (None, Role.EXERCISE, Role.QUESTION) and not is_explorer:
                outcome.append(markdown)
                continue
            if role is None:
                paragraph, markdown = split_first_paragraph(markdown)
                outcome.append(paragraph)
            if any(outcome):
                yield from (embed_html(_OUTCOME_START), *outcome, embed_html("</details>"))
        yield markdown
        outcome = [] if role is Role.QUESTION else None
