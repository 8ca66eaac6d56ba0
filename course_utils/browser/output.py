"""What a running cell prints, displays and raises, as HTML."""

import io
import traceback
from html import escape

from course_utils.markup import render_inline_code

MAX_PRINTED_CHARACTERS = 20_000
MAX_DISPLAY_COUNT = 30


class Output(io.TextIOBase):
    """A stand-in for `sys.stdout` that keeps text and pictures in order, up to the limits."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._text = ""
        self._remaining_characters = MAX_PRINTED_CHARACTERS
        self._remaining_displays = MAX_DISPLAY_COUNT
        self._is_truncated = False

    def write(self, text: str) -> int:
        kept = text[: self._remaining_characters]
        self._text += kept
        self._remaining_characters -= len(kept)
        self._is_truncated |= kept != text
        return len(text)

    def display(self, *values: object) -> None:
        """Show the course's own objects as HTML, and any other value as its `repr`."""
        for value in values:
            if not self._remaining_displays:
                self._is_truncated = True
            elif markup := _render_rich_html(value):
                self._remaining_displays -= 1
                self._append_html(markup)
            else:
                self.write(f"{value!r}\n")

    def show_error(self, error: BaseException, heading: str) -> None:
        """Show `error` under `heading`, with the frames of the lesson's and the reader's code."""
        report = traceback.TracebackException.from_exception(error)
        frames = [frame for frame in report.stack if frame.filename.startswith("<")][-3:]
        lines = [*traceback.format_list(frames), *report.format_exception_only()]
        text = escape("".join(lines)[:MAX_PRINTED_CHARACTERS].rstrip())
        heading = f"<p><strong>{escape(heading)}</strong></p>"
        self._append_html(f'<div class="error">{heading}<pre>{text}</pre></div>')

    def show_note(self, text: str) -> None:
        """Show `text`, with `code` in backticks, as a remark of the site."""
        self._append_html(f'<p class="aside">{render_inline_code(text)}</p>')

    def render_html(self) -> str:
        self._append_html("")
        return (
            "".join(self._parts) + "<p>The rest of the output is left out.</p>" * self._is_truncated
        )

    def _append_html(self, markup: str) -> None:
        if self._text:
            self._parts.append(f'<pre class="printed">{escape(self._text.rstrip())}</pre>')
        self._text = ""
        self._parts.append(markup)


def _render_rich_html(value: object) -> str | None:
    if not type(value).__module__.startswith("course_utils."):
        return None
    if render := getattr(value, "render_page_html", None) or getattr(value, "_repr_html_", None):
        return str(render())
    if build_bundle := getattr(value, "_repr_mimebundle_", None):
        return str(build_bundle().get("text/html", ""))
    return None
