"""Parse a notebook file into cells, within fixed memory limits. Outputs are discarded."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from course_utils.errors import CourseError

MAX_FILE_MB = 64  # decoded and parsed, one byte of a JSON string can occupy ten
MAX_DELIMITER_COUNT = 3_000_000  # each of `[{,:` can cost a 120-byte object when parsed
MAX_CELL_COUNT = 5_000
MAX_CODE_MB = 1  # a lesson holds about 0.02
# Markdown is truncated, not rejected: Colab stores a pasted image in the cell's source.
MAX_MARKDOWN_CELL_LENGTH = 10_000
MAX_MARKDOWN_LENGTH = 250_000


@dataclass(frozen=True)
class Cell:
    number: int  # 1-based index in the notebook
    is_code: bool
    source: str


@dataclass(frozen=True)
class Notebook:
    cells: tuple[Cell, ...]
    python_version: tuple[int, int] | None = None  # of the kernel that last saved it
    # Python files that were submitted with it, by POSIX path relative to its directory.
    sibling_files: Mapping[str, bytes] = field(default_factory=dict)


def read_notebook(source: Path | bytes) -> Notebook:
    """Parse `source`, the path or content of an nbformat 3 or 4 file, into a Notebook.

    Raises CourseError if it is unreadable, is not a notebook, or exceeds a MAX_* limit.
    """
    document = _parse_json(source if isinstance(source, bytes) else _read_file(source))
    try:
        cells = tuple(_parse_cells(_get_raw_cells(document)))
    except (AttributeError, KeyError, TypeError) as error:
        raise CourseError("The file is JSON, but has no list of notebook cells.") from error
    return Notebook(cells, _parse_python_version(document))


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, MAX_FILE_MB * 2**20) + 1)
    except OSError as error:
        raise CourseError(f"{path.name} cannot be opened: {error.strerror}.") from error


def _parse_json(data: bytes) -> Any:
    if len(data) > MAX_FILE_MB * 2**20:
        raise CourseError(f"The file is larger than {MAX_FILE_MB} MB. Clear its outputs.")
    if not data or data.isspace():
        raise CourseError("The file is empty.")
    if len(data) > MAX_DELIMITER_COUNT and sum(map(data.count, b"[{,:")) > MAX_DELIMITER_COUNT:
        raise CourseError(
            f"The file holds more than {MAX_DELIMITER_COUNT:,} commas, colons and opening "
            "brackets. Clear its outputs."
        )
    try:
        return json.loads(data, strict=False)
    except UnicodeDecodeError as error:
        raise CourseError("The file is not a notebook: it is not UTF-8 text.") from error
    except json.JSONDecodeError as error:
        raise CourseError(
            f"The file is not a notebook, or is damaged or cut short: its JSON breaks at line "
            f"{error.lineno}."
        ) from error
    except (RecursionError, ValueError) as error:
        raise CourseError("The file is not a notebook: its JSON is too deep or long.") from error


def _get_raw_cells(document: Any) -> list[Any]:
    # nbformat.reads would validate outputs and metadata, which editors often write wrongly.
    worksheets = [document] if "cells" in document else document["worksheets"]
    raw_cells = [cell for worksheet in worksheets for cell in worksheet["cells"]]
    if len(raw_cells) > MAX_CELL_COUNT:
        raise CourseError(f"The notebook has more than {MAX_CELL_COUNT:,} cells.")
    return raw_cells


def _parse_cells(raw_cells: list[Any]) -> Iterator[Cell]:
    code_budget, markdown_budget = MAX_CODE_MB * 2**20, MAX_MARKDOWN_LENGTH
    for number, cell in enumerate(raw_cells, 1):
        # A cell of no known type may hold an answer, and prose run as code is only an error.
        is_code = cell.get("cell_type") not in ("markdown", "raw", "heading", "html")
        lines = cell.get("source") or cell.get("input") or ""  # nbformat 3 calls code "input"
        text = lines if isinstance(lines, str) else "".join(lines)
        if is_code:
            code_budget -= len(text)
            if code_budget < 0:
                raise CourseError(f"The notebook holds more than {MAX_CODE_MB} MB of code.")
        else:
            text = text[: min(MAX_MARKDOWN_CELL_LENGTH, markdown_budget)]
            markdown_budget -= len(text)
        yield Cell(number, is_code, _normalize_source(text))


def _normalize_source(text: str) -> str:
    # JSON can encode a lone surrogate, which UTF-8 cannot.
    text = text.encode("utf-8", "replace").decode("utf-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parse_python_version(document: Any) -> tuple[int, int] | None:
    match document:
        case {"metadata": {"language_info": {"version": str(version)}}}:
            if parsed := re.match(r"(\d)\.(\d{1,2})(?!\d)", version):
                return int(parsed[1]), int(parsed[2])
    return None
