"""Values per sample that were computed elsewhere, loaded as scores."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vesica.analysis import Result, Step
from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.tables import SAMPLE_SCORES
from vesica_etl.formats.numbers import NO_NUMBER, parse_numbers
from vesica_etl.formats.table import LINE, find_column, read_table
from vesica_etl.harmonize.sample_ids import (
    PATIENT_LENGTH,
    TUMOUR_LENGTH,
    barcode,
    barcode_tissue,
    match_names,
)
from vesica_plugins.score_families import IMPORTED, member_names, slug

if TYPE_CHECKING:
    from vesica.api.warehouse import Warehouse

MAX_SCORES = 500


def load_scores(
    warehouse: "Warehouse",
    path: Path,
    cohort: str,
    *,
    name: str | None = None,
    columns: Sequence[str] = (),
    skip: Sequence[str] = (),
    id_column: str | None = None,
    sheet: str | None = None,
    citation: str | None = None,
) -> Step:
    """Store each column of numbers as the score `imported:NAME:COLUMN`, in one run.

    Loading the same name again replaces its scores. The run records the file's checksum.
    """
    name = slug(name or path.name.split(".")[0])
    if not name:
        raise VesicaError("The scores need a name with a letter or a digit: give --name.")
    subjects = warehouse.library.cohort(cohort)
    table = read_table(path, sheet=sheet, numbered=True)
    table, id_column = one_row_a_sample(table, subjects, id_column, path.name)
    skipped = [_column(table.drop(LINE, strict=False).columns, name, path.name) for name in skip]
    values, words = _numbers(table.drop(id_column, *skipped), columns, path.name)
    ids = table[id_column].fill_null("")
    pairs = rows_of_samples(ids.to_list(), subjects)
    _refuse_contradictions(ids, values, pairs, path.name)
    values.columns = member_names(f"{IMPORTED}:{name}", values.columns)
    matched = values[pairs["row"]].with_columns(pairs["sample"])
    rows = matched.group_by("sample").mean().sort("sample")
    scores = rows.unpivot(index="sample", variable_name="name")
    result = Result({SAMPLE_SCORES: scores}, name, summary=_summary(ids, values, pairs, words))
    with path.open("rb") as stream:
        files = {path.name: hashlib.file_digest(stream, "sha256").hexdigest()}
    options = {"column": list(columns), "skip": skipped, "sheet": sheet, "citation": citation}
    return warehouse.store("scores", cohort, result, options=options, files=files)


def one_row_a_sample(
    table: pl.DataFrame, cohort: Cohort, id_column: str | None, source: str
) -> tuple[pl.DataFrame, str]:
    """The table, turned if its header names the samples, and the column that names them."""
    header = table.drop(LINE).columns
    candidates = [_column(header, id_column, source)] if id_column else header

    def matches(ids: list[str]) -> tuple[int, int]:
        return rows_of_samples(ids, cohort)["row"].n_unique(), len(set(ids))

    # Beyond the first, a column of numbers holds values, even if samples are numbered.
    candidates = [c for c in candidates if c == candidates[0] or not _is_numbers(table[c])]
    found = {column: matches(table[column].fill_null("").to_list()) for column in candidates}
    best = max(found, key=lambda column: (found[column], "sample" in column.lower()))
    if not id_column and matches(header[1:])[0] > found[best][0]:
        labels = table[header[0]].fill_null("").to_list()
        member_names(IMPORTED, labels)
        turned = table.select(header[1:]).transpose(column_names=labels)
        return turned.with_columns(pl.Series(" sample", header[1:])), " sample"
    if not found[best][0]:
        raise VesicaError(
            f"{source} names no sample or patient of {cohort.name}, whose samples look like"
            f" {cohort.samples[0]!r}: check that they belong together, and --id."
        )
    return table, best


def _column(header: list[str], name: str, source: str) -> str:
    column = name if name in header else find_column(header, name)
    if column is None:
        raise VesicaError(f"{source} has no column {name!r}; it has {', '.join(header[:12])}.")
    return column


def _is_numbers(cells: pl.Series) -> bool:
    """By most of its cells, so that one slip of the pen is reported and not taken for text."""
    filled = cells.drop_nulls().filter(~cells.drop_nulls().str.to_lowercase().is_in(NO_NUMBER))
    return 2 * filled.str.contains(r"^\W*\d[\d\s.,'’]*([eE][+-]?\d+)?\s*%?$").sum() > len(filled)


def _numbers(
    table: pl.DataFrame, asked: Sequence[str], source: str
) -> tuple[pl.DataFrame, list[str]]:
    """The columns to load, and the names of those that were passed over as text."""
    header = [column for column in table.columns if column != LINE]
    chosen = list(dict.fromkeys(_column(header, name, source) for name in asked))
    # R and pandas write their row numbers as a first column without a name.
    named = [column for column in header if column != "column_1"]
    words = [] if chosen else [column for column in named if not _is_numbers(table[column])]
    chosen = chosen or [column for column in named if column not in words]
    if not 0 < len(chosen) <= MAX_SCORES:
        raise VesicaError(
            f"{source} has {len(chosen):,} columns of numbers, and 1 to {MAX_SCORES} can be loaded"
            " as scores: check the file, or choose with --column."
        )

    def place(cell: int) -> str:
        column, row = divmod(cell, table.height)
        line = f"line {table[LINE][row]}" if LINE in table else f"sample {row + 1}"
        return f"{source}, {line}, column {chosen[column]!r}"

    # Read together, so that one column's "0,5" tells what another's "1.250" means.
    numbers = parse_numbers(pl.concat([table[column] for column in chosen]), place)
    parts = {name: numbers.slice(i * table.height, table.height) for i, name in enumerate(chosen)}
    return pl.DataFrame(parts), words


def rows_of_samples(ids: list[str], cohort: Cohort) -> pl.DataFrame:
    """`sample` and `row`: each sample's most specific rows in the file.

    Those are its own, else its tumour's (another vial), else its patient's. A patient's row goes
    only to the sample that stands for the patient, and never to normal tissue.
    """
    samples = cohort.frame("samples")["sample"].to_list()
    patient_of = dict(cohort.patients.select("sample", "patient").iter_rows())
    plain = {name for name in ids if not barcode(name)}
    as_sample = match_names(plain, samples)
    as_patient = match_names(plain - as_sample.keys(), patient_of.values())
    rows_of: dict[tuple[str, str | None], list[int]] = defaultdict(list)
    for row, name in enumerate(ids):
        keys = {("sample", as_sample.get(name)), ("patient", as_patient.get(name))}
        if code := barcode(name):
            keys = {("sample", code), ("sample", code[:TUMOUR_LENGTH]), ("patient", code)}
            if barcode_tissue(code) == "primary":
                keys.add(("primary", code[:PATIENT_LENGTH]))
        for key in keys:
            rows_of[key].append(row)
    pairs = []
    for sample in samples:
        choices = [("sample", sample)]
        if barcode(sample):
            choices += [("sample", sample[:TUMOUR_LENGTH]), ("primary", sample)]
        if sample in patient_of:
            choices.append(("patient", patient_of[sample]))
        pairs += [(sample, row) for row in next((rows_of[k] for k in choices if k in rows_of), [])]
    return pl.DataFrame(pairs, {"sample": pl.String, "row": pl.Int64}, orient="row")


def _refuse_contradictions(
    ids: pl.Series, values: pl.DataFrame, pairs: pl.DataFrame, source: str
) -> None:
    """TCGA measured some tumours twice; any other name with two sets of values is a mistake."""
    for _, rows in pairs.group_by("sample", maintain_order=True).agg("row").iter_rows():
        if len(rows) > 1 and not barcode(ids[rows[0]]) and values[rows].n_unique() > 1:
            raise VesicaError(
                f"{source} has {len(rows)} rows for {ids[rows[0]]!r}, with different values:"
                " keep one, or name a column of samples with --id."
            )


def _summary(ids: pl.Series, values: pl.DataFrame, pairs: pl.DataFrame, words: list[str]) -> str:
    unused = ids.filter(~pl.int_range(len(ids), eager=True).is_in(pairs["row"].implode()))
    averaged = pairs.filter(pl.col("sample").is_duplicated())["sample"].n_unique()
    more = values.width - 4
    shown = ", ".join(values.columns[:4]) + (f" and {more} more" if more > 0 else "")
    sentences = [f"Loaded for {pairs['sample'].n_unique():,} samples: {shown}."]
    if averaged:
        sentences.append(f"Samples with several rows, which were averaged: {averaged}.")
    if len(unused):
        sentences.append(f"Rows that went to no sample: {len(unused):,}, such as {unused[0]!r}.")
    if words:
        sentences.append(f"Not numbers, and so left out: {', '.join(words[:8])}.")
    return " ".join(sentences)
