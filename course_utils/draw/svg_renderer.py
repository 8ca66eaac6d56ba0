"""Primitives to SVG with real text. It has no ids, so many pictures can share a page."""

from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import groupby

import numpy as np

from course_utils.draw.bitmaps import BitmapEncoder
from course_utils.draw.palette import Colour, convert_to_dark_theme
from course_utils.draw.primitives import (
    DASH_PATTERN,
    Bitmap,
    Polyline,
    Primitive,
    Rectangle,
    Style,
    TextLine,
)

_TEXT_ANCHORS = {0: "start", 0.5: "middle", 1: "end"}
_ELEMENT_CACHE_SIZE = 2048  # an explorer's consecutive frames share most of their elements


def render_svg(primitives: Iterable[Primitive], encode_bitmap: BitmapEncoder) -> str:
    """Return `primitives` as SVG elements. `encode_bitmap` returns the URL of a bitmap."""
    return "".join(
        f"<g{shared}>{''.join(_render_element(each, encode_bitmap) for each in group)}</g>"
        for shared, group in groupby(primitives, _format_shared_attributes)
    )


def format_colour(colour: Colour, is_themed: bool = True) -> str:
    """Return `colour` in CSS; if `is_themed`, with its counterpart for a dark page."""
    if is_themed:
        dark_colour = convert_to_dark_theme(colour)
        return f"light-dark({format_colour(colour, False)},{format_colour(dark_colour, False)})"
    return "#" + bytes(round(255 * channel) for channel in colour).hex()


def _format_shared_attributes(primitive: Primitive) -> str:
    match primitive:
        case Bitmap():
            # Upsampling keeps pixels square; downsampling averages them to avoid aliasing.
            is_upsampled = primitive.width >= primitive.pixels.shape[1]
            return ' style="image-rendering:pixelated"' if is_upsampled else ""
        case TextLine():
            weight = ' font-weight="bold"' if primitive.is_bold else ""
            return (
                f'{_format_style(primitive.style)} font-size="{primitive.font_size:.4g}"{weight}'
                f' text-anchor="{_TEXT_ANCHORS[primitive.anchor]}"'
            )
        case _:
            return _format_style(primitive.style)


@lru_cache(maxsize=1024)
def _format_style(style: Style) -> str:
    css = f"fill:{format_colour(style.fill, style.is_themed) if style.fill else 'none'}"
    if style.stroke:
        css += f";stroke:{format_colour(style.stroke, style.is_themed)}"
        css += f";stroke-width:{style.stroke_width:g}"
    if style.is_dashed:
        css += f";stroke-dasharray:{_format_lengths(style.stroke_width * n for n in DASH_PATTERN)}"
    return f' style="{css}"'


def _render_element(primitive: Primitive, encode_bitmap: BitmapEncoder) -> str:
    match primitive:
        case Rectangle():
            return _render_rectangle(primitive)
        case Bitmap():
            return (
                f'<image {_format_bounds(primitive)} preserveAspectRatio="none"'
                f' href="{encode_bitmap(primitive)}"/>'
            )
        case Polyline():
            return f'<path d="{_format_path(primitive)}"/>'
        case TextLine():
            return _render_text(primitive)


@lru_cache(maxsize=_ELEMENT_CACHE_SIZE)
def _render_rectangle(rectangle: Rectangle) -> str:
    return f'<rect {_format_bounds(rectangle)} rx="{rectangle.corner_radius:.3g}"/>'


@lru_cache(maxsize=_ELEMENT_CACHE_SIZE)
def _render_text(line: TextLine) -> str:
    text = "".join(character if character.isprintable() else " " for character in line.text)
    # The reader's font may differ from the measured one, so the anchor point is what is fixed.
    x = line.x + line.anchor * line.width
    length = (
        f' textLength="{line.width:.1f}" lengthAdjust="spacingAndGlyphs"'
        if line.horizontal_scale < 1
        else ""
    )
    return f'<text x="{round(x, 1):g}" y="{round(line.y, 1):g}"{length}>{escape(text)}</text>'


def _format_bounds(box: Rectangle | Bitmap) -> str:
    x, y, width, height = (round(length, 1) for length in (box.x, box.y, box.width, box.height))
    return f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"'


def _format_path(line: Polyline) -> str:
    points = line.points + np.array([line.x, line.y])
    runs = groupby(points.tolist(), lambda point: abs(sum(point)) < np.inf)
    return "".join(
        "M" + " ".join(map(_format_lengths, run)) for is_finite, run in runs if is_finite
    )


def _format_lengths(lengths: Iterable[float]) -> str:
    return " ".join(f"{round(length, 1):g}" for length in lengths)
