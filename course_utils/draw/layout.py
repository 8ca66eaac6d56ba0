"""Rows and columns of pictures, with captions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from course_utils.draw.arrangement import Caption, Stack
from course_utils.draw.palette import MUTED_COLOUR, TEXT_COLOUR, Colour
from course_utils.draw.picture import Axes, Picture
from course_utils.draw.primitives import Point, Primitive, make_text
from course_utils.draw.typography import LINE_HEIGHT, measure_text, wrap_text

_MIN_WRAP_WIDTH = 340
_SYMBOL_FONT_SIZE = 20


def row(
    *parts: Picture | str, gap: float = 20, alt: str | None = None, ax: Axes | None = None
) -> Picture:
    """Return a picture of `parts` from left to right.

    parts: pictures, and strings for the symbols between them, such as "×", "=" or "→".
    gap: the space between parts, in pixels.
    alt: the alt text; by default that of the parts, joined.
    ax: matplotlib axes to draw on.
    """
    pictures: list[Picture] = []
    for index, part in enumerate(parts):
        picture = _draw_symbol(part) if isinstance(part, str) else part
        if index and isinstance(parts[index - 1], str):
            # If the row wraps, a symbol stays with the part after it.
            picture = _join_in_row([pictures.pop(), picture], gap)
        pictures.append(picture)
    return _join_in_row(pictures, gap, alt).add_to_axes(ax)


def _join_in_row(pictures: list[Picture], gap: float, alt: str | None = None) -> Picture:
    height = max(picture.height for picture in pictures)
    origins: list[Point] = []
    x = 0.0
    for picture in pictures:
        origins.append((x, (height - picture.height) / 2))
        x += picture.width + gap
    alt, stack = alt or _join_alt_text(pictures), Stack(pictures, gap, is_row=True)
    return Picture(
        _TranslatedPrimitives(pictures, origins), x - gap, height, alt, arrangement=stack
    )


def column(
    *parts: Picture | str, gap: float = 12, alt: str | None = None, ax: Axes | None = None
) -> Picture:
    """Return a picture of `parts` from top to bottom.

    parts: pictures, and strings for captions, which wrap to the widest picture.
    gap: the space between parts, in pixels.
    alt: the alt text; by default that of the parts, joined, including the captions.
    ax: matplotlib axes to draw on.
    """
    wrap_width = max((part.width for part in parts if isinstance(part, Picture)), default=0)
    pictures = [
        _draw_caption(part, wrap_width) if isinstance(part, str) else part for part in parts if part
    ]
    width = max(picture.width for picture in pictures)
    origins: list[Point] = []
    y = 0.0
    for picture in pictures:
        origins.append(((width - picture.width) / 2, y))
        y += picture.height + gap
    alt, stack = alt or _join_alt_text(pictures), Stack(pictures, gap, is_row=False)
    primitives = _TranslatedPrimitives(pictures, origins)
    return Picture(primitives, width, y - gap, alt, arrangement=stack).add_to_axes(ax)


def add_legend(picture: Picture, legend: list[str]) -> Picture:
    """Return `picture` above the sentences of `legend`, which are left out of the alt text."""
    if not legend:
        return picture
    caption = _draw_caption(" ".join(legend), picture.width, MUTED_COLOUR)
    return column(picture, caption, alt=picture.alt)


def _draw_caption(text: str, width: float, colour: Colour = TEXT_COLOUR) -> Picture:
    width = max(width, min(_MIN_WRAP_WIDTH, measure_text(text)))
    primitives = [
        make_text(line, width / 2, (index + 0.5) * LINE_HEIGHT, colour=colour, max_width=width)
        for index, line in enumerate(wrap_text(text, width))
    ]
    height, alt = len(primitives) * LINE_HEIGHT, " ".join(text.split())
    return Picture(primitives, width, height, alt, arrangement=Caption(text, colour))


def _draw_symbol(symbol: str) -> Picture:
    width = measure_text(symbol, _SYMBOL_FONT_SIZE)
    y = LINE_HEIGHT + _SYMBOL_FONT_SIZE / 2 + 2  # one line down, past the adjacent titles
    text = make_text(symbol, width / 2, y, font_size=_SYMBOL_FONT_SIZE, colour=MUTED_COLOUR)
    return Picture([text], width, LINE_HEIGHT + _SYMBOL_FONT_SIZE, symbol)


@dataclass(frozen=True)
class _TranslatedPrimitives:
    """The primitives of `pictures` at their `origins`. Lazy, since SVG output never reads them."""

    pictures: list[Picture]
    origins: list[Point]

    def __iter__(self) -> Iterator[Primitive]:
        return iter(self._primitives)

    @cached_property
    def _primitives(self) -> list[Primitive]:
        offsets = ((round(x), round(y)) for x, y in self.origins)
        return [
            each._replace(x=each.x + dx, y=each.y + dy)
            for picture, (dx, dy) in zip(self.pictures, offsets, strict=True)
            for each in picture.primitives
        ]


def _join_alt_text(pictures: list[Picture]) -> str:
    return " ".join(picture.alt for picture in pictures)
