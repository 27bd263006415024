"""A listing's rows as the texts of a table."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

import polars as pl

from vesica.blocks import Listing

_MOST_ROWS = 300


class Column(NamedTuple):
    title: str
    is_number: bool
    texts: list[str]


def table(rows: pl.DataFrame, listing: Listing) -> dict[str, Any]:
    shown = _in_words(rows, listing.words).head(_MOST_ROWS)
    links = shown.drop_in_place(listing.link) if listing.link in shown else [None] * shown.height
    columns = [column for column in _columns(shown) if any(column.texts)]
    return {
        "columns": columns,
        "rows": list(zip(*(column.texts for column in columns), strict=True)),
        "links": [link and quote(link) for link in links],
        "total": rows.height,
    }


def _columns(rows: pl.DataFrame) -> Iterator[Column]:
    """The two limits of a confidence interval become one column."""
    texts = {column.name: [_cell(value) for value in column.to_list()] for column in rows}
    for name, kind in rows.schema.items():
        stem = name.removesuffix("ci_low").removesuffix("ci_high")
        low, high = f"{stem}ci_low", f"{stem}ci_high"
        if name not in (low, high) or not {low, high} <= texts.keys():
            yield Column(name.replace("_", " "), kind.is_numeric(), texts[name])
        elif name == low:
            spans = list(map(_interval, texts[low], texts[high]))
            yield Column(f"{stem.replace('_', ' ')}CI", True, spans)


def _interval(low: str, high: str) -> str:
    return f"{low or '…'} to {high or '…'}" if low or high else ""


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
