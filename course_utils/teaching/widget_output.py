"""The two outputs of a live picture: its widget, and a fallback that outlives the kernel.

A saved widget reopens as an error message, and a restart leaves it as broken icons. So a plain
image follows it. A stylesheet inside the widget hides that image for as long as the widget works.
"""

from html import escape
from pathlib import Path
from typing import Any
from uuid import uuid4

from course_utils.draw import Picture

_WIDGET_KEY = "application/vnd.jupyter.widget-view+json"
_CONTROLS_SCRIPT_PATH = Path(__file__).with_name("controls.js")
_REVIVAL_NOTE = "To bring back the controls, run the cells above and then run this cell."
# JupyterLab marks a widget that has lost its kernel, and leaves bare text for one that is missing.
# Each `:has` names its depth, or the browser would match it again after every frame.
_IS_DISCONNECTED = ":has(> * > .jupyter-widgets-disconnected)"
_FALLBACK_CSS = (
    f".jp-OutputArea-child:has(+ * > * > .course-fallback):is({_IS_DISCONNECTED},"
    ":not(:has(> * > .widget-container))){display:none}"
    f".jp-OutputArea-child{_IS_DISCONNECTED} + * .course-fallback{{display:block}}"
)


class WidgetOutput:
    """Builds the MIME bundles of one live picture."""

    def __init__(self) -> None:
        self._fallback_class = f"course-fallback-{uuid4().hex}"

    @property
    def widget_css(self) -> str:
        """The rule that the widget must contain, which hides the fallback."""
        return f".{self._fallback_class}{{display:none}}"

    @staticmethod
    def build_widget_bundle(widget: Any) -> dict[str, Any]:
        """Return the bundle that displays the ipywidgets `widget`, and nothing in other viewers."""
        view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        return {_WIDGET_KEY: view, "text/plain": ""}

    def build_fallback_bundle(self, picture: Picture, title: str | None = None) -> dict[str, str]:
        """Return the bundle of `picture`. For an explorer, give its `title`."""
        heading = script = ""
        if title is not None:
            heading = f"<p><b>{escape(title)}</b><br>{_REVIVAL_NOTE}</p>"
            script = f"<script>{_CONTROLS_SCRIPT_PATH.read_text(encoding='utf-8')}</script>"
        html = (
            f'<div class="course-fallback {self._fallback_class}">{heading}{picture.html}</div>'
            f"<style>{_FALLBACK_CSS}</style>{script}"
        )
        return {"text/html": html, "text/plain": picture.alt}
