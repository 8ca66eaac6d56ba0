"""Primitives to pixels. The only module that imports matplotlib or Pillow at run time.

Frames are fast because they need no figure or axes, glyph outlines are cached, and consecutive
primitives of one style are drawn as a single path.
"""

__lazy_modules__ = ["matplotlib.axes", "matplotlib.figure"]  # slow, and only figures need them

from collections.abc import Iterable
from functools import cache, lru_cache
from io import BytesIO
from itertools import groupby
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, Transform
from PIL import Image

from course_utils.draw.bitmaps import build_data_url
from course_utils.draw.palette import WHITE, blend_with_white
from course_utils.draw.primitives import (
    DASH_PATTERN,
    Bitmap,
    Polyline,
    Primitive,
    Rectangle,
    Style,
    TextLine,
    VectorPrimitive,
    make_rectangle,
)
from course_utils.draw.typography import FONT_FAMILY, get_advance_width
from course_utils.ops.windows import Array

type PathData = tuple[Array, Array]  # vertices, and a matplotlib path code for each

_CSS_DPI = 96
_BEZIER_CIRCLE_RATIO = 0.5523  # a cubic curve with handles this long is a quarter circle
_MAX_PALETTE_SIZE = 256


def render_image(
    primitives: Iterable[Primitive], size: tuple[int, int], margin: int, pixel_ratio: float
) -> Image.Image:
    """Return `primitives` on white, as an RGBX image.

    size: the width and height in CSS pixels, including `margin` on each side.
    pixel_ratio: image pixels per CSS pixel.
    """
    width, height = round(size[0] * pixel_ratio), round(size[1] * pixel_ratio)
    backend = RendererAgg(width, height, 72)
    pixels = np.asarray(backend.buffer_rgba())
    pixels.fill(255)
    transform = Affine2D().translate(margin, margin).scale(pixel_ratio, -pixel_ratio)
    _draw_primitives(backend, primitives, transform.translate(0, height))
    return Image.frombuffer("RGBX", (width, height), pixels, "raw", "RGBX", 0, 1)


def quantize_image(image: Image.Image, styles: Iterable[Style]) -> Image.Image:
    """Return `image` reduced to the colours of `styles` and their tints, for a smaller file.

    It is returned unchanged if those colours do not fit in a palette.
    """
    colours = {WHITE} | {c for style in styles for c in (style.fill, style.stroke) if c}
    dark_colours = [colour for colour in colours if min(colour) < 0.6]
    colours |= {blend_with_white(c, opacity) for c in dark_colours for opacity in (0.25, 0.5, 0.75)}
    if len(colours) > _MAX_PALETTE_SIZE:
        return image
    palette = Image.new("P", (1, 1))
    palette.putpalette([round(255 * channel) for colour in sorted(colours) for channel in colour])
    return image.quantize(palette=palette, dither=Image.Dither.NONE)


def encode_image(image: Image.Image, image_format: str, **save_options: int) -> str:
    """Return `image` as a data URL in `image_format`, saved with Pillow's `save_options`."""
    buffer = BytesIO()
    image.save(buffer, image_format, **save_options)
    return build_data_url(image_format, buffer.getvalue())


def encode_webp(bitmap: Bitmap) -> str:
    """Return `bitmap` as a small data URL. It is lossless if single pixels are visible."""
    image = Image.fromarray(bitmap.pixels)
    if bitmap.width >= 3 * image.width:
        return encode_image(image, "webp", lossless=True)
    image.thumbnail((1.5 * bitmap.width, 1.5 * bitmap.height), Image.Resampling.BOX)
    return encode_image(image, "webp", quality=70)


def add_to_axes(
    ax: Axes, primitives: Iterable[Primitive], size: tuple[int, int], margin: int
) -> None:
    """Fill `ax` with `primitives` on white. `size` and `margin` are as for `render_image`."""
    ax.set(xlim=(-margin, size[0] - margin), ylim=(size[1] - margin, -margin), aspect="equal")
    ax.set_axis_off()
    background = make_rectangle(-margin, -margin, *size, Style(WHITE))
    ax.add_artist(_PrimitiveArtist([background, *primitives]))


def create_figure(size: tuple[int, int], pixel_ratio: float) -> Figure:
    """Return an empty figure of `size` CSS pixels, with `pixel_ratio` image pixels for each."""
    return Figure((size[0] / _CSS_DPI, size[1] / _CSS_DPI), dpi=_CSS_DPI * pixel_ratio)


def capture_figure(figure: Figure, pixel_ratio: float) -> Array:
    """Return `figure` as RGB bytes, with `pixel_ratio` image pixels per CSS pixel, and close it."""
    buffer = BytesIO()
    figure.savefig(
        buffer,
        format="png",
        dpi=_CSS_DPI * pixel_ratio,
        facecolor="white",
        transparent=False,
        bbox_inches="tight",
        pad_inches=0.02,
    )
    if figure.canvas.manager is not None:
        from matplotlib import pyplot  # slow to import, and already loaded if it manages `figure`

        pyplot.close(figure)
    return np.asarray(Image.open(buffer).convert("RGB"))


class _PrimitiveArtist(Artist):
    def __init__(self, primitives: Iterable[Primitive]) -> None:
        super().__init__()
        self._primitives = primitives

    def draw(self, renderer: RendererBase) -> None:
        if self.get_visible():
            _draw_primitives(renderer, self._primitives, self.get_transform())


def _draw_primitives(
    backend: RendererBase, primitives: Iterable[Primitive], transform: Transform
) -> None:
    for style, group in groupby(primitives, lambda primitive: getattr(primitive, "style", None)):
        if style is None:
            for bitmap in cast("Iterable[Bitmap]", group):
                _draw_bitmap(backend, bitmap, transform)
        else:
            path = _merge_paths(cast("list[VectorPrimitive]", list(group)))
            _draw_path(backend, path, style, transform)


def _draw_path(backend: RendererBase, path: Path, style: Style, transform: Transform) -> None:
    points_per_unit = abs(transform.get_matrix()[0, 0]) / backend.points_to_pixels(1)
    line_width = style.stroke_width * points_per_unit
    context = backend.new_gc()
    context.set_snap(False)
    context.set_linewidth(line_width if style.stroke else 0)
    if style.stroke:
        context.set_foreground(style.stroke)
    if style.is_dashed:
        context.set_dashes(0, [length * line_width for length in DASH_PATTERN])
    backend.draw_path(context, path, transform, style.fill)
    context.restore()


def _draw_bitmap(backend: RendererBase, bitmap: Bitmap, transform: Transform) -> None:
    x, y, width, height, pixels = bitmap
    (left, bottom), (right, top) = transform.transform([(x, y + height), (x + width, y)]).round()
    zoom = backend.get_image_magnification()
    size = max(1, round((right - left) * zoom)), max(1, round((top - bottom) * zoom))
    # Upsampling keeps pixels square; downsampling averages them to avoid aliasing.
    method = Image.Resampling.NEAREST if size[0] >= pixels.shape[1] else Image.Resampling.BOX
    image = Image.fromarray(pixels[::-1]).convert("RGBA").resize(size, method)
    context = backend.new_gc()
    backend.draw_image(context, left, bottom, np.array(image))
    context.restore()


def _merge_paths(primitives: list[VectorPrimitive]) -> Path:
    vertices, codes = zip(*map(_build_path, primitives), strict=True)
    origins = np.array([(primitive.x, primitive.y) for primitive in primitives])
    offsets = origins.repeat([len(part) for part in codes], axis=0)
    return Path(np.concatenate(vertices) + offsets, np.concatenate(codes))


def _build_path(primitive: VectorPrimitive) -> PathData:
    """Return the outline of `primitive`, relative to its (x, y)."""
    match primitive:
        case Rectangle():
            return _build_rectangle_path(primitive.width, primitive.height, primitive.corner_radius)
        case TextLine():
            vertices, codes = _build_text_path(primitive.text, primitive.is_bold)
            return vertices * primitive.font_size * np.array([primitive.horizontal_scale, 1]), codes
        case Polyline():
            codes = np.full(len(primitive.points), Path.LINETO, np.uint8)
            codes[:1] = Path.MOVETO
            return primitive.points, codes


@lru_cache(maxsize=256)
def _build_rectangle_path(width: float, height: float, radius: float) -> PathData:
    handle = radius * (1 - _BEZIER_CIRCLE_RATIO)
    corner = np.array([(0, radius), (0, handle), (handle, 0), (radius, 0)])
    vertices = [
        corner,
        corner[::-1] * (-1, 1) + (width, 0),
        (width, height) - corner,
        corner[::-1] * (1, -1) + (0, height),
        corner[:1],
    ]
    curve = [Path.CURVE4] * 3
    codes = [Path.MOVETO, *curve, *[Path.LINETO, *curve] * 3, Path.CLOSEPOLY]
    return np.concatenate(vertices), np.array(codes, np.uint8)


@lru_cache(maxsize=2048)
def _build_text_path(text: str, is_bold: bool) -> PathData:
    """Return the outline of `text` at font size 1."""
    vertices, codes, x = [], [], 0.0
    for character in text or " ":
        glyph_vertices, glyph_codes = _load_glyph_path(character, is_bold)
        vertices.append(glyph_vertices + np.array([x, 0]))
        codes.append(glyph_codes)
        x += get_advance_width(character, is_bold)
    return np.concatenate(vertices), np.concatenate(codes)


@cache
def _load_glyph_path(character: str, is_bold: bool) -> PathData:
    if character == " " or not character.isprintable():
        return np.empty((0, 2)), np.empty(0, np.uint8)
    size = text_to_path.FONT_SCALE
    weight = "bold" if is_bold else "normal"
    font = FontProperties(family=[FONT_FAMILY], style="normal", weight=weight, size=size)
    vertices, codes = text_to_path.get_text_path(font, character)
    return np.array(vertices).reshape(-1, 2) * (1 / size, -1 / size), np.array(codes, np.uint8)
