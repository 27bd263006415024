"""A cohort's rows of the marts, read once for as long as its data stay the same."""

from collections.abc import Sequence

import polars as pl

from vesica.db.connection import Connection
from vesica.db.frames import read_frame, read_in_bulk
from vesica.store import artifacts
from vesica.store.read_cache import ReadCache
from vesica.vocabulary import CLINICAL_COLUMNS

# The marts that `Cohort.frame` gives, each with an order, so that results never depend on a plan.
FRAMES = {
    "samples": "sample",
    "clinical": "patient",
    "survival": "endpoint, patient",
    "endpoints": "endpoint",
    "exclusions": "kind, item, endpoint, reason",
    "clinical_columns": "name",
    "patient_keys": "patient, key",
    "assay_samples": "assay, patient",
    "mutations": "sample, chromosome, start_position, symbol, tumour_allele, classification",
    "segments": "sample, chromosome, start_position",
}
# The columns of the two marts that every `Cohort` holds.
_HELD = {
    "patients": ("patient", "sample", *CLINICAL_COLUMNS),
    "analysis_set": ("patient", "endpoint", "days", "event", "competing"),
}
_ORDER = {**FRAMES, "patients": "patient", "analysis_set": "endpoint, patient"}
_LARGE = ("mutations", "segments")
# Exclusions name files and lines, which a cohort's checksum leaves out.
_NOT_KEPT = ("exclusions", *_LARGE)


class CohortMarts:
    def __init__(self, db: Connection, cache: ReadCache) -> None:
        self._db, self._kept = db, cache.marts

    def rows(self, mart: str, cohort: str) -> pl.DataFrame:
        return self._of_each(mart, [cohort])[cohort].clone()

    def read_ahead(self, cohorts: Sequence[str]) -> None:
        """One query for many cohorts costs little more than one for each."""
        for mart in _HELD:
            self._of_each(mart, cohorts)

    def _of_each(self, mart: str, cohorts: Sequence[str]) -> dict[str, pl.DataFrame]:
        if mart in _NOT_KEPT:
            return self._read(mart, cohorts)
        before = self._checksums(cohorts)
        kept = {name: self._kept.get((mart, name)) for name in cohorts}
        found = {name: k[1] for name, k in kept.items() if k and k[0] == before[name]}
        if unread := [name for name in cohorts if name not in found]:
            found |= self._read(mart, unread)
            if self._checksums(cohorts) == before:  # outside a snapshot, a load may come between
                self._kept.update({(mart, name): (before[name], found[name]) for name in unread})
        return found

    def _checksums(self, cohorts: Sequence[str]) -> dict[str, str]:
        present = artifacts.read(self._db, [artifacts.CATALOGUE, *map(artifacts.cohort, cohorts)])
        genes = present.get(artifacts.CATALOGUE)
        return {name: f"{present.get(artifacts.cohort(name))} {genes}" for name in cohorts}

    def _read(self, mart: str, cohorts: Sequence[str]) -> dict[str, pl.DataFrame]:
        columns = ", ".join(("cohort", *_HELD[mart])) if mart in _HELD else "*"
        query = f"""select {columns} from marts.{mart}
            where cohort in ({", ".join(["%s"] * len(cohorts))})"""
        if mart in _LARGE:  # the server would sort these on disk
            rows = read_in_bulk(self._db, query, list(cohorts))
            rows = rows.sort(_ORDER[mart].split(", "), nulls_last=True)
        else:
            rows = read_frame(self._db, f"{query} order by {_ORDER[mart]}", list(cohorts))
        parts = rows.partition_by("cohort", as_dict=True)
        shown = _HELD.get(mart, rows.columns)
        return {name: parts.get((name,), rows.clear())[list(shown)] for name in cohorts}
