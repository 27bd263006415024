"""MAGE-TAB, the format of ArrayExpress: the samples of its SDRF."""

import re
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.table import find_column, read_table

_KEY = "Source Name"
_BRACKETED = re.compile(r"(characteristics|factor ?value|comment|unit) ?\[(.*)\]", re.IGNORECASE)
_NODES = ("sample name", "extract name", "assay name", "hybridization name", "material type")


def read_sdrf(path: Path) -> pl.DataFrame:
    """One row per source. Characteristics[age] becomes "age", and its Unit[…] "age unit".

    The file has a row per data file. Where a source's rows differ, their values are joined by "; ".
    """
    table = read_table(path, errors="replace")
    source = find_column(table.columns, _KEY)
    if source is None:
        raise VesicaError(f"{path.name} has no column '{_KEY}', so it is no SDRF; check the path.")
    plain = _plain_names([column for column in table.columns if column != source])
    values = pl.exclude(source).drop_nulls().unique(maintain_order=True).str.join("; ")
    merged = table[[source, *plain]].group_by(source, maintain_order=True).agg(values)
    merged.columns = unique_names([_KEY, *plain.values()])
    return merged.with_columns(pl.all().replace("", None))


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
