"""Which gene each row of a matrix measures."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from vesica.catalogue import Catalogue
from vesica.dataset import Measured
from vesica.gene_names import date_of_serial, ensembl_id, is_y_copy

MAPPING_COLUMNS = {"symbol": pl.String, "reason": pl.String}
SUMMARY_ROW = "a summary row, not a gene"
Y_COPY = "the Y copy of a gene that is measured on X"

# HTSeq's and STAR's tallies of unassigned reads, also as R renames them, and a sheet's own total
_SUMMARY = re.compile(
    r"X?__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique|(grand )?totals?|sum",
    re.IGNORECASE,
)


def gene_symbols(names: Iterable[str], catalogue: Catalogue) -> list[str]:
    """The current symbol of each name in a long list with repeats, such as a MAF's genes."""
    names = list(names)
    distinct = list(set(names))
    symbol_of = dict(zip(distinct, catalogue.symbols(distinct), strict=True))
    return [symbol_of[name] for name in names]


def is_summary(name: str) -> bool:
    return _SUMMARY.fullmatch(name.strip()) is not None


def map_genes(measured: Measured, catalogue: Catalogue, *, is_summed: bool) -> pl.DataFrame:
    """For each row, its symbol or the reason why it has none."""
    features = measured.matrix.features
    # A Y copy is masked before alignment, so its zeros would halve an average.
    on_x = set() if is_summed else {ensembl_id(name) for name in features if not is_y_copy(name)}
    symbols: list[str | None] = []
    reasons: list[str | None] = []
    for feature, gene in zip(features, _genes_named(measured, catalogue), strict=True):
        if is_summary(feature):
            symbol, reason = None, SUMMARY_ROW
        elif is_y_copy(feature) and ensembl_id(feature) in on_x:
            symbol, reason = None, Y_COPY
        else:
            symbol, reason = (feature, None) if gene is None else catalogue.place(gene)
        symbols.append(symbol)
        reasons.append(reason)
    return pl.DataFrame({"symbol": symbols, "reason": reasons}, schema=MAPPING_COLUMNS)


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
