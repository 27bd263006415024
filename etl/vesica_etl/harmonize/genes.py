"""Which gene each row of a matrix measures."""

import re
from collections.abc import Sequence

import polars as pl

from vesica.catalogue import Catalogue
from vesica.dataset import Measured
from vesica.gene_names import date_of_serial, ensembl_id, is_y_copy

MAPPING_COLUMNS = {"symbol": pl.String, "reason": pl.String}
FRAGMENT = "another name or id of a gene that has a row of its own"
SUMMARY_ROW = "a summary row, not a gene"

# HTSeq's and STAR's tallies of unassigned reads, also as R renames them, and a sheet's own total
_SUMMARY = re.compile(
    r"X?__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique|(grand )?totals?|sum",
    re.IGNORECASE,
)


def is_summary(name: str) -> bool:
    return _SUMMARY.fullmatch(name.strip()) is not None


def map_genes(measured: Measured, catalogue: Catalogue, *, is_summed: bool) -> pl.DataFrame:
    """For each row, its symbol or the reason why it has none."""
    features = measured.matrix.features
    placed = [
        (None, SUMMARY_ROW) if is_summary(feature) else _place(feature, gene, catalogue)
        for feature, gene in zip(features, _genes_named(measured, catalogue), strict=True)
    ]
    symbols, reasons = [row[0] for row in placed], [row[1] for row in placed]
    mapping = pl.DataFrame({"symbol": symbols, "reason": reasons}, schema=MAPPING_COLUMNS)
    return mapping if is_summed else _without_fragments(mapping, features, catalogue)


def _place(feature: str, gene: str | None, catalogue: Catalogue) -> tuple[str | None, str | None]:
    return (feature, None) if gene is None else catalogue.place(gene)


def _without_fragments(
    mapping: pl.DataFrame, features: Sequence[str], catalogue: Catalogue
) -> pl.DataFrame:
    """Leave out a gene's other rows, where it has one under its own symbol or main id.

    They are its masked Y copy, or a fragment that was once thought a gene. Both are near zero,
    which is harmless in a sum but would halve an average.
    """
    rows = mapping.with_row_index().filter(pl.col("symbol").is_duplicated()).drop_nulls("symbol")
    names = [features[row] for row in rows["index"]]
    own = [None if is_y_copy(name) else ensembl_id(name) or name for name in names]
    rows = rows.with_columns(own=pl.Series(own, dtype=pl.String)).join(
        catalogue.genes.select("symbol", "gene_id"), on="symbol", how="left"
    )
    is_main = (pl.col("own") == pl.col("symbol")) | (pl.col("own") == pl.col("gene_id"))
    is_main = is_main.fill_null(False)
    others = rows.filter(is_main.any().over("symbol") & ~is_main)["index"]
    is_other = pl.int_range(pl.len()).is_in(others.to_list())
    return mapping.select(
        symbol=pl.when(~is_other).then("symbol"),
        reason=pl.when(is_other).then(pl.lit(FRAGMENT)).otherwise("reason"),
    )


def gene_lengths(measured: Measured, symbols: pl.Series, catalogue: Catalogue) -> pl.Series:
    """Each row's exon length: the source's own, else its Ensembl id's, else its gene's."""
    ids = pl.Series([ensembl_id(name) for name in measured.matrix.features], dtype=pl.String)
    of_id = catalogue.names.drop_nulls("length")
    of_symbol = catalogue.genes.drop_nulls("length")
    candidates = [
        _annotated(measured, "length").cast(pl.Float64),
        ids.replace_strict(of_id["name"], of_id["length"], default=None, return_dtype=pl.Float64),
        symbols.replace_strict(
            of_symbol["symbol"], of_symbol["length"], default=None, return_dtype=pl.Float64
        ),
    ]
    usable = [pl.when((lengths > 0) & lengths.is_finite()).then(lengths) for lengths in candidates]
    return pl.select(pl.coalesce(usable)).to_series()


def _annotated(measured: Measured, column: str) -> pl.Series:
    if measured.annotation is not None and column in measured.annotation.columns:
        return measured.annotation[column]
    return pl.repeat(None, len(measured.matrix.features), eager=True)


def _genes_named(measured: Measured, catalogue: Catalogue) -> list[str | None]:
    """The name to look up for each row; None where the row has only a serial number."""
    features = measured.matrix.features
    is_numbered = _is_numbered(features)
    names: list[str | None] = []
    for feature, gene in zip(features, _annotated(measured, "gene").cast(pl.String), strict=True):
        gene_id = None if gene is None else ensembl_id(feature)
        if gene_id and (not gene or catalogue.place(gene_id)[0] != gene_id):
            names.append(gene_id)  # an id outlives the symbol that the source wrote beside it
        elif gene is None:
            names.append(None if is_numbered else feature)
        else:
            names.append(gene)
    if 2 * sum(name is not None and name.isdecimal() for name in names) < len(names):
        # Among symbols, a number is not an Entrez id but a date that has lost its format.
        return [name and (date_of_serial(name) or name) for name in names]
    return names


def _is_numbered(features: Sequence[str]) -> bool:
    """Spot or row numbers fill their range; Entrez ids leave most of theirs empty."""
    if len(features) < 20 or not all(name.isdecimal() for name in features):
        return False
    numbers = {int(name) for name in features}
    return len(numbers) > 0.85 * (max(numbers) - min(numbers) + 1)
