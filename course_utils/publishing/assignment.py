"""Write an assignment's points, optional exercises and written questions into a lesson's cells."""

import json
import re

from nbformat import NotebookNode, v4

from course_utils.exercises import Lesson
from course_utils.grading.assignment_line import format_assignment_line
from course_utils.grading.config import Settings
from course_utils.grading.csv_io import format_number
from course_utils.grading.extraction import written
from course_utils.publishing.cells import find_bound_names
from course_utils.publishing.media import Medium

_OPTIONAL_NOTE = (
    "**`{}` is optional in your class**, and worth no points. If an answer of yours calls it, {}."
)
_OPTIONAL_EFFECTS = {
    Medium.NOTEBOOK: "that answer's check waits for it, but the grader does not",
    Medium.SITE: "the course's version stands in until yours passes",
}
_SITE_STEPS = (
    "*Answer this last, in your notebook: press **Download my notebook** at the end of this page, "
    "open the file in JupyterLab, VS Code or Colab, and write in the cell under this question.*"
)


def apply_assignment(
    cells: list[NotebookNode], lesson: Lesson, settings: Settings, medium: Medium
) -> list[NotebookNode]:
    """Return `cells`, which end with `assert_complete`, as `settings` assign `lesson` in `medium`.

    With default settings and no written question, they are unchanged.
    """
    line, questions = format_assignment_line(settings, lesson), settings.list_questions(lesson)
    if not line and not questions:
        return cells
    counted = settings.list_counted_exercises(lesson)
    optional_names = [exercise.name for exercise in lesson.exercises if exercise not in counted]
    first_cell, *body, last_cell = cells
    result = [first_cell, _build_cell(_format_points_table(lesson, settings), "points")]
    for cell in body:
        for name in sorted(find_bound_names(cell).intersection(optional_names)):
            note = _OPTIONAL_NOTE.format(name, _OPTIONAL_EFFECTS[medium])
            result.append(_build_cell(note, f"optional-{name}"))
        result.append(cell)
    if questions:
        result.append(_build_cell("## Written questions", "written-questions"))
    for question in questions:
        prompt = _SITE_STEPS if medium is Medium.SITE else written.PLACEHOLDER
        result.append(_build_cell(written.format_question(question), f"question-{question.name}"))
        result.append(_build_cell(prompt, f"answer-{question.name}"))
    source = last_cell.source
    if optional_names:
        argument = f", optional={json.dumps(optional_names)})"
        source = re.sub(r"(assert_complete\([^)]*)\)", lambda call: call[1] + argument, source)
    return [*result, NotebookNode(last_cell, source=f"{source}\n\n{line}".strip())]


def _format_points_table(lesson: Lesson, settings: Settings) -> str:
    maxima = settings.get_max_points_by_name(lesson)
    rows = [f"| `{x}` | {format_number(y) if y else 'optional'} |" for x, y in maxima.items()]
    total = f"| **Total** | **{format_number(sum(maxima.values()))}** |"
    return "\n".join(["| In your class | Points |", "| :-- | --: |", *rows, total])


def _build_cell(markdown: str, cell_id: str) -> NotebookNode:
    cell: NotebookNode = v4.new_markdown_cell(markdown, id=cell_id)
    return cell
