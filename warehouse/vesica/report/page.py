"""Lays sections out as one self-contained HTML page."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import jinja2
import polars as pl

from vesica.blocks import Block, Chart, Listing, Query, Section, Text
from vesica.report.drawing import Drawing, draw_all

_MOST_ROWS = 300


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

    @property
    def figures(self) -> int:
        return len(self._drawings)

    def render(self, sections: Sequence[Section]) -> str:
        parts = self._parts(sections, "s", "")
        pictures = draw_all([drawing for _, drawing in self._drawings])
        for (item, drawing), picture in zip(self._drawings, pictures, strict=True):
            if isinstance(picture, Exception):
                self.problems.append(f"The figure {drawing.chart.title!r} failed: {picture!r}")
            else:
                item["svg"] = base64.b64encode(picture).decode()
        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        environment.filters["cell"] = _cell
        template = environment.get_template("page.html")
        return template.render(parts=parts, today=date.today(), problems=self.problems)

    def _parts(self, sections: Sequence[Section], anchor: str, context: str) -> list[Part]:
        parts = []
        for number, section in enumerate(sections, 1):
            own, within = f"{anchor}-{number}", f"{context} {section.title}"
            items = [item for block in section.blocks if (item := self._item(block, within))]
            inner = self._parts(section.subsections, own, within)
            if items or inner:
                parts.append(Part(own, section.title, items, inner))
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
            filled = [column for column in frames[0] if column.null_count() < len(column)]
            rows = _in_words(frames[0].select(filled), block.words)
            numeric = [kind.is_numeric() for kind in rows.dtypes]
            shown = {"rows": rows.head(_MOST_ROWS), "total": rows.height, "numeric": numeric}
            return {"kind": "table", **item, **shown}
        return self._figure({"kind": "figure", **item}, block, frames, context)

    def _figure(
        self, item: dict[str, Any], chart: Chart, frames: list[Any], context: str
    ) -> dict[str, Any]:
        item["number"] = self.figures + 1
        words = re.sub(r"[^a-z0-9]+", "-", f"{context} {chart.title}".lower()).strip("-")
        name = f"{item['number']:03}-{words[-150:]}.{self.figure_format}"
        save_as = self.figure_folder / name if self.figure_folder else None
        self._drawings.append((item, Drawing(chart, frames, save_as)))
        return item


def _in_words(rows: pl.DataFrame, words: Mapping[str, str]) -> pl.DataFrame:
    if not words:
        return rows
    order = pl.first().replace_strict(list(words), list(range(len(words))), default=len(words))
    return rows.sort(order, maintain_order=True).with_columns(pl.first().replace(dict(words)))


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 99.95 or value.is_integer() else f"{value:#.3g}"
    return str(value)
