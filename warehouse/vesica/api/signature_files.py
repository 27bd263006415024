"""A user's signature: a table of coefficients, or the JSON document of a frozen one."""

import json
from pathlib import Path

import polars as pl

from vesica.catalogue import Catalogue
from vesica.errors import VesicaError
from vesica.models import FrozenModel
from vesica_etl.formats.files import open_text
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.table import LINE, find_column, read_table
from vesica_plugins.signatures.signature import Signature, Term

MOST_TERMS = 5000
_WEIGHT = (
    *("coefficient", "coefficients", "coef", "coeff", "coefs", "beta", "weight", "log_hr"),
    *("β", "coefficient β", "β coefficient", "beta coefficient", "regression coefficient"),
    *("lasso coefficient", "lasso coef", "cox coefficient", "risk coefficient"),
)
_GENE = ("gene", "genes", "symbol", "gene_symbol", "gene_name", "gene_id", "id", "column_1")
_FIRST, _SECOND = ("gene_a", "gene_1", "gene_pair_1"), ("gene_b", "gene_2", "gene_pair_2")


def read_signature(path: Path, catalogue: Catalogue, sheet: str | None = None) -> Signature:
    """It is named after the file's stem."""
    plain = Path(path.name.removesuffix(".gz"))
    if plain.suffix.lower() == ".json":
        return Signature.from_model(FrozenModel(plain.stem, read_document(path)))
    terms = _terms(read_table(path, sheet=sheet, numbered=True), path.name, catalogue)
    kind = "pairs" if terms[0].other else "linear"
    return Signature.model_validate(
        {"name": plain.stem, "title": plain.stem, "kind": kind, "terms": terms}
    )


def read_document(path: Path) -> dict[str, object]:
    try:
        with open_text(path) as file:
            document = json.load(file)
    except json.JSONDecodeError as error:
        raise VesicaError(
            f"{path.name}, line {error.lineno}: this is not JSON ({error.msg}); export it again."
        ) from None
    if not isinstance(document, dict):
        raise VesicaError(f"{path.name} is not an exported signature; export it again.")
    return document


def _columns(table: pl.DataFrame, source: str) -> tuple[list[str], str]:
    names = [name for name in table.columns if name != LINE]
    genes = [find_column(names, *_FIRST), find_column(names, *_SECOND)]
    genes = genes if any(genes) else [find_column(names, *_GENE)]
    weight = find_column(names, *_WEIGHT)
    if weight is None or None in genes:
        raise VesicaError(
            f"{source} has the columns {', '.join(names[:8])}; a signature's header is"
            " gene,coefficient or gene_a,gene_b,coefficient, with log hazard ratios."
        )
    return [name for name in genes if name], weight


def _terms(table: pl.DataFrame, source: str, catalogue: Catalogue) -> list[Term]:
    genes, weight = _columns(table, source)
    weights = to_numbers(table[weight], source=source, lines=table[LINE])
    terms, line_of = [], dict[frozenset[str], int]()
    for line, names, value in zip(table[LINE], table[genes].rows(), weights, strict=True):
        place = f"{source}, line {line}"
        if value is None or None in names:
            lacking = "coefficient" if value is None else "gene"
            raise VesicaError(f"{place}: the {lacking} is missing; fill it in, or remove the row.")
        if value == 0:
            continue
        symbols = [_symbol(name, place, catalogue) for name in names]
        key = frozenset(symbol.upper() for symbol in symbols)
        if len(key) < len(names):
            raise VesicaError(f"{place}: {symbols[0]} is paired with itself; remove the row.")
        if line_of.setdefault(key, line) != line:
            raise VesicaError(
                f"{place}: {' and '.join(names)} repeats line {line_of[key]}; keep one of the rows."
            )
        terms.append(Term(gene=symbols[0], other=symbols[1] if names[1:] else None, weight=value))
        if len(terms) > MOST_TERMS:
            raise VesicaError(f"{source} is over the limit of {MOST_TERMS:,} terms; keep fewer.")
    if not terms:
        raise VesicaError(f"{source} has no coefficient other than zero, so it scores nothing.")
    return terms


def _symbol(name: str, place: str, catalogue: Catalogue) -> str:
    symbol, reason = catalogue.place(name)
    if symbol is None:
        raise VesicaError(
            f"{place}: {name!r} is not one gene ({reason}); write its symbol, and a pair in the"
            " columns gene_a and gene_b."
        )
    return symbol
