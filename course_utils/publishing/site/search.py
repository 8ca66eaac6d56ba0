"""A search index of sections. Sphinx's own finds whole pages, and a lesson is very long."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bs4 import BeautifulSoup

_UNINDEXED = (
    "script, style, .course-picture, .headerlink, .toolbar,"
    " .aside, .message, .math, .fold, .static-only"
)
_BLOCKS = ["p", "li", "td", "th", "pre", "summary", "figcaption"]
_SVG_ELEMENT = re.compile(r"<svg\b.*?</svg>", re.DOTALL)  # most of a page, and slow to parse


def write_search_index(site: Path, stems: Sequence[str]) -> None:
    """Replace `site`'s searchindex.js with the text of each section of the pages named `stems`."""
    sections = [section for stem in stems for section in _iter_sections(site / f"{stem}.html")]
    script = f"const SEARCH_SECTIONS = {json.dumps(sections)};\n"
    (site / "searchindex.js").write_text(script, encoding="utf-8")


def _iter_sections(path: Path) -> Iterator[dict[str, str]]:
    html = _SVG_ELEMENT.sub("", path.read_text(encoding="utf-8"))
    article = BeautifulSoup(html, "html.parser").find_all("article")[0]
    for element in article.select(_UNINDEXED):
        element.extract()
    for element in article.find_all(_BLOCKS):
        element.append(" ")
    title = article.find_all("h1")[0].get_text()
    # Detached first, so that a section's text leaves out its subsections.
    for section in [each.extract() for each in article.find_all("section", id=True)]:
        heading = section.select("h1, h2, h3, h4, h5, h6", limit=1)[0].extract()
        yield {
            "url": f"{path.name}#{section['id']}",
            "page": title,
            "heading": heading.get_text(),
            "text": " ".join(section.get_text().split()),
        }
