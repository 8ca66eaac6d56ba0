"""A picture as HTML that fits the page: an `<svg>` for each panel, in rows that wrap.

As the page narrows, the panels shrink a little, then rows wrap, then a panel that is still too
wide gives way to its narrow form. Text never goes below `MIN_FONT_SIZE`: a panel that cannot fit
at that size scrolls.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from html import escape
from math import ceil, inf

from course_utils.draw.arrangement import MARGIN, NARROW_WIDTH, Caption, Drawing, Stack
from course_utils.draw.bitmaps import BitmapEncoder
from course_utils.draw.palette import WHITE
from course_utils.draw.primitives import TextLine
from course_utils.draw.svg_renderer import format_colour, render_svg
from course_utils.draw.typography import FONT_FAMILY, FONT_SIZE, LINE_HEIGHT, MIN_FONT_SIZE

_MIN_SCALE_BEFORE_WRAPPING = 0.8
_FONT = f"{FONT_SIZE}px/{LINE_HEIGHT}px '{FONT_FAMILY}',Verdana,sans-serif"  # of similar widths


def render_responsive_html(picture: Drawing, encode_bitmap: BitmapEncoder | None) -> str:
    """Return `picture` as one `<div role="img">`, with bitmaps encoded by `encode_bitmap`.

    If that is None the panels are empty, which gives a placeholder of the same size.
    """
    scale = max([_MIN_SCALE_BEFORE_WRAPPING, *map(_compute_min_scale, _iter_panels(picture))])
    renderer = _Renderer(encode_bitmap, min(1, scale))
    content = renderer.render_part(picture)
    width = _measure_width(picture, 1) + 2 * MARGIN
    # Only where it is queried: a container doubles the time that Chromium takes to show a frame.
    container = "container-type:inline-size;" if renderer.breakpoints else ""
    style = (
        f"{container}box-sizing:border-box;width:{width}px;max-width:100%;"
        f"padding:{MARGIN}px clamp(4px,50% - {NARROW_WIDTH // 2 + MARGIN}px,{MARGIN}px);"
        f"border-radius:6px;background:{format_colour(WHITE)};font:{_FONT}"
    )
    scrolling = ';overflow-x:auto" tabindex="0' if renderer.can_overflow else ""
    rules = "".join(
        f"@container (width<{limit}px){{.course-wide-{limit}{{display:none}}}}"
        f"@container (width>={limit}px){{.course-narrow-{limit}{{display:none}}}}"
        for limit in sorted(renderer.breakpoints)
    )
    # The last two classes keep MathJax off any dollar sign.
    return (
        f'<div class="course-picture tex2jax_ignore mathjax_ignore" role="img"'
        f' aria-label="{escape(picture.alt)}" style="{style}{scrolling}">'
        f"{rules and f'<style>{rules}</style>'}{content}</div>"
    )


@dataclass
class _Renderer:
    encode_bitmap: BitmapEncoder | None
    wrap_scale: float  # rows wrap when their panels have shrunk to this
    breakpoints: set[int] = field(default_factory=set)
    can_overflow: bool = False

    def render_part(self, part: Drawing) -> str:
        match part.arrangement:
            case Caption(text, colour):
                style = "text-align:center;white-space:pre-line;overflow-wrap:anywhere"
                return f'<div style="{style};color:{format_colour(colour)}">{escape(text)}</div>'
            case Stack([only_part]):
                return self.render_part(only_part)
            case Stack(parts, gap, is_row=True):
                style = "display:flex;flex-wrap:wrap;justify-content:center;align-items:center"
                items = "".join(map(self._render_row_item, parts))
                return f'<div style="{style};gap:{MARGIN}px {gap:g}px">{items}</div>'
            case Stack(parts, gap):
                items = "".join(map(self.render_part, parts))
                style = f"display:grid;grid-template-columns:100%;gap:{gap:g}px"
                return f'<div style="{style}">{items}</div>'
        min_width = _measure_width(part, 0)
        if min_width <= NARROW_WIDTH or not part.draw_narrow:
            self.can_overflow |= min_width > NARROW_WIDTH
            return self._render_panel(part)
        self.breakpoints.add(min_width)
        narrow_html = self.render_part(replace(part.draw_narrow(), draw_narrow=None))
        return (
            f'<div class="course-wide-{min_width}">{self._render_panel(part)}</div>'
            f'<div class="course-narrow-{min_width}">{narrow_html}</div>'
        )

    def _render_row_item(self, part: Drawing) -> str:
        width, basis = _measure_width(part, 1), _measure_width(part, self.wrap_scale)
        style = f"flex:{max(1, width - basis)} 1 {basis}px;min-width:0;max-width:{width}px"
        return f'<div style="{style}">{self.render_part(part)}</div>'

    def _render_panel(self, panel: Drawing) -> str:
        style = (
            "display:block;margin:auto;overflow:visible;width:100%;height:auto;"
            f"min-width:{_measure_width(panel, 0)}px;max-width:{_measure_width(panel, 1)}px"
        )
        content = render_svg(panel.primitives, self.encode_bitmap) if self.encode_bitmap else ""
        return (
            f'<svg viewBox="0 0 {panel.width:g} {panel.height:g}" style="{style}">{content}</svg>'
        )


def _iter_panels(picture: Drawing) -> Iterator[Drawing]:
    if isinstance(picture.arrangement, Stack):
        for part in picture.arrangement.parts:
            yield from _iter_panels(part)
    elif picture.arrangement is None:
        yield picture


def _compute_min_scale(panel: Drawing) -> float:
    """Return the scale at which the smallest text of `panel` has `MIN_FONT_SIZE`."""
    sizes = (each.font_size for each in panel.primitives if type(each) is TextLine and each.text)
    return MIN_FONT_SIZE / max(1, min(sizes, default=inf))


def _measure_width(picture: Drawing, scale: float) -> int:
    """Return the unwrapped width with every panel at `scale`, or at its minimum if that is more."""
    match picture.arrangement:
        case Stack(parts, gap, is_row):
            widths = [_measure_width(part, scale) for part in parts]
            return ceil(sum(widths) + gap * (len(parts) - 1)) if is_row else max(widths)
        case Caption():
            return ceil(picture.width * scale)
    return ceil(picture.width * max(scale, _compute_min_scale(picture)))
