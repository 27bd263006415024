"""From a source's own columns to the warehouse's clinical fields."""

from collections.abc import Collection, Mapping, Sequence

import polars as pl

from vesica.errors import VesicaError
from vesica.vocabulary import CLINICAL_COLUMNS, TREATMENTS
from vesica.words import word
from vesica_etl.descriptor import Column
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.harmonize import spellings
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.words import known, listed, match_column, require_column

OLDEST = 120
AGE = r"(?i)^([-+]?\d*[.,]?\d+(?:e[-+]?\d+)?)\s*(?:y|yrs?|years?)?$"


def source_of(
    field: str, declared: Mapping[str, Column], columns: Sequence[str], *, may_lack: bool
) -> Column:
    """A field's source, with its columns as the table names them. Undeclared, its usual name."""
    source = declared.get(field, Column())
    if source.value is not None:
        return source
    names = source.column or (field, *spellings.COLUMN_NAMES.get(field, ()))
    found = [column for name in names if (column := match_column(name, columns))]
    if field in declared and not found and not may_lack:
        require_column(names[0], columns)
    return source.model_copy(update={"column": found if source.column else found[:1]})


def field_text(table: pl.DataFrame, source: Column) -> pl.Series:
    """A field's text, after its pattern and recoding. Recoding "" fills blanks and unknowns."""
    if not source.column:
        return known(pl.repeat(source.value, table.height, dtype=pl.String, eager=True))
    text = table.select(pl.coalesce(source.column)).to_series()
    if source.pattern:
        text = text.str.extract(source.pattern)
    words = {word(old): new for old, new in source.values.items()}
    recoded = {
        old: words.get(word(old), source.otherwise or old) for old in text.drop_nulls().unique()
    }
    text = known(text.replace(recoded))
    return text.fill_null(words[""]) if words.get("") else text


def read_words(field: str, text: pl.Series, remarks: Remarks, *, is_declared: bool) -> pl.Series:
    """The vocabulary's word for each value. What cannot be read is NULL, and is listed."""
    words = {value: word(value) for value in text.drop_nulls().unique().sort()}
    levels = {value: spellings.READERS[field](plain) for value, plain in words.items()}
    digits = {plain for plain in words.values() if plain.isdigit()}
    is_grade_code = field == "grade" and ("0" in digits or "3" not in digits)
    if is_grade_code or (field in ("stage", "t_stage") and set(words.values()) == {"0", "1"}):
        # 0/1 and 1/2 are as likely to mean low/high as to be WHO grades, and 0/1 as stages.
        levels |= {value: None for value, plain in words.items() if plain in digits}
    unread = [
        value
        for value, level in levels.items()
        if level is None and not spellings.NOT_ASSESSED.fullmatch(words[value])
    ]
    way_out = f"say what they mean with --recode {field}:VALUE=MEANING"
    if unread and not any(levels.values()):
        problem = f"Column {text.name!r} holds {listed(unread)}, which do not read as {field}"
        if is_declared:
            raise VesicaError(f"{problem}; {way_out}.")
        remarks.note(f"{problem}; if that is what it holds, {way_out}.")
    elif unread:
        remarks.leave_out([f"{field} {value!r}" for value in unread], f"not a known {field}")
        remarks.note(f"{listed(unread)} in {text.name!r} did not read as {field}; {way_out}.")
    return text.replace_strict(levels, default=None, return_dtype=pl.String).alias(field)


def _ages(text: pl.Series, remarks: Remarks) -> pl.Series:
    number = text.str.normalize("NFKC").str.extract(AGE)
    ages = to_numbers(number.alias(text.name), source="the clinical table")
    if ages.count() and (ages.abs() > OLDEST).sum() > ages.count() / 2:
        raise VesicaError(
            f"Column {text.name!r} reaches {max(ages.abs().drop_nulls()):,g}, which is no age in"
            " years; name a column that holds years with --column age=COLUMN."
        )
    ages = ages.set(~ages.is_between(0, OLDEST).fill_null(False), None)
    unread = text.filter(ages.is_null()).drop_nulls().unique().sort()
    remarks.leave_out([f"age {value!r}" for value in unread], "not an age in years")
    if unread.len() and not ages.count():
        remarks.note(f"Column {text.name!r} holds no years; name one with --column age=COLUMN.")
    return ages.alias("age")


def _with_tnm_in_its_place(texts: dict[str, pl.Series]) -> dict[str, pl.Series]:
    """A "stage" column often holds T2 or pT3N1M0, and a T column the N and M as well."""
    texts = dict(texts)
    is_tnm = texts["stage"].str.contains(spellings.TNM).fill_null(False)
    if not texts["t_stage"].count():
        texts["t_stage"] = texts["stage"].set(~is_tnm, None)
    texts["stage"] = texts["stage"].set(is_tnm, None)
    for field, letter in (("n_stage", "N"), ("m_stage", "M")):
        if not texts[field].count():
            texts[field] = texts["t_stage"].str.extract(f"(?i)({letter}[0-3+])")
    return texts


def _setting() -> pl.Expr:
    """Where the source does not say, the stage does."""
    return pl.coalesce(
        "setting",
        pl.when(pl.col("m_stage") == "M1").then(pl.lit("metastatic")),
        pl.when(pl.col("t_stage").is_in(["T2", "T3", "T4"])).then(pl.lit("mibc")),
        pl.when(pl.col("stage").is_in(["II", "III", "IV"])).then(pl.lit("mibc")),
        pl.when(pl.col("n_stage") != "N0").then(pl.lit("mibc")),  # stage III or IV, whatever the T
        pl.when(pl.col("t_stage").is_in(["Ta", "Tis", "T1"])).then(pl.lit("nmibc")),
        pl.when(pl.col("stage").is_in(["0", "I"])).then(pl.lit("nmibc")),
    )


def clinical_fields(
    table: pl.DataFrame, sources: Mapping[str, Column], declared: Collection[str], remarks: Remarks
) -> pl.DataFrame:
    """One column per clinical field, row for row with the table."""
    texts = _with_tnm_in_its_place(
        {field: field_text(table, sources[field]) for field in CLINICAL_COLUMNS}
    )
    fields = [_ages(texts.pop("age"), remarks)]
    fields += [
        read_words(field, text, remarks, is_declared=field in declared)
        for field, text in texts.items()
    ]
    return pl.DataFrame(fields).with_columns(pl.col(TREATMENTS) == "true", _setting())
