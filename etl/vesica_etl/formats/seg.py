"""Copy-number segments, as Firehose, the GDC, Xena, cBioPortal and DNAcopy write them."""

from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.positions import (
    CHROMOSOMES,
    chromosomes,
    named_columns,
    refuse_any,
    whole_numbers,
)
from vesica_etl.formats.table import LINE, read_table

_SPELLINGS = {
    "sample": (
        "Sample",
        "sample id",
        "ID",
        "tumor sample barcode",
        "GDC aliquot",
        "GDC aliquot id",
    ),
    "chromosome": ("Chromosome", "chrom", "chr"),
    "start_position": ("Start", "loc.start", "start position", "chrom start"),
    "end_position": ("End", "loc.end", "end position", "chrom end", "stop"),
    "probes": ("Num_Probes", "num.mark", "num markers", "probes", "markers"),
    "log_ratio": ("Segment_Mean", "seg.mean", "log2", "log ratio", "log2 ratio", "seg.cn", "value"),
}


def read_segments(path: Path | str, *, sheet: str | None = None) -> pl.DataFrame:
    """sample, chromosome, start_position, end_position, probes, log_ratio.

    Segments with no value, and those on the mitochondrion or on unplaced contigs, are left out.
    """
    source = Path(path).name
    table = read_table(path, sheet=sheet, numbered=True)
    needed = [name for name in _SPELLINGS if name != "probes"]
    rows = table.select(named_columns(source, table.columns, _SPELLINGS, needed))
    rows = rows.with_columns(
        chromosomes(source, rows),
        *(whole_numbers(source, rows, n) for n in ("start_position", "end_position", "probes")),
        to_numbers(rows["log_ratio"], source=source, lines=rows[LINE]),
    ).drop_nulls("log_ratio")
    for name in needed:
        refuse_any(source, rows, rows[name].is_null(), name, "is missing")
    rows = rows.filter(pl.col("chromosome").is_in(CHROMOSOMES))
    if rows.is_empty():
        raise VesicaError(f"{source} has no segment with a value; export it again.")
    backwards = rows["end_position"] < rows["start_position"]
    refuse_any(source, rows, backwards, "end_position", "lies before the start")
    return rows.drop(LINE)
