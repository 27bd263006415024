"""GEO's SOFT records: platform annotation, single samples and whole families."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

import numpy as np
import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.blocks import tidy
from vesica_etl.formats.characteristics import sample_frame
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.files import incomplete, open_bytes, open_text
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.matrix import check_size
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.table import find_column, read_table

_GENE_COLUMNS = (
    *("gene symbol", "symbol", "hugo symbol", "ilmn gene", "gene assignment", "gene"),
    *("entrez gene id", "entrez id", "gene id", "locuslink id", "ensembl id", "gene name", "orf"),
)


@dataclass
class Record:
    kind: str  # platform, sample, series, annotation…
    accession: str
    fields: list[tuple[str, str]] = field(default_factory=list)
    table: pl.DataFrame | None = None

    def get(self, name: str) -> str | None:
        return next((value for key, value in self.fields if key == name), None)


def read_platform(
    path: Path, *, gene_column: str | None = None, platform: str | None = None
) -> pl.DataFrame:
    """probe, gene. Several genes are joined by " /// ", and a probe with none has ""."""
    table = _platform_table(path, platform) if _is_soft(path) else read_table(path)
    filled = [name for name in table.columns[1:] if table[name].count()]
    column = find_column(filled, *([gene_column] if gene_column else _GENE_COLUMNS))
    if column is None and gene_column is None and table.width == 2:
        column = table.columns[1]
    if column is None:
        raise VesicaError(
            f"{path.name} has no column of {gene_column or 'gene symbols or Entrez ids'};"
            f" name one of {', '.join(filled)}."
        )
    # Affymetrix's gene_assignment reads "NM_005228 // EGFR // epidermal… /// …".
    entry = pl.element().str.replace(r"^.*? // (.*?)( // .*)?$", "${1}").str.strip_chars()
    genes = pl.col(column).str.split("///").list.eval(entry.filter(~entry.is_in(["", "---"])))
    pairs = table.select(probe=pl.first(), gene=genes).drop_nulls("probe")
    merged = pairs.group_by("probe", maintain_order=True).agg(
        pl.col("gene").list.explode().drop_nulls().unique(maintain_order=True)
    )
    return merged.with_columns(pl.col("gene").list.join(" /// "))


def read_family(path: Path, *, platform: str | None = None) -> Contents:
    """The samples of one platform, from a family's file or a single sample's."""
    series = Record("series", "")
    samples: dict[str, Record] = {}
    values = _Values(path)
    for record in read_records(path):
        if record.kind == "series":
            series = record
        if record.kind != "sample" or platform not in (None, record.get("platform_id")):
            continue
        first = next(iter(samples.values()), record)
        if first.get("platform_id") != record.get("platform_id"):
            raise VesicaError(
                f"{path.name} has samples on {first.get('platform_id')} and on"
                f" {record.get('platform_id')}; name the platform to load."
            )
        values.add(record)
        record.table = None
        samples[record.accession] = record
    if not samples:
        raise VesicaError(f"{path.name} has no samples on {platform or 'any platform'}; check it.")
    promised = sum(key == "sample_id" for key, _ in series.fields)
    if platform is None and len(samples) < promised:
        raise incomplete(path, f"it holds {len(samples)} of its {promised} samples")
    frame = sample_frame({name: record.fields for name, record in samples.items()})
    title = series.get("title") or series.accession
    return Contents(values.matrix(), samples=frame, platform=frame["platform"][0], title=title)


def read_records(path: Path) -> Iterator[Record]:
    record = None
    with open_text(path, errors="replace") as stream:
        for line in stream:
            name, _, value = (part.strip() for part in line.partition("="))
            if line.startswith("^"):
                if record is not None:
                    yield record
                record = Record(name[1:].lower(), value)
            elif record is not None and line.startswith("!"):
                if name.lower().endswith("_table_begin"):
                    record.table = _table(path, stream)
                else:
                    record.fields.append((name.lower().partition("_")[2], value))
    if record is None:
        raise VesicaError(f"{path.name} is not a SOFT file, which begins with ^; check the path.")
    yield record


class _Values:
    """The samples' own tables, lined up by probe."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.row_of: dict[str, int] = {}
        self.columns: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.last: tuple[pl.Series, np.ndarray] | None = None

    def add(self, sample: Record) -> None:
        table = sample.table
        if table is None or table.is_empty() or not (name := find_column(table.columns, "value")):
            return
        probes = table[:, 0].fill_null("")
        if self.last is None or not probes.equals(self.last[0]):
            rows = [self.row_of.setdefault(probe, len(self.row_of)) for probe in probes]
            self.last = probes, np.array(rows)
        numbers = to_numbers(table[name], source=f"{self.path.name}, sample {sample.accession}")
        self.columns[sample.accession] = self.last[1], numbers.cast(pl.Float32).to_numpy()
        check_size(self.path.name, len(self.row_of), len(self.columns))

    def matrix(self) -> Matrix | None:
        values = np.full((len(self.row_of), len(self.columns)), np.nan, np.float32)
        for position, (rows, numbers) in enumerate(self.columns.values()):
            values[rows, position] = numbers
        return Matrix(list(self.row_of), list(self.columns), values) if self.columns else None


def _table(path: Path, stream: TextIO) -> pl.DataFrame:
    lines: list[str] = []
    for line in stream:
        if line.startswith("!") and line.strip().lower().endswith("_table_end"):
            break
        lines.append(line)
    else:
        raise incomplete(path, "a table lacks its closing line")
    names = unique_names([cell.strip() for cell in "".join(lines[:1]).split("\t")])
    rows = pl.Series("row", lines[1:], pl.String).str.split_exact("\t", len(names) - 1)
    return rows.struct.rename_fields(names).struct.unnest().select(tidy(pl.all()))


def _is_soft(path: Path) -> bool:
    with open_bytes(path) as stream:
        return b"^" in stream.read(4)


def _platform_table(path: Path, platform: str | None) -> pl.DataFrame:
    tables = {}
    for record in read_records(path):
        if record.kind == "sample":
            break  # a family lists its platforms first
        if record.kind in ("platform", "annotation") and record.table is not None:
            tables[record.accession or record.get("platform") or ""] = record.table
    if platform in tables or (len(tables) == 1 and platform is None):
        return tables[platform or next(iter(tables))]
    if not tables:
        raise VesicaError(
            f"{path.name} has no platform table; download the platform's full record."
        )
    raise VesicaError(f"{path.name} describes {', '.join(tables)}; name one of these platforms.")
