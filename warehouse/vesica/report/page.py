"""Lays sections out as one self-contained HTML page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from markupsafe import Markup

from vesica.blocks import Block, Chart, Listing, Query, Section, Text
from vesica.report import cells
from vesica.report.drawing import Drawing, draw_all

# All that an address, or an attribute in single quotes, cannot hold. Base64 is a third longer.
_ESCAPES = str.maketrans({character: quote(character) for character in "%#&'\n\r\t"})


@dataclass
class Part:
    """A section with its queries answered."""

    anchor: str
    title: str
    items: list[dict[str, Any]]
    parts: list["Part"]


@dataclass
class Page:
    query: Query
    problems: list[str]
    # Where each figure is also saved, and as what.
    figure_folder: Path | None = None
    figure_format: str = "svg"
    _drawings: list[tuple[dict[str, Any], Drawing]] = field(default_factory=list)
    _anchors: set[str] = field(default_factory=set)

    @property
    def figures(self) -> int:
        return len(self._drawings)

    def render(self, sections: Sequence[Section]) -> str:
        parts = self._parts(sections, "s", "")
        pictures = draw_all([drawing for _, drawing in self._drawings])
        for (item, drawing), picture in zip(self._drawings, pictures, strict=True):
            if picture.failure:
                self.problems.append(
                    f"The figure {drawing.chart.title!r} failed: {picture.failure}"
                )
            else:
                item["svg"] = Markup(picture.svg.translate(_ESCAPES))
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        template = environment.get_template("page.html")
        return template.render(
            parts=parts, anchors=self._anchors, today=date.today(), problems=self.problems
        )

    def _parts(self, sections: Sequence[Section], anchor: str, context: str) -> list[Part]:
        parts = []
        for number, section in enumerate(sections, 1):
            own, within = f"{anchor}-{number}", _within(context, section.title)
            items = [item for block in section.blocks if (item := self._item(block, within))]
            inner = self._parts(section.subsections, own, within)
            if items or inner:
                parts.append(Part(quote(section.anchor) or own, section.title, items, inner))
                self._anchors.add(parts[-1].anchor)
        return parts

    def _item(self, block: Block, context: str) -> dict[str, Any] | None:
        if isinstance(block, Text):
            return {"kind": "text", "block": block}
        queries = [block.sql] if isinstance(block.sql, str) else list(block.sql)
        try:
            frames = [self.query(sql) for sql in queries]
        except Exception as error:  # one plugin's query must not cost the whole report
            self.problems.append(f"The query of {block.title!r} failed: {error!r}")
            return None
        if frames[0].is_empty():
            return None
        item = {"block": block, "sql": "\n\n".join(f"{sql.strip()};" for sql in queries)}
        if isinstance(block, Listing):
            return {"kind": "table", **item, **cells.table(frames[0], block)}
        return self._figure({"kind": "figure", **item}, block, frames, context)

    def _figure(
        self, item: dict[str, Any], chart: Chart, frames: list[Any], context: str
    ) -> dict[str, Any]:
        item["number"] = self.figures + 1
        words = re.sub(r"[^a-z0-9]+", "-", _within(context, chart.title).lower()).strip("-")
        name = f"{item['number']:03}-{words[-150:]}.{self.figure_format}"
        save_as = self.figure_folder / name if self.figure_folder else None
        self._drawings.append((item, Drawing(chart, frames, save_as)))
        return item


def _within(context: str, title: str) -> str:
    return title if title.startswith(context) else f"{context} {title}"
