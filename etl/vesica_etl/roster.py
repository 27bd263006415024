"""Who is in a cohort: its samples under one name each, their patients, and their clinical rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.descriptor import Assay
from vesica_etl.formats.layout import unique_names
from vesica_etl.harmonize.sample_ids import barcode, barcode_patient, match_names, match_samples
from vesica_etl.harmonize.words import listed, require_column
from vesica_etl.records import ID, Records


@dataclass
class Roster:
    """Samples go by the clinical table's spelling. TCGA's go by the most exact barcode measured."""

    records: list[Records]
    measured: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        names = iter(unique_names([name for table in self.records for name in table.columns]))
        self.records = [_with_columns(r, [next(names) for _ in r.columns]) for r in self.records]

    @property
    def listed(self) -> set[str]:
        """The ids that an assay's own can spell."""
        tables = [table for table in self.records if not table.is_of_patients] or self.records
        found: set[str] = set()
        for table in tables:
            found.update(match_samples(table.ids, found).values())
        return found

    @property
    def tcga_patients(self) -> set[str]:
        return _tcga_patients(name for table in self.records for name in table.ids)

    def knows_any(self, names: Sequence[str]) -> bool:
        return bool(
            match_names(names, self.listed | self.measured)
            or _tcga_patients(names) & (self.tcga_patients | _tcga_patients(self.measured))
        )

    def knows_most(self, names: Sequence[str]) -> bool:
        """Row numbers are no evidence: they would match a table that numbers its samples."""
        samples = self.listed | self.measured
        if len(names) > 10 * len(samples) or all(name.isdecimal() for name in names):
            return False
        known = self.tcga_patients
        coded = sum(bool(_tcga_patients([name]) & known) for name in names)
        return max(coded, len(match_names(names, samples))) > len(names) / 2

    def identify(self, names: Sequence[str], spec: Assay, source: str) -> dict[str, str]:
        """The sample that each of a file's names stands for. One that stands for none is absent."""
        spelled = {name: spec.rename.get(name, name) for name in names}
        if spec.sample_column:
            bare = {name: name.removeprefix(spec.sample_prefix) for name in names}
            sample_of = self._samples_by(spec.sample_column)
            matches = match_names(bare.values(), sample_of)
            found = {name: sample_of[matches[key]] for name, key in bare.items() if key in matches}
            spelled = found | {name: spec.rename[name] for name in names if name in spec.rename}
        if (self.records or self.measured) and not self.knows_any(list(spelled.values())):
            raise VesicaError(self._mismatch(names, source))
        known = {name for name in self.listed if not barcode(name)} | self.measured
        passed_over = {name for table in self.records for name in table.passed_over}
        samples = match_samples(list(spelled.values()), known | passed_over)
        return {
            name: sample
            for name, spelling in spelled.items()
            if not {sample := samples[spelling], barcode_patient(sample)} & passed_over
        }

    def unlisted(self, samples: Iterable[str]) -> list[str]:
        """Those that no clinical table has a row for."""
        ids, patients = self.listed, self.tcga_patients
        lacking = [s for s in samples if s not in ids and barcode_patient(s) not in patients]
        return lacking if self.records else []

    def sample_tables(self) -> tuple[list[str], list[Records]]:
        """Every sample, and the tables of samples under those names."""
        samples, tables = set(self.measured), []
        for table in self.records:
            if not table.is_of_patients:
                tables.append(table.under_names(match_samples(table.ids, samples)))
                samples.update(tables[-1].ids)
        return sorted(samples), tables

    def patient_tables(self, patients: Iterable[str]) -> tuple[list[str], list[Records]]:
        """The patients who have no sample, and the tables of patients under their names."""
        sampled, tables = set(patients), []
        everyone = set(sampled)
        for table in self.records:
            if table.is_of_patients:
                names = match_samples(table.ids, everyone)
                names = {old: barcode_patient(new) or new for old, new in names.items()}
                tables.append(table.under_names(names))
                everyone.update(tables[-1].ids)
        return sorted(everyone - sampled), tables

    def _samples_by(self, name: str) -> dict[str, str]:
        """Each value of a clinical column, and the first sample that has it."""
        column = require_column(name, [name for r in self.records for name in r.columns])
        table = next(r.table for r in self.records if column in r.columns)
        return dict(table.select(column, ID).drop_nulls().sort(ID, descending=True).iter_rows())

    def _mismatch(self, names: Sequence[str], source: str) -> str:
        theirs = sorted(self.listed or self.measured)
        problem = (
            f"None of the samples of {source} ({listed(names, 3)}) is among the cohort's"
            f" ({listed(theirs, 3)})"
        )
        for table in self.records:
            for column in table.columns:
                if len(match_names(names, table.table[column].drop_nulls())) > len(names) / 2:
                    way = f"set sample_column = {column!r} for it in a descriptor"
                    way = way if self.measured else f"add --id {column!r}"
                    return f"{problem}; column {column!r} has them, so {way}."
        return f"{problem}; name the clinical column that holds them with --id."


def _tcga_patients(names: Iterable[str]) -> set[str]:
    return {str(barcode_patient(code)) for code in map(barcode, names) if code}


def _with_columns(records: Records, names: list[str]) -> Records:
    renamed = dict(zip(records.columns, names, strict=True))
    table = pl.DataFrame(records.table).rename(renamed)
    return replace(records, table=table, id_column=renamed[records.id_column])
