"""How a picture was put together, kept so that a web page can wrap its rows and captions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from course_utils.draw.palette import Colour
from course_utils.draw.primitives import Primitive

MARGIN = 12  # around a whole picture, in CSS pixels
NARROW_WIDTH = 312  # the room on a 375 px screen, inside an explorer or feedback


class Stack(NamedTuple):
    """`parts` in a row or else a column, `gap` pixels apart."""

    parts: Sequence[Drawing]
    gap: float
    is_row: bool


class Caption(NamedTuple):
    """Centred text that may wrap at any space."""

    text: str
    colour: Colour


@dataclass(frozen=True, eq=False, repr=False)
class Drawing:
    """The content of a picture, as a renderer takes it.

    primitives: what to draw, from back to front. They are iterated more than once.
    width, height: their extent in CSS pixels, without the margin.
    alt: the alt text.
    arrangement: the parts or the text that `primitives` were made from, if any.
    draw_narrow: returns the same content laid out for `NARROW_WIDTH`.
    """

    primitives: Iterable[Primitive]
    width: float
    height: float
    alt: str
    _: KW_ONLY
    arrangement: Stack | Caption | None = None
    draw_narrow: Callable[[], Drawing] | None = None
