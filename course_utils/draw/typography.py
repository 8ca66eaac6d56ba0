"""Text measurement and wrapping, from a stored table so that layout needs no font library.

`python -m tests.draw.font_metrics` regenerates the table from the font.
"""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

FONT_FAMILY = "DejaVu Sans"
FONT_SIZE = 13
MIN_FONT_SIZE = 11
LINE_HEIGHT = 19
METRICS_PATH = Path(__file__).with_name("font_metrics.npz")
UNITS_PER_EM = 6400
MISSING_GLYPH = 0  # the table's code point for characters that the font lacks


def measure_text(text: str, font_size: float = FONT_SIZE, is_bold: bool = False) -> float:
    """Return the width of `text` in pixels, set on one line at `font_size`."""
    return font_size * _measure_text_in_em(text, is_bold)


@lru_cache(maxsize=4096)
def _measure_text_in_em(text: str, is_bold: bool) -> float:
    return sum(get_advance_width(character, is_bold) for character in text)


def wrap_text(text: str, max_width: float, is_bold: bool = False) -> list[str]:
    """Split `text` into lines at its newlines, and at spaces to stay within `max_width`."""
    lines = []
    space_width = measure_text(" ", is_bold=is_bold)
    for paragraph in text.splitlines():
        tokens: list[str] = []
        line_width = 0.0
        for token in paragraph.split(" "):
            token_width = measure_text(token, is_bold=is_bold)
            if tokens and line_width + token_width > max_width + 1e-6:
                lines.append(" ".join(tokens))
                tokens, line_width = [], 0.0
            tokens.append(token)
            line_width += token_width + space_width
        lines.append(" ".join(tokens))
    return lines


@cache
def get_advance_width(character: str, is_bold: bool) -> float:
    """Return the advance width of `character` in em. A non-printable one counts as a space."""
    widths = _load_advance_widths(is_bold)
    code_point = ord(character if character.isprintable() else " ")
    return widths.get(code_point, widths[MISSING_GLYPH]) / UNITS_PER_EM


@cache
def _load_advance_widths(is_bold: bool) -> dict[int, int]:
    with np.load(METRICS_PATH) as tables:
        code_points, widths = tables["bold" if is_bold else "regular"].tolist()
    return dict(zip(code_points, widths, strict=True))
