"""What the readers of mutations and of segments share: named columns and genome positions."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.blocks import LINE
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.table import find_column

CHROMOSOMES = (*map(str, range(1, 23)), "X", "Y")
_OTHER_CONTIGS = r"^(MT$|UN|EBV|HS37D5|HLA-|(GL|KI|JH|KN|KQ|KZ)\d)|_"


def named_columns(
    source: str, present: list[str], spellings: Mapping[str, Sequence[str]], needed: Collection[str]
) -> list[pl.Expr]:
    """Each column under our name for it, and LINE. One that the file may lack is null."""
    found = {name: find_column(present, *names) for name, names in spellings.items()}
    for name in needed:
        if found[name] is None:
            raise VesicaError(
                f"{source} has no column {spellings[name][0]}; give the column of"
                f" {name.replace('_', ' ')} that name."
            )
    columns = {name: pl.nth(present.index(c)) for name, c in found.items() if c is not None}
    absent = pl.lit(None, pl.String)
    return [*(columns.get(name, absent).alias(name) for name in spellings), pl.col(LINE)]


def chromosomes(source: str, rows: pl.DataFrame) -> pl.Series:
    """1…22, X, Y and MT, however they are spelled; an unplaced contig keeps its name."""
    bare = rows["chromosome"].str.normalize("NFKC").str.to_uppercase().str.replace(r"^CHR\s*", "")
    number = bare.cast(pl.Float64, strict=False).cast(pl.String).str.strip_suffix(".0")
    names = number.fill_null(bare).replace({"23": "X", "24": "Y", "25": "MT", "M": "MT"})
    is_known = names.is_in(CHROMOSOMES) | names.str.contains(_OTHER_CONTIGS)
    refuse_any(source, rows, ~is_known, "chromosome", "is not a human one")
    return names


def whole_numbers(source: str, rows: pl.DataFrame, name: str) -> pl.Series:
    # In a position, 1,234 and 1.234 can only be thousands.
    text = rows[name]
    grouped = text.str.contains(r"^[1-9]\d{0,2}([,.]\d{3})+$").fill_null(False)
    bare = text.str.replace_all("[,.]", "").zip_with(grouped, text)
    numbers = to_numbers(bare, source=source, lines=rows[LINE])
    refuse_any(source, rows, (numbers % 1 != 0) | (numbers.abs() > 2e9), name, "is no position")
    return numbers.cast(pl.Int64)


def refuse_any(source: str, rows: pl.DataFrame, wrong: pl.Series, name: str, fault: str) -> None:
    for row in rows.filter(wrong).head(1).iter_rows(named=True):
        value = "" if row[name] is None else f" '{row[name]}'"
        raise VesicaError(
            f"{source}, line {row[LINE]}: the {name.replace('_', ' ')}{value} {fault};"
            " correct or remove the row."
        )
