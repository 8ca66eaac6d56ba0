"""Line, bar and density charts, built from primitives so that they are fast enough for frames."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from course_utils.draw.arrangement import NARROW_WIDTH
from course_utils.draw.arrays import ValueRange, compute_finite_range
from course_utils.draw.axis import fit_axis
from course_utils.draw.formatting import number
from course_utils.draw.palette import LIGHT_GREY, MUTED_COLOUR, TEXT_COLOUR, WHITE, get_hue
from course_utils.draw.picture import Axes, Picture
from course_utils.draw.primitives import (
    Bitmap,
    Primitive,
    Style,
    TextLine,
    make_circle,
    make_polyline,
    make_rectangle,
    make_text,
)
from course_utils.draw.typography import LINE_HEIGHT, measure_text
from course_utils.ops.windows import Array

_GRIDLINE_STYLE = Style(stroke=LIGHT_GREY, stroke_width=1)
_CURSOR_STYLE = Style(stroke=TEXT_COLOUR, stroke_width=1.2, is_dashed=True)
_TICK_FONT_SIZE = 12
_MAX_MARKER_COUNT = 25
_LEGEND_SAMPLE_WIDTH = 30
_BAR_PITCH = 30
_DENSITY_BIN_COUNT = 64


def curves(
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    xlabel: str,
    ylabel: str,
    alt: str,
    *,
    xlim: ValueRange | None = None,
    ylim: ValueRange | None = None,
    xticks: ArrayLike | None = None,
    log: bool = False,
    mark: float | None = None,
    size: tuple[float, float] = (480, 220),
    ax: Axes | None = None,
) -> Picture:
    """Return a line chart: `draw.curves(shifts, {"max": a, "average": b}, "shift", ...)`.

    x: the x values that all curves share.
    lines: each curve's y values, by label. A curve may be shorter than `x`; NaN leaves a gap.
    xlabel, ylabel: the titles of the axes.
    alt: the alt text, which must hold on every machine.
    xlim, ylim: fixed ranges, which keep the axes of a live picture from moving.
    xticks: the x values to label, such as `range(0, 361, 90)` for angles.
    log: use a logarithmic y axis.
    mark: an x value at which to draw a vertical line, such as a slider's value.
    size: the width and height of the plot in pixels, without its labels.
    ax: matplotlib axes to draw on.

    Raises ValueError if a curve is not 1-D or is longer than `x`.
    """
    xs = np.asarray(x, float)
    series = {label: np.asarray(ys, float) for label, ys in lines.items()}
    for label, ys in series.items():
        if ys.ndim != 1 or len(ys) > len(xs):
            raise ValueError(
                f"lines[{label!r}] must be 1-D and no longer than x ({len(xs)} values),"
                f" got shape {ys.shape}"
            )
    width, height = size
    top = LINE_HEIGHT + 12
    bottom = top + height
    y_axis = fit_axis(list(series.values()), (bottom, top), ylim, is_log=log)
    left = max(36, 8 + max(measure_text(number(tick), _TICK_FONT_SIZE) for tick in y_axis.ticks))
    right = left + width
    is_integer = bool((xs == xs.round()).all())
    x_axis = fit_axis([xs], (left, right), xlim or compute_finite_range(xs), is_integer=is_integer)
    if xticks is not None:
        ticks, (low, high) = np.asarray(xticks, float), x_axis.value_range
        x_axis = x_axis._replace(ticks=ticks[(low <= ticks) & (ticks <= high)])

    x_ticks, y_ticks = x_axis.list_ticks(), y_axis.list_ticks()
    primitives: list[Primitive] = [
        *(make_polyline([(left, py), (right, py)], _GRIDLINE_STYLE) for _, py in y_ticks),
        *(make_polyline([(px, top), (px, bottom)], _GRIDLINE_STYLE) for _, px in x_ticks),
        *(_make_tick_label(tick, left - 8, py, anchor=1) for tick, py in y_ticks),
        *_make_x_tick_labels(x_ticks, bottom + 14),
        make_text(ylabel, 0, 8, is_bold=True, anchor=0, max_width=right),
        make_text(xlabel, left + width / 2, bottom + 34, is_bold=True, max_width=width + 32),
    ]
    if mark is not None:
        (cursor_x,) = x_axis.to_pixels([mark])
        primitives.append(make_polyline([(cursor_x, top), (cursor_x, bottom)], _CURSOR_STYLE))

    has_legend, has_markers = len(series) > 1, len(xs) <= _MAX_MARKER_COUNT
    legend_x, legend_y = left, bottom + 58
    for index, (label, ys) in enumerate(series.items()):
        points = np.column_stack([x_axis.to_pixels(xs[: len(ys)]), y_axis.to_pixels(ys)])
        primitives += _make_curve(points, index, has_markers)
        if has_legend:
            entry_width = _LEGEND_SAMPLE_WIDTH + measure_text(label) + 22
            if legend_x > left and legend_x + entry_width > right + 22:
                legend_x, legend_y = left, legend_y + LINE_HEIGHT
            primitives += _make_legend_entry(label, legend_x, legend_y, width, index, has_markers)
            legend_x += entry_width
    total_height = legend_y + 8 if has_legend else bottom + 42
    narrow_size = NARROW_WIDTH - left - 16, min(height, 200)
    draw_narrow = partial(
        curves,
        xs,
        series,
        xlabel,
        ylabel,
        alt,
        xlim=xlim,
        ylim=ylim,
        xticks=xticks,
        log=log,
        mark=mark,
        size=narrow_size,
    )
    picture = Picture(primitives, right + 16, total_height, alt, draw_narrow=draw_narrow)
    return picture.add_to_axes(ax)


def bars(
    values: Mapping[str, float | ArrayLike],
    xlabel: str,
    alt: str | None = None,
    *,
    xlim: ValueRange | None = None,
    log: bool = False,
    width: float = 360,
    ax: Axes | None = None,
) -> Picture:
    """Return a horizontal bar chart: `draw.bars({"dense": 9e6, "conv": 80}, "weights")`.

    values: each bar's value, by label. A list gives a bar for its mean and a dot for each item.
    xlabel: the title of the axis.
    alt: the alt text; by default every label and value. Give it if those vary between machines.
    xlim: a fixed range for the axis.
    log: use a logarithmic axis.
    width: the length of the axis in pixels.
    ax: matplotlib axes to draw on.

    Raises ValueError if `values` is empty.
    """
    samples = {str(label): np.asarray(value, float).ravel() for label, value in values.items()}
    if not samples:
        raise ValueError("values must hold at least one bar, got an empty mapping")
    draw_bars = partial(_draw_bars, samples, xlabel, xlim, log)
    picture = draw_bars(width)
    return replace(
        picture, alt=alt or picture.alt, draw_narrow=partial(draw_bars, None)
    ).add_to_axes(ax)


def _draw_bars(
    samples: Mapping[str, Array],
    xlabel: str,
    xlim: ValueRange | None,
    is_log: bool,
    axis_width: float | None,
) -> Picture:
    """Draw `bars`. With no `axis_width` they fit a phone, with the texts above each bar."""
    with np.errstate(all="ignore"):
        means = {label: float(sample.mean()) for label, sample in samples.items()}
    value_texts = {label: _format_mean(means[label], len(samples[label])) for label in samples}
    value_width = 14 + max(measure_text(text, is_bold=True) for text in value_texts.values())
    if axis_width is None:
        left, width, text_offset = 14.0, NARROW_WIDTH - 28.0, LINE_HEIGHT + 1
        label_x, label_anchor, right = left + 4, 0, left + width
    else:
        left, width, text_offset = 12 + max(map(measure_text, samples)), axis_width, 0
        label_x, label_anchor, right = left - 12, 1, left + width + value_width
    label_width = width - value_width if text_offset else left
    axis = fit_axis([*samples.values(), np.zeros(1)], (left, left + width), xlim, is_log=is_log)
    start_x = left if is_log else axis.to_pixels([0])[0]
    pitch = _BAR_PITCH + text_offset
    height = pitch * len(samples)

    ticks = axis.list_ticks()
    primitives: list[Primitive] = [
        *(make_polyline([(x, 0), (x, height)], _GRIDLINE_STYLE) for _, x in ticks),
        *_make_x_tick_labels(ticks, height + 12),
        make_text(xlabel, left + width / 2, height + 32, is_bold=True, max_width=width + 28),
    ]
    for index, (label, sample) in enumerate(samples.items()):
        y = (index + 1) * pitch - _BAR_PITCH / 2
        end_x = np.nan_to_num(axis.to_pixels([means[label]])[0], nan=start_x)
        bar_x, bar_width = min(start_x, end_x), abs(end_x - start_x)
        primitives.append(make_rectangle(bar_x, y - 10, bar_width, 20, Style(get_hue(0)), 2))
        if len(sample) > 1:
            dot_style = Style(WHITE, TEXT_COLOUR, 1)
            dot_xs = axis.to_pixels(sample)
            primitives += [make_circle(x, y, 3, dot_style) for x in dot_xs[np.isfinite(dot_xs)]]
        text_y = y - text_offset
        primitives += [
            make_text(label, label_x, text_y, anchor=label_anchor, max_width=label_width),
            make_text(value_texts[label], right, text_y, is_bold=True, anchor=1),
        ]
    summary = "; ".join(f"{label} {text}" for label, text in value_texts.items())
    total_width = NARROW_WIDTH if text_offset else right
    return Picture(primitives, total_width, height + 40, f"Bars of {xlabel}: {summary}.")


def draw_density_plot(xs: Array, ys: Array, xlabel: str, ylabel: str, alt: str) -> Picture:
    """Return a 2-D histogram of the pairs in `xs` and `ys`, pixel values from 0 to 255.

    `xlabel` and `ylabel` title the axes, and `alt` is the alt text.
    """
    side, left, top = 220, 34, 24
    bottom = top + side
    # Several times as fast as `np.histogram2d`, which searches for each value's bin.
    rows, cols = ((values * (_DENSITY_BIN_COUNT / 256)).astype(np.intp) for values in (ys, xs))
    counts = np.bincount(
        (rows * _DENSITY_BIN_COUNT + cols).ravel(), minlength=_DENSITY_BIN_COUNT**2
    ).reshape(_DENSITY_BIN_COUNT, _DENSITY_BIN_COUNT)
    opacity = np.log1p(counts[::-1, :, None]) / np.log1p(counts.max())
    pixels = (255 * (1 - opacity * (1 - np.array(get_hue(0))))).astype(np.uint8)
    primitives: list[Primitive] = [
        Bitmap(left, top, side, side, pixels),
        make_rectangle(left, top, side, side, _GRIDLINE_STYLE, 0),
        make_text(ylabel, 0, 8, is_bold=True, anchor=0, max_width=left + side),
        make_text(xlabel, left + side / 2, bottom + 32, is_bold=True, max_width=side),
    ]
    for tick in 0, 128, 255:
        offset = tick / 256 * side
        primitives.append(_make_tick_label(tick, left + offset, bottom + 12))
        primitives.append(_make_tick_label(tick, left - 6, bottom - offset, anchor=1))
    return Picture(primitives, left + side + 12, bottom + 40, alt)


def _format_mean(mean: float, sample_count: int) -> str:
    if sample_count > 1:
        mean = float(f"{mean:.2g}")  # a few samples support two significant digits at most
    return f"{mean:,.0f}" if 1000 <= mean < 1e15 else number(mean)


def _make_tick_label(tick: float, x: float, y: float, anchor: float = 0.5) -> TextLine:
    text = number(tick)
    return make_text(text, x, y, font_size=_TICK_FONT_SIZE, colour=MUTED_COLOUR, anchor=anchor)


def _make_x_tick_labels(ticks: list[tuple[float, float]], y: float) -> list[TextLine]:
    """Return a label for each of `ticks`, or for every second one if they would touch."""
    labels = [_make_tick_label(tick, x, y) for tick, x in ticks]
    is_crowded = any(left.x + left.width + 4 > right.x for left, right in pairwise(labels))
    return labels[::2] if is_crowded else labels


def _get_line_style(series_index: int) -> Style:
    return Style(stroke=get_hue(series_index), stroke_width=2.2, is_dashed=series_index % 2 == 1)


def _make_curve(points: Array, series_index: int, has_markers: bool) -> list[Primitive]:
    """Return a line with markers. Dashes and marker shapes distinguish curves without colour."""
    primitives: list[Primitive] = []
    if len(points) > 1:
        primitives.append(make_polyline(points, _get_line_style(series_index)))
    if has_markers or np.isnan(points).any():
        hue = get_hue(series_index)
        style = Style(hue if series_index < 4 else WHITE, hue, 1)
        corner_radius = 0 if series_index // 2 % 2 else 3
        primitives += [
            make_rectangle(x - 3, y - 3, 6, 6, style, corner_radius)
            for x, y in points
            if np.isfinite(x + y)
        ]
    return primitives


def _make_legend_entry(
    label: str, x: float, y: float, max_width: float, series_index: int, has_markers: bool
) -> list[Primitive]:
    label_x = x + _LEGEND_SAMPLE_WIDTH
    marker = np.array([(x + _LEGEND_SAMPLE_WIDTH / 2 - 3, y)])
    return [
        make_polyline([(x, y), (label_x - 6, y)], _get_line_style(series_index)),
        *_make_curve(marker, series_index, has_markers),
        make_text(label, label_x, y, anchor=0, max_width=max_width - _LEGEND_SAMPLE_WIDTH),
    ]
