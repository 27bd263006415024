"""Compare the signatures that were validated in a cohort, on the same patients.

Differences in Harrell's C are paired. Signatures that were built on these patients are ranked
apart from those to which the patients are new.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.vocabulary import Endpoint
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.methods.survival.concordance import Concordance, harrell_c
from vesica_plugins.validation.current import current_evidence
from vesica_plugins.validation.findings import Findings, Row, plain
from vesica_plugins.validation.settings import settings_of
from vesica_plugins.validation.tables import VALIDATION_PATIENTS
from vesica_plugins.validation.verdict_tables import SIGNATURE_DIFFERENCES, SIGNATURE_RANKS

# A score that covers fewer patients, against the fullest one, would cost all the others too many.
LEAST_COVERAGE = 0.8
_TABLES = (SIGNATURE_RANKS, SIGNATURE_DIFFERENCES)


class Options(BaseOptions):
    endpoint: Endpoint = "os"
    """The endpoint."""


@dataclass(frozen=True, eq=False)
class _Entry:
    row: Row  # signature, variant, role
    score: Floats


@analysis(tables=_TABLES)
def compare(cohort: Cohort, options: Options) -> Result:
    cohort, found = cohort.analysable(options.endpoint), Findings()
    entries = _entries(cohort, options.endpoint)
    if not entries:
        raise NotApplicableError(
            f"No score has been validated for {options.endpoint} in {cohort.name}:"
            " run `vesica validate`."
        )
    entries, shared = _on_shared_patients(entries)
    cohort = cohort.take(shared)
    days, event, _ = cohort.outcome(options.endpoint)
    settings = settings_of(cohort)
    c_of = {entry: harrell_c(entry.score[shared], days, event, settings) for entry in entries}
    common = {"subset": cohort.subset, "n": len(cohort), "events": event.sum()}
    _ranks(found, c_of, common)
    _differences(found, c_of, common)
    tables = found.frames(*_TABLES)
    return Result(tables, summary=f"{tables[SIGNATURE_RANKS].height} compared: see `leaderboard`.")


def _entries(cohort: Cohort, endpoint: str) -> list[_Entry]:
    runs = current_evidence(cohort, endpoint=endpoint).filter(pl.col("c_index").is_not_null())
    entries = []
    for run in runs.unique("run_id").sort("signature", "variant").iter_rows(named=True):
        scored = cohort.results(VALIDATION_PATIENTS, run_id=run["run_id"])
        rows = cohort.patients.join(scored, on="patient", how="left", maintain_order="left")
        if rows["score"].count():
            named = {name: run[name] for name in ("signature", "variant", "role")}
            entries.append(_Entry(named, rows["score"].to_numpy()))
    return entries


def _on_shared_patients(entries: list[_Entry]) -> tuple[list[_Entry], np.ndarray]:
    fullest_first = sorted(entries, key=lambda entry: np.isnan(entry.score).sum())
    shared = ~np.isnan(fullest_first[0].score)
    needed, kept = LEAST_COVERAGE * shared.sum(), []
    for entry in fullest_first:
        if (narrower := shared & ~np.isnan(entry.score)).sum() >= needed:
            shared = narrower
            kept.append(entry)
    return kept, shared


def _ranks(found: Findings, c_of: dict[_Entry, Concordance], common: Row) -> None:
    for is_external in (True, False):
        league = [entry for entry in c_of if (entry.row["role"] == "external") == is_external]
        league.sort(key=lambda entry: -c_of[entry].value)
        for entry in league:
            c = plain(c_of[entry].estimate, is_share=True)
            gap = plain(c_of[entry].minus(c_of[league[0]]))
            found.row(
                SIGNATURE_RANKS,
                entry.row | common,
                c_index=c["estimate"],
                ci_low=c["ci_low"],
                ci_high=c["ci_high"],
                rank=1 + sum(c_of[other].value > c["estimate"] for other in league),
                best=league[0].row["signature"],
                difference=gap["estimate"],
                difference_low=gap["ci_low"],
                difference_high=gap["ci_high"],
                p_value=gap["p_value"],
            )


def _differences(found: Findings, c_of: dict[_Entry, Concordance], common: Row) -> None:
    for entry, other in permutations(c_of, 2):
        gap = plain(c_of[entry].minus(c_of[other]))
        found.row(
            SIGNATURE_DIFFERENCES,
            entry.row | common | {name: gap[name] for name in ("ci_low", "ci_high", "p_value")},
            other=other.row["signature"],
            other_variant=other.row["variant"],
            other_role=other.row["role"],
            difference=gap["estimate"],
        )
