"""The covariates of new patients, from a clinical table or typed in. Each cell is read alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.words import class_of, word
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.table import LINE, read_table
from vesica_etl.harmonize import spellings
from vesica_etl.harmonize.clinical import AGE, OLDEST
from vesica_etl.harmonize.sample_ids import barcode_patient
from vesica_etl.harmonize.words import known, match_column, require_column
from vesica_etl.sample_rows import one_row_a_sample, rows_of_samples
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.signatures.terms import Covariate

_IN_TNM = {"t_stage": ("stage",), "n_stage": ("t_stage", "stage"), "m_stage": ("t_stage", "stage")}
# As likely to be codes, such as low and high, as to be stages or WHO grades.
_CODES = {"stage": ("0", "1"), "t_stage": ("0", "1"), "grade": ("0", "1", "2")}


@dataclass(frozen=True)
class Given:
    """`values` hold for every sample, and go before the table's. `columns` name the table's."""

    table: Path | None = None
    sheet: str | None = None
    id: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, object] = field(default_factory=dict)


def listed_samples(given: Given) -> list[str]:
    """For a model without genes: the table's own samples, or the one patient who is typed in."""
    if given.table is None:
        return ["patient"]
    table = read_table(given.table, sheet=given.sheet)
    column = require_column(given.id, table.columns, given.table.name) if given.id else None
    if not (ids := table[column or table.columns[0]].drop_nulls().unique().sort().to_list()):
        raise VesicaError(f"{given.table.name} names no sample: give their column with --id.")
    return ids


def with_covariates(
    samples: Cohort, signature: Signature, given: Given
) -> tuple[Cohort, list[str]]:
    """The samples with the covariates that were given, and those that the table has no row for."""
    terms = {term.covariate: term for term in signature.covariates}
    typed = {_covariate(name, signature): value for name, value in given.values.items()}
    columns = {_covariate(name, signature): column for name, column in given.columns.items()}
    rows = pl.DataFrame({"sample": samples.samples})
    if given.table and terms.keys() - typed.keys():
        table, id_column = _table(given.table, given, samples)
        cells = _cells(table, columns, given.table.name, list(terms))
        read = _read(cells, {n: terms[n] for n in terms if n not in typed}, given.table.name)
        rows = _of_samples(read, table[id_column], samples, given.table.name)
    unlisted = sorted(set(samples.samples) - set(rows["sample"]))
    texts = {name: [None if value is None else str(value)] for name, value in typed.items()}
    for values in _read(pl.DataFrame(texts, dict.fromkeys(texts, pl.String)), terms, "--covariate"):
        if values.name in typed or values.name not in rows.columns:
            rows = rows.with_columns(pl.lit(values).first())
    rows = samples.patients.select("sample").join(rows, "sample", "left", maintain_order="left")
    for values in rows.drop("sample"):
        samples = samples.with_variable(terms[values.name].source, values.name, values)
    return samples, unlisted


def _covariate(name: str, signature: Signature) -> str:
    if found := match_column(name, signature.covariate_names):
        return found
    takes = ", ".join(signature.covariate_names) or "none"
    raise VesicaError(f"{signature.name} has no covariate {name!r}: it takes {takes}.")


def _table(path: Path, given: Given, samples: Cohort) -> tuple[pl.DataFrame, str]:
    table = read_table(path, sheet=given.sheet, numbered=True)
    return one_row_a_sample(table, _under_patients(samples), given.id, path.name)


def _under_patients(samples: Cohort) -> Cohort:
    """So that a row for a TCGA patient goes to that patient's samples."""
    patients = [barcode_patient(sample) or sample for sample in samples.samples]
    who = pl.DataFrame({"sample": samples.samples, "patient": patients})
    return Cohort(samples.name, who, frames={"samples": who})


def _cells(
    table: pl.DataFrame, columns: Mapping[str, str], source: str, names: list[str]
) -> pl.DataFrame:
    """The table's text, under the covariates' names."""
    header, found = [name for name in table.columns if name != LINE], {}
    for name in dict.fromkeys([*names, "stage", "t_stage"]):
        usual = (match_column(n, header) for n in (name, *spellings.COLUMN_NAMES.get(name, ())))
        if name in columns:
            found[name] = require_column(columns[name], header, source)
        elif column := next(filter(None, usual), None):
            if f"{column} (2)" in header and not table[column].equals(table[f"{column} (2)"]):
                raise VesicaError(f"{source} has two columns named {column!r}: keep one.")
            found[name] = column
    return table.select(pl.col(f"^{LINE}$"), **{n: table[column] for n, column in found.items()})


def _read(cells: pl.DataFrame, terms: Mapping[str, Covariate], source: str) -> list[pl.Series]:
    """A word that is not understood stays as it is, and costs that patient the score."""
    read, lines = [], cells.get_column(LINE, default=None)
    for name, term in terms.items():
        if term.vocabulary:
            values = [_level(name, row) for row in cells.iter_rows(named=True)]
            if name in cells or any(values):
                read.append(pl.Series(name, values, pl.String))
        elif name in cells and term.levels:
            _refuse_codes(cells[name], term, source)
            read.append(cells[name])
        elif name in cells:
            read.append(_numbers(known(cells[name]), source, lines))
    return read


def _level(name: str, row: Mapping[str, str | None]) -> str | None:
    """In the vocabulary's word. A stage such as pT3N1M0 gives T, N and M, and no stage group."""
    text = row.get(name)
    if text is None or class_of(text) is None:
        others = (row.get(other) or "" for other in _IN_TNM.get(name, ()))
        levels = (spellings.READERS[name](word(t)) for t in others if re.match(spellings.TNM, t))
        return next(filter(None, levels), None)
    if spellings.NOT_ASSESSED.fullmatch(word(text)):
        return None
    if name == "stage" and re.match(spellings.TNM, text):
        return None
    if word(text) in _CODES.get(name, ()):
        return f"the code {text}"
    return spellings.READERS[name](word(text)) or text


def _refuse_codes(texts: pl.Series, term: Covariate, source: str) -> None:
    answers = set(map(class_of, term.levels or ())) & {"yes", "no"}
    if answers and "2" in map(word, texts.drop_nulls()):
        raise VesicaError(
            f"{source} gives {texts.name} as 2, so a 1 may mean yes or no: write those words."
        )


def _numbers(texts: pl.Series, source: str, lines: pl.Series | None) -> pl.Series:
    if texts.name != "age":
        return to_numbers(texts, source=source, lines=lines)
    ages = to_numbers(texts.str.replace(AGE, "$1"), source=source, lines=lines)
    if len(odd := ages.filter(~ages.is_between(0, OLDEST))):
        raise VesicaError(f"{source} gives an age of {odd[0]:g}: write it in years.")
    return ages


def _of_samples(
    read: list[pl.Series], ids: pl.Series, samples: Cohort, source: str
) -> pl.DataFrame:
    pairs = rows_of_samples(ids.fill_null("").to_list(), _under_patients(samples))
    rows = pairs.select("sample", *(values[pairs["row"]] for values in read)).unique()
    if len(twice := rows["sample"].filter(rows["sample"].is_duplicated()).sort()):
        raise VesicaError(f"{source} has several rows for {twice[0]!r} that differ: keep one.")
    return rows
