"""MAGE-TAB, the format of ArrayExpress: the SDRF's samples and the IDF's description."""

import re
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.files import open_text
from vesica_etl.formats.layout import split_rows, unique_names
from vesica_etl.formats.table import find_column, read_table

_BRACKETED = re.compile(r"(characteristics|factor ?value|comment|unit) ?\[(.*)\]", re.IGNORECASE)
_NODES = ("sample name", "extract name", "assay name", "hybridization name", "material type")


def read_sdrf(path: Path, *, key: str = "Source Name") -> pl.DataFrame:
    """One row per source. Characteristics[age] becomes "age", and its Unit[…] "age unit".

    The file has a row per data file. Where a source's rows differ, their values are joined by "; ".
    """
    table = read_table(path, errors="replace")
    source = find_column(table.columns, key)
    if source is None:
        raise VesicaError(f"{path.name} has no column '{key}', so it is no SDRF; check the path.")
    plain = _plain_names([column for column in table.columns if column != source])
    values = pl.exclude(source).drop_nulls().unique(maintain_order=True).str.join("; ")
    merged = table[[source, *plain]].group_by(source, maintain_order=True).agg(values)
    merged.columns = unique_names([key, *plain.values()])
    return merged.with_columns(pl.all().replace("", None))


def read_idf(path: Path) -> dict[str, list[str]]:
    """Each tag, such as "Investigation Title", with its values."""
    with open_text(path, errors="replace") as stream:
        rows = [[cell.strip() for cell in row] for row in split_rows(stream, "\t")]
    tags: dict[str, list[str]] = {}
    for tag, *values in (row for row in rows if row and row[0] and not row[0].startswith("#")):
        while values and not values[-1]:
            values.pop()
        tags.setdefault(tag, []).extend(values)
    return tags


def _plain_names(columns: list[str]) -> dict[str, str]:
    """Protocols and ontology references go, and so does a factor that repeats a characteristic."""
    names: dict[str, str] = {}
    previous = None
    for column in columns:
        if found := _BRACKETED.match(column):
            kind, name = found[1].lower(), found[2].strip()
            if kind == "unit":
                name = f"{previous} unit"
            if previous is not None or kind != "unit":
                is_new = name.casefold() not in map(str.casefold, names.values())
                if is_new or kind == "characteristics":
                    names[column] = name
            previous = name
        elif column.lower() in _NODES:
            names[column] = column
        elif not column.lower().startswith("term "):
            previous = None
    return names
