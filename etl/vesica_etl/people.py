"""A cohort's samples and patients, with their clinical fields, outcomes and original columns."""

from collections.abc import Collection, Iterator

import polars as pl

from vesica.errors import VesicaError
from vesica.vocabulary import CLINICAL_COLUMNS
from vesica_etl.descriptor import FIELDS, Descriptor
from vesica_etl.formats.numbers import try_numbers
from vesica_etl.harmonize.clinical import (
    clinical_fields,
    field_text,
    source_of,
)
from vesica_etl.harmonize.endpoints import DEFINITIONS, columns_read, read_outcome
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.sample_ids import barcode_tissue
from vesica_etl.harmonize.tissues import column_telling_tissue, read_tissues, refuse_blanks
from vesica_etl.harmonize.words import known, listed, match_column, rows_where
from vesica_etl.roster import Roster
from vesica_etl.sheet import lay_out

TEXT = pl.String
TISSUE_ORDER = ("primary", "recurrent", "metastatic", "other", "normal")
FLAG = pl.Boolean
SURVIVAL = {"patient": TEXT, "endpoint": TEXT, "days": pl.Float64, "event": FLAG, "competing": FLAG}
VALUES = {"patient": TEXT, "sample": TEXT, "name": TEXT, "value": TEXT, "number": pl.Float64}


class People:
    def __init__(
        self,
        descriptor: Descriptor,
        roster: Roster,
        expressed: Collection[str],
        remarks: Remarks,
    ) -> None:
        self._descriptor, self._remarks = descriptor, remarks
        # Where a table is optional, so are the columns that the descriptor names in it.
        self._may_lack = any(spec.optional for spec in descriptor.clinical)
        self._sheet = lay_out(descriptor, roster)
        table = self._sheet.table
        self._sources = {
            name: source_of(name, descriptor.columns, table.columns, may_lack=self._may_lack)
            for name in FIELDS
        }
        if "tissue" not in descriptor.columns and not self._sources["tissue"].column:
            self._sources["tissue"] = column_telling_tissue(table, remarks)
        self._check_agreement()
        self._rows = self._sheet.who.with_columns(
            self._tissues(roster.measured if expressed else None)
        ).with_columns(is_expressed=pl.col("sample").is_in(list(expressed)).fill_null(False))

    def samples(self) -> pl.DataFrame:
        return self._rows.drop_nulls("sample").select("sample", "patient", "tissue")

    def patients(self) -> pl.DataFrame:
        fields = clinical_fields(
            self._sheet.table, self._sources, self._descriptor.columns, self._remarks
        )
        stated = (
            self._foremost(fields)
            .group_by("patient")
            .agg(pl.col(CLINICAL_COLUMNS).drop_nulls().first())
        )
        everyone = self._rows.select("patient").unique()
        return everyone.join(stated, on="patient", how="left").sort("patient")

    def endpoints(self) -> pl.DataFrame:
        rows = [
            (name, outcome.definition or DEFINITIONS[name], outcome.origin or "not stated")
            for name, outcome in self._descriptor.endpoints.items()
        ]
        schema = dict.fromkeys(("endpoint", "definition", "time_origin"), TEXT)
        return pl.DataFrame(sorted(rows), schema=schema, orient="row")

    def survival(self) -> pl.DataFrame:
        parts = [pl.DataFrame(schema=SURVIVAL)]
        ids = self._rows.select(pl.coalesce("sample", "patient")).to_series()
        for name, outcome in self._descriptor.endpoints.items():
            stated = read_outcome(self._sheet.table, ids, name, outcome, self._remarks)
            at_risk = rows_where(self._sheet.table, outcome.where, "The clinical table")
            others = self._rows["patient"].filter(~at_risk & stated["event"].is_not_null())
            self._remarks.leave_out(others, f"{name}: not at risk of this endpoint")
            stated = stated.select(pl.when(at_risk).then(pl.all()))
            rows = self._foremost(stated).select("patient", *stated.columns).unique()
            disputed = rows.filter(pl.col("patient").is_duplicated())["patient"].unique().sort()
            if disputed.len():
                self._remarks.leave_out(disputed, f"{name}: the patient's samples disagree")
                self._remarks.note(f"The samples of {listed(disputed)} disagree on {name}.")
            rows = rows.filter(pl.col("patient").is_unique()).with_columns(
                pl.col("competing").fill_null(False), endpoint=pl.lit(name)
            )
            parts.append(rows.select(*SURVIVAL))
        return pl.concat(parts).sort("endpoint", "patient")

    def original_columns(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The source's own columns, and their values."""
        originals = list(self._originals())
        names = [text.name for text, _ in originals]
        baseline = {name: match_column(name, names) for name in self._descriptor.baseline}
        absent = [name for name, column in baseline.items() if column is None]
        if absent and not self._may_lack:
            self._remarks.note(f"There is no column {listed(absent)} to mark as baseline.")
        columns, parts = [], [pl.DataFrame(schema=VALUES)]
        for text, is_of_patients in originals:
            numbers = try_numbers(known(text))
            columns.append((text.name, numbers is not None, text.name in baseline.values()))
            sample = None if is_of_patients else "sample"
            cells = {"sample": sample, "name": pl.lit(text.name), "value": text, "number": numbers}
            parts.append(self._rows.select("patient", **cells).cast(pl.Schema(VALUES)))
        schema = {"name": TEXT, "is_numeric": pl.Boolean, "is_baseline": pl.Boolean}
        values = pl.concat(parts).drop_nulls("value").unique().sort("patient", "sample", "name")
        return pl.DataFrame(sorted(columns), schema=schema, orient="row"), values

    def _originals(self) -> Iterator[tuple[pl.Series, bool]]:
        """Each column, and whether it describes the patient, not one sample."""
        table, added = self._sheet.table, self._descriptor.added
        of_patients = {n for r in self._sheet.records if r.is_of_patients for n in r.columns}
        ids = {records.id_column for records in self._sheet.records}
        for name in table.columns:
            if name not in ids and name not in added:
                yield table[name], name in of_patients
        for name in added:
            source = source_of(name, added, table.columns, may_lack=self._may_lack)
            if source.column or source.value:
                yield field_text(table, source).alias(name), set(source.column) <= of_patients

    def _foremost(self, values: pl.DataFrame) -> pl.DataFrame:
        """Of each patient's rows that say anything, those of the sample that analyses prefer."""
        order = pl.col("tissue").cast(pl.Enum(TISSUE_ORDER)).to_physical()
        rank = 2 * order + (~pl.col("is_expressed")).cast(pl.UInt8)
        rows = self._rows.hstack(values).filter(
            pl.any_horizontal(pl.col(values.columns).is_not_null())
        )
        return rows.filter(rank == rank.min().over("patient")).sort("patient", "sample")

    def _tissues(self, measured: Collection[str] | None) -> pl.Series:
        """Where `measured` is given, no other sample is analysed, so its blank does no harm."""
        table, samples = self._sheet.table, self._sheet.who["sample"]
        coded = pl.Series([barcode_tissue(name or "") for name in samples], dtype=TEXT)
        text = field_text(table, self._sources["tissue"]).set(coded.is_not_null(), None)
        stated = read_tissues(text, self._remarks, is_declared="tissue" in self._descriptor.columns)
        tissues = pl.select(tissue=pl.coalesce(coded, stated)).to_series()
        if stated.count():
            is_blank = tissues.is_null() & samples.is_not_null()
            has_row = table.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
            blank = samples.filter(is_blank & has_row)
            refuse_blanks([s for s in blank if measured is None or s in measured], text.name)
            if "normal" in stated:  # so a sample that the table omits may be one too
                tissues = tissues.set(is_blank & ~has_row, "other")
        return tissues.fill_null("primary")

    def _check_agreement(self) -> None:
        outcomes = self._descriptor.endpoints.values()
        named = [name for outcome in outcomes for name in columns_read(outcome)]
        if named and not self._sheet.records:
            raise VesicaError(f"There is no clinical table to hold {named[0]!r}; add --clinical.")
        read = [match_column(name, self._sheet.table.columns) or name for name in named]
        for records in self._sheet.records:
            records.check_single(read)
        read += [name for source in self._sources.values() for name in source.column]
        for records in self._sheet.records:
            records.check_agreement([name for name in read if name != records.id_column])
