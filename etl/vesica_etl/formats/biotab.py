"""TCGA's biotab clinical files, which have two namings and a row of CDE ids above the data."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.table import LINE, read_table

_PATIENT = "bcr_patient_barcode"
_TIMES = ("last_contact_days_to", "death_days_to")


def read_biotab(path: Path, follow_ups: Sequence[Path] = ()) -> pl.DataFrame:
    """The rows under the first naming. A patient file's survival is that of enrolment, so the
    follow-up files bring vital_status, last_contact_days_to and death_days_to up to date."""
    table = _rows(path)
    if not follow_ups:
        return table.drop(LINE)
    reports = [_survival(path, table), *(_survival(file, _rows(file)) for file in follow_ups)]
    status = pl.col("vital_status")
    latest = (
        pl.concat(reports)
        .group_by(_PATIENT)
        .agg(
            pl.col(_TIMES).max().cast(pl.Int64).cast(pl.String),
            status.sort_by(status.str.to_lowercase() == "dead").drop_nulls().last(),
        )
    )
    return table.update(latest, on=_PATIENT).drop(LINE)


def _rows(path: Path) -> pl.DataFrame:
    table = read_table(path, numbered=True, errors="replace")
    marks = table[:, 0].head(2).str.starts_with("CDE_ID").arg_true()
    if _PATIENT not in table.columns or not marks.len():
        raise VesicaError(
            f"{path.name} is not a TCGA biotab file, which has {_PATIENT} and a row of CDE_ID;"
            " load it as a plain table."
        )
    return table.slice(marks[0] + 1)


def _survival(path: Path, table: pl.DataFrame) -> pl.DataFrame:
    for name in ("vital_status", *_TIMES):
        if name not in table.columns:
            raise VesicaError(
                f"{path.name} has no column {name}; give patient and follow-up files."
            )
    times = [to_numbers(table[name], source=path.name, lines=table[LINE]) for name in _TIMES]
    return table.select(_PATIENT, "vital_status", *times)
