"""Which rows of a table belong to which samples of a cohort that is loaded already."""

from collections import Counter, defaultdict

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica_etl.formats.numbers import NO_NUMBER
from vesica_etl.formats.table import LINE
from vesica_etl.harmonize.sample_ids import (
    PATIENT_LENGTH,
    TUMOUR_LENGTH,
    barcode,
    barcode_tissue,
    match_names,
)
from vesica_etl.harmonize.words import require_column


def one_row_a_sample(
    table: pl.DataFrame, cohort: Cohort, id_column: str | None, source: str
) -> tuple[pl.DataFrame, str]:
    """The table, turned if its header names the samples, and the column that names them."""
    header = table.drop(LINE).columns
    candidates = [require_column(id_column, header, source)] if id_column else header

    def matches(ids: list[str]) -> tuple[int, int]:
        return rows_of_samples(ids, cohort)["row"].n_unique(), len(set(ids))

    # Beyond the first, a column of numbers holds values, even if samples are numbered.
    candidates = [c for c in candidates if c == candidates[0] or not is_numbers(table[c])]
    found = {column: matches(table[column].fill_null("").to_list()) for column in candidates}
    best = max(found, key=lambda column: (found[column], "sample" in column.lower()))
    if not id_column and matches(header[1:])[0] > found[best][0]:
        labels = table[header[0]].fill_null("").to_list()
        if twice := [label for label, n in Counter(labels).items() if n > 1]:
            raise VesicaError(f"{source} has two rows named {twice[0]!r}: rename or remove one.")
        turned = table.select(header[1:]).transpose(column_names=labels)
        return turned.with_columns(pl.Series(" sample", header[1:])), " sample"
    if not found[best][0]:
        raise VesicaError(
            f"{source} names no sample or patient of {cohort.name}, whose samples look like"
            f" {cohort.samples[0]!r}: check that they belong together, and --id."
        )
    return table, best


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


def is_numbers(cells: pl.Series) -> bool:
    """By most of its cells, so that one slip of the pen is reported and not taken for text."""
    filled = cells.drop_nulls().filter(~cells.drop_nulls().str.to_lowercase().is_in(NO_NUMBER))
    return 2 * filled.str.contains(r"^\W*\d[\d\s.,'’]*([eE][+-]?\d+)?\s*%?$").sum() > len(filled)
