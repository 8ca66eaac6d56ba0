"""A picture with its alt text, and how a notebook displays it.

Methods import the renderer when called: this module also loads where matplotlib is absent.
"""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from importlib.util import find_spec
from math import ceil
from typing import TYPE_CHECKING, Self

from course_utils.draw.arrangement import MARGIN, Drawing
from course_utils.draw.bitmaps import encode_png
from course_utils.draw.primitives import Bitmap
from course_utils.draw.responsive import render_responsive_html

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure
    import PIL.Image

# An alias is evaluated lazily, so `inspect.signature` works without these libraries loaded.
type Axes = matplotlib.axes.Axes
type Figure = matplotlib.figure.Figure
type PillowImage = PIL.Image.Image

SVG_KEY = "application/vnd.course-utils.svg+html"
_MAX_DIAGRAM_BITMAP_PIXELS = 64 * 64  # a larger bitmap counts as a photo
_PHOTO_PIXEL_RATIO, _DIAGRAM_PIXEL_RATIO = 1.5, 2  # image pixels per CSS pixel


def is_static_mode() -> bool:
    """Return whether the output is being stored for readers who have no kernel."""
    return os.environ.get("COURSE_STILLS") == "1"


@dataclass(frozen=True, eq=False, repr=False)
class Picture(Drawing):
    """Displays in a notebook as an HTML `<img alt>`, on white so that it suits any theme.

    is_on_axes: whether a figure already shows the picture, which then displays only `alt`.
    """

    is_on_axes: bool = False

    @property
    def size(self) -> tuple[int, int]:
        """The width and height in CSS pixels, with the margin."""
        return ceil(self.width) + 2 * MARGIN, ceil(self.height) + 2 * MARGIN

    def add_to_axes(self, ax: Axes | None) -> Self:
        """Fill `ax`, unless it is None, and return the picture that the cell should display."""
        if ax is None:
            return self
        from course_utils.draw.matplotlib_renderer import add_to_axes

        add_to_axes(ax, self.primitives, self.size, MARGIN)
        return replace(self, is_on_axes=True)

    def image(self) -> PillowImage:
        """Return the pixels as an RGB Pillow image: `picture.image().save("windows.png")`."""
        from course_utils.draw.matplotlib_renderer import render_image

        return render_image(self.primitives, self.size, MARGIN, self._pixel_ratio).convert("RGB")

    def figure(self) -> Figure:
        """Return a new matplotlib figure that holds the picture at the size of `image()`."""
        from course_utils.draw.matplotlib_renderer import create_figure

        figure = create_figure(self.size, self._pixel_ratio)
        self.add_to_axes(figure.add_axes((0, 0, 1, 1)))
        return figure

    @cached_property
    def html(self) -> str:
        """An `<img>` element, or `svg` where matplotlib is not installed."""
        if not find_spec("matplotlib"):
            return self.svg
        from course_utils.draw.matplotlib_renderer import encode_image, quantize_image

        # GitHub shows `text/html` in preference to an image type, and is known to show PNG and
        # JPEG in it. It drops styles, so a `height` attribute would distort a narrowed picture.
        if self._has_photo:
            url = encode_image(self.image(), "jpeg", quality=70, optimize=True)
        elif any(isinstance(each, Bitmap) for each in self.primitives):
            url = encode_image(self.image().quantize(), "png")
        else:
            styles = (each.style for each in self.primitives if not isinstance(each, Bitmap))
            url = encode_image(quantize_image(self.image(), styles), "png")
        return (
            f'<img alt="{escape(self.alt)}" width="{self.size[0]}" '
            f'style="max-width:100%;border-radius:6px" src="{url}">'
        )

    @cached_property
    def svg(self) -> str:
        """HTML with inline SVG, which fits a narrow screen and follows a dark colour scheme."""
        return render_responsive_html(self, encode_png)

    def render_compact_svg(self) -> str:
        """Return `svg` with smaller bitmaps, for storage. This needs Pillow."""
        from course_utils.draw.matplotlib_renderer import encode_webp

        return render_responsive_html(self, encode_webp)

    @property
    def _has_photo(self) -> bool:
        bitmaps = (primitive for primitive in self.primitives if isinstance(primitive, Bitmap))
        return any(b.pixels[..., 0].size > _MAX_DIAGRAM_BITMAP_PIXELS for b in bitmaps)

    @property
    def _pixel_ratio(self) -> float:
        return _PHOTO_PIXEL_RATIO if self._has_photo else _DIAGRAM_PIXEL_RATIO

    def __repr__(self) -> str:
        return self.alt

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        bundle = {"text/plain": self.alt}
        if not self.is_on_axes:
            bundle["text/html"] = self.html
            if is_static_mode():
                bundle[SVG_KEY] = self.render_compact_svg()
        return bundle


class _FigurePicture(Picture):
    """A captured figure. Its bitmap holds text, so it keeps a diagram's resolution and format."""

    @property
    def _has_photo(self) -> bool:
        return False


def show(figure: Figure, alt: str) -> Picture:
    """Return any matplotlib `figure` as a Picture with the alt text `alt`.

    The figure is closed, so that pyplot does not display a second copy.
    """
    from course_utils.draw.matplotlib_renderer import capture_figure

    pixels = capture_figure(figure, _DIAGRAM_PIXEL_RATIO)
    height, width = (length / _DIAGRAM_PIXEL_RATIO for length in pixels.shape[:2])
    return _FigurePicture([Bitmap(0, 0, width, height, pixels)], width, height, alt)
