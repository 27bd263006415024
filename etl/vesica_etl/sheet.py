"""The clinical tables side by side, with a row for each sample."""

from dataclasses import dataclass

import polars as pl

from vesica_etl.descriptor import Descriptor
from vesica_etl.harmonize.clinical import field_text, source_of
from vesica_etl.harmonize.sample_ids import barcode_patient
from vesica_etl.records import ID, Records
from vesica_etl.roster import Roster


@dataclass(frozen=True)
class Sheet:
    """One row per sample, and one per patient who has none."""

    who: pl.DataFrame  # sample, patient
    table: pl.DataFrame  # the original columns, row for row
    records: list[Records]


def lay_out(descriptor: Descriptor, roster: Roster) -> Sheet:
    names, of_samples = roster.sample_tables()
    samples = pl.Series("sample", names, pl.String)
    table = _side_by_side(len(names), [records.rows_for(samples) for records in of_samples])
    source = source_of("patient", descriptor.columns, table.columns, may_lack=not of_samples)
    coded = pl.Series([barcode_patient(name) for name in names], dtype=pl.String)
    stated = _in_one_case(field_text(table, source))
    who = pl.select(samples, patient=pl.coalesce(coded, stated, samples))
    unsampled, of_patients = roster.patient_tables(who["patient"])
    others = pl.DataFrame({"patient": unsampled}, schema={"patient": pl.String})
    # With nothing measured, each row of the table stands for a sample.
    others = others.select(
        sample=pl.lit(None, pl.String) if names else "patient", patient="patient"
    )
    who = pl.concat([who, others.head(len(unsampled))])
    parts = [records.rows_for(who["sample"]) for records in of_samples]
    parts += [records.rows_for(who["patient"]) for records in of_patients]
    return Sheet(who, _side_by_side(who.height, parts), [*of_samples, *of_patients])


def _in_one_case(ids: pl.Series) -> pl.Series:
    """P1 and p1 are one patient, who would otherwise count twice."""
    return ids.to_frame("id").select(pl.min("id").over(pl.col("id").str.to_lowercase()))["id"]


def _side_by_side(height: int, parts: list[pl.DataFrame]) -> pl.DataFrame:
    columns = [column for part in parts for column in part if column.name != ID]
    return pl.DataFrame(columns) if columns else pl.DataFrame(height=height)
