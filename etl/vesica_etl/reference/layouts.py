"""Readers of the reference files whose layouts are their own. A descriptor names its reader."""

import re
from collections.abc import Callable
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.matrix import read_matrix
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.robjects import is_r_file
from vesica_etl.formats.table import read_table
from vesica_etl.reference.r_tables import ROW_NAME, r_table, r_value

_TRIED_IN_PATIENTS = ("FDA approved", "Clinical trial")
_CELL_LINE = re.compile(r"(BR|CNS|CO|LE|ME|LC|OV|PR|RE):.+")
# Releases write these with a hyphen, a space or an underscore.
_NCI60_SPELLINGS = (
    *("BR:HS 578T", "CO:COLO 205", "LE:HL-60(TB)", "ME:LOX IMVI"),
    *("LC:A549/ATCC", "OV:NCI/ADR-RES", "RE:RXF 393"),
)


def cytobands(path: Path) -> pl.DataFrame:
    """UCSC's table, on the 24 chromosomes, with starts counted from 1."""
    rows = named_columns(path, ("chromosome", "start", "end", "band", "stain"))
    rows = rows.filter(pl.col("chromosome").str.contains(r"^chr(\d+|X|Y)$"))
    return rows.select(
        pl.col("chromosome").str.strip_prefix("chr"),
        start_position=to_numbers(rows["start"], source=path.name).cast(pl.Int64) + 1,
        end_position=to_numbers(rows["end"], source=path.name).cast(pl.Int64),
        band="band",
        stain="stain",
    )


def trrust(path: Path) -> pl.DataFrame:
    """A pair that is reported both ways, or with no direction, has the weight 0."""
    signs = {"Activation": 1.0, "Repression": -1.0, "Unknown": 0.0}
    rows = named_columns(path, ("gene_set", "gene", "mode")).filter(pl.col("mode").is_in(signs))
    weight = pl.col("mode").replace_strict(signs, return_dtype=pl.Float64).unique().sum()
    return rows.group_by("gene_set", "gene", maintain_order=True).agg(weight=weight)


def nci60_activity(path: Path) -> pl.DataFrame:
    table = _cellminer(path)
    if status := _column(table, "fda status"):
        table = table.filter(pl.col(status).is_in(_TRIED_IN_PATIENTS))
    return _by_cell_line(path, table, "drug", "drug name")


def nci60_expression(path: Path) -> pl.DataFrame:
    return _by_cell_line(path, _cellminer(path), "gene", "gene name", "symbol", "gene")


def gdsc_response(path: Path) -> pl.DataFrame:
    """A drug that was screened under two ids gets the mean of its ln IC50."""
    table = read_table(path)
    if absent := {"DRUG_NAME", "COSMIC_ID", "LN_IC50"} - set(table.columns):
        raise VesicaError(f"{path.name} lacks {min(absent)}; fetch GDSC's fitted dose response.")
    values = to_numbers(table["LN_IC50"], source=path.name)
    rows = table.select(drug="DRUG_NAME", line="COSMIC_ID", value=values).drop_nulls()
    wide = rows.pivot("line", index="drug", aggregate_function="mean", sort_columns=True)
    return wide.sort("drug")


def gdsc_expression(path: Path) -> pl.DataFrame:
    """A line that was measured twice, as DATA.n and DATA.n.1, keeps its first array."""
    matrix = read_matrix(path, id_column="GENE_SYMBOLS")
    found = (re.fullmatch(r"DATA\.(\d+)", name) for name in matrix.samples)
    lines = {line[1]: matrix.values[:, column] for column, line in enumerate(found) if line}
    if not lines:
        raise VesicaError(f"{path.name} has no column DATA.n; fetch GDSC's RMA expression.")
    return pl.DataFrame({"gene": matrix.features, **lines}, nan_to_null=True).remove(gene="")


def base47_classes(path: Path) -> pl.DataFrame:
    if not is_r_file(path):
        return named_columns(path, ("sample", "class")).filter(pl.col("class") != "class")
    classes = r_value(path, ["classes"]).text().replace({"1": "Basal", "2": "Luminal"})
    return pl.DataFrame({"sample": r_table(path, ["expMat"]).columns[1:], "class": classes})


def timer(path: Path) -> pl.DataFrame:
    """A column per profile, named after its cell type: "B_cell", "B_cell (2)" and so on."""
    if not is_r_file(path):
        return read_table(path)
    profiles = r_table(path, ["genes"])
    types = r_value(path, ["celltypes"]).attributes
    names = types["names"].strings() if "names" in types else []
    if len(names) != profiles.width - 1:
        raise VesicaError(f"{path.name} does not name each profile's cell type; fetch it again.")
    profiles.columns = unique_names([ROW_NAME, *names])
    return profiles


def named_columns(path: Path, names: tuple[str, ...]) -> pl.DataFrame:
    """The first columns of a file that has no header."""
    table = read_table(path, header=False)
    if table.width < len(names):
        raise VesicaError(f"{path.name} lacks its {len(names)} columns; check that it is the file.")
    return table.select(pl.nth(position).alias(name) for position, name in enumerate(names))


def _cellminer(path: Path) -> pl.DataFrame:
    """Lines of notes come first, more in one release than in another, so the header is sought."""
    cells = read_table(path, header=False)
    for position, row in enumerate(cells.head(40).fill_null("").iter_rows()):
        if any(_CELL_LINE.fullmatch(cell) for cell in row[1:]):
            cells.columns = unique_names(list(row))
            return cells.slice(position + 1)
    raise VesicaError(f"{path.name} has no row of NCI-60 lines such as BR:MCF7; fetch it again.")


def _column(table: pl.DataFrame, *starts: str) -> str | None:
    # CellMiner appends a footnote's letter to a name: "Gene name d".
    return next((c for start in starts for c in table.columns if c.lower().startswith(start)), None)


def _by_cell_line(path: Path, table: pl.DataFrame, label: str, *starts: str) -> pl.DataFrame:
    if not (column := _column(table, *starts)):
        raise VesicaError(f"{path.name} has no column '{starts[0]}'; check that it is the file.")
    table = table.filter(pl.col(column) != "-")
    lines = [
        to_numbers(table[name], source=path.name).alias(_spelling(name))
        for name in table.columns
        if _CELL_LINE.fullmatch(name)
    ]
    return pl.DataFrame([table[column].alias(label), *lines])


def _spelling(line: str) -> str:
    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name).upper().removesuffix("ATCC").removesuffix("TB")

    known = (name for name in _NCI60_SPELLINGS if letters(name) == letters(line))
    return next(known, re.sub("[_ ]", "-", line))


READERS: dict[str, Callable[[Path], pl.DataFrame]] = {
    reader.__name__: reader
    for reader in (
        *(cytobands, trrust, nci60_activity, nci60_expression),
        *(gdsc_response, gdsc_expression, base47_classes, timer),
    )
}
