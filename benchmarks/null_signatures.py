"""Signatures without an effect: how fast random ones are fitted, and how often they pass."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, Measurement, run_r, scratch, tcga, timed
from tests.validation.null_signatures import null_rates
from vesica_plugins.methods.survival.concordance import harrell_c_many
from vesica_plugins.methods.survival.random_signatures import (
    draw_terms,
    fitted_weights,
    weighted_sums,
)
from vesica_plugins.methods.survival.risk_sets import RiskSets

RANDOM, TERMS, GENES, SIMULATED = 1000, 6, 3000, 2000


def run() -> Iterator[Comparison | Measurement]:
    yield _random_signatures()
    for mixed, case in ((False, "without an effect"), (True, "that only track the setting")):
        for name, rate in null_rates(SIMULATED, mixed=mixed).items():
            goal, is_met = ("≥ 92%", rate >= 0.92) if "covers" in name else ("≤ 7%", rate <= 0.07)
            job = f"{SIMULATED:,} simulated signatures {case}: {name}"
            yield Measurement(job, f"{rate:.1%}", goal, is_met)


def _random_signatures() -> Comparison:
    cohort = tcga()
    values, (days, event, _) = cohort.matrix().values, cohort.outcome("os")
    values = values[np.argsort(-values.mean(axis=1))[:GENES]]
    chosen = draw_terms(GENES, TERMS, RANDOM, np.random.default_rng(0))

    def ours() -> np.ndarray:
        sets = RiskSets.of(days, event)
        weights = fitted_weights(values, chosen, sets)
        return harrell_c_many(weighted_sums(values, chosen, weights), sets)

    seconds, c_values = timed(ours)
    with scratch() as folder:
        np.vstack([days, event, values]).tofile(folder / "data")
        np.savetxt(folder / "chosen", chosen, "%d")
        peer = run_r("null_signatures.R", folder / "data", len(cohort), folder / "chosen")
    gap = np.abs(c_values - peer["c"]).max()
    assert gap < 1e-4, gap
    job = f"{RANDOM:,} random {TERMS}-gene signatures, fitted and scored"
    note = f"C within {gap:.0e}"
    return Comparison(job, seconds, "R coxph.fit, concordancefit", peer["seconds"], 10, note)
