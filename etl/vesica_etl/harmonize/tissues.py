"""Which samples are tumours. One of unclear kind must not pass for a tumour."""

import polars as pl

from vesica.errors import VesicaError
from vesica.vocabulary import TISSUES
from vesica.words import word
from vesica_etl.descriptor import Column
from vesica_etl.harmonize import spellings
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.words import listed, match_column


def read_tissues(text: pl.Series, remarks: Remarks, *, is_declared: bool) -> pl.Series:
    """Every word has to be understood. All are NULL where the column is not about tissue."""
    kinds = {value: spellings.READERS["tissue"](word(value)) for value in text.drop_nulls()}
    unread = sorted(value for value, kind in kinds.items() if kind is None)
    if not is_declared and kinds and set(kinds.values()) <= {None, "other"}:
        remarks.note(f"Column {text.name!r} tells no tumour from normal; all count as tumours.")
        kinds = {}
    elif unread:
        raise VesicaError(
            f"Column {text.name!r} holds {listed(unread)}; say which of {', '.join(TISSUES)}"
            f" each is, with --column tissue={text.name!r} --recode tissue:VALUE=KIND."
        )
    return pl.Series("tissue", [kinds.get(value) for value in text], dtype=pl.String)


def refuse_blanks(samples: list[str], column: str) -> None:
    """Excel's merged cells, for one, leave every normal sample but the first blank."""
    if samples:
        raise VesicaError(
            f"Column {column!r} gives the tissue of some samples, but not of {listed(samples)};"
            f" fill it in, or add --column tissue={column!r} with --recode tissue:=primary if"
            " they are tumours, or --recode tissue:=other to leave them out."
        )


def column_telling_tissue(table: pl.DataFrame, remarks: Remarks) -> Column:
    """A column such as "group" whose words set normal samples apart from tumours."""
    for name in filter(None, (match_column(n, table.columns) for n in spellings.GROUP_NAMES)):
        kinds = {spellings.READERS["tissue"](word(text)) for text in set(table[name].drop_nulls())}
        if {"primary", "normal"} <= kinds:
            remarks.note(f"Column {name!r} tells tumours from normal samples.")
            return Column(column=[name])
    return Column()
