"""Comparing the words and column names of clinical tables as a person would."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from vesica.errors import VesicaError
from vesica.words import UNKNOWN, word
from vesica_etl.formats.table import find_column


def name_words(name: str) -> str:
    """A column's name as lower-case words: OS_months and osMonths are "os months"."""
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)).lower()


def known(values: pl.Series) -> pl.Series:
    """The same text, with NULL for every way of writing "unknown"."""
    unknown = [text for text in values.drop_nulls().unique() if word(text) in UNKNOWN]
    return values.set(values.is_in(unknown).fill_null(False), None) if unknown else values


def match_column(wanted: str, columns: Sequence[str]) -> str | None:
    """The column of this name, whatever its case and punctuation. * stands for the name's rest."""
    if wanted in columns:
        return wanted
    if wanted.endswith("*"):
        start = r"[\W_]*" + r"[\W_]*".join(re.findall(r"[^\W_]+", wanted))
        return next((name for name in columns if re.match(start, name, re.IGNORECASE)), None)
    return find_column(list(columns), wanted)


def require_column(wanted: str, columns: Sequence[str], table: str = "The clinical table") -> str:
    if found := match_column(wanted, columns):
        return found
    nearest = difflib.get_close_matches(wanted, columns, n=12, cutoff=0)
    which = "its columns are" if len(columns) <= 12 else "the nearest names are"
    raise VesicaError(f"{table} has no column {wanted!r}; {which} {listed(nearest, 12)}.")


def rows_where(table: pl.DataFrame, where: Mapping[str, list[str]], source: str) -> pl.Series:
    """Which rows have, in each column named, one of its values. "" is an empty cell."""
    chosen = pl.repeat(True, table.height, eager=True)
    for name, values in where.items():
        column = table[require_column(name, table.columns, source)].fill_null("")
        wanted = {word(value) for value in values}
        chosen &= pl.Series([word(cell) in wanted for cell in column], dtype=pl.Boolean)
        if not chosen.any():
            raise VesicaError(
                f"{source} has no row with {listed(values)} in {name!r};"
                f" it holds {listed(column.unique().sort())}."
            )
    return chosen


def listed(items: Iterable[object], most: int = 5) -> str:
    names = [repr(str(item)) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
