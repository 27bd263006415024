"""The NMF rank survey against R's NMF package."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, run_r, scratch, tcga, timed
from vesica_plugins.methods.agreement import adjusted_rand
from vesica_plugins.methods.nmf import consensus_nmf

GENES = ["AIM2", "CASP6", "CASP9", "GSDMB", "PRKACA"]
RANKS, RUNS, RUNS_IN_R = range(2, 7), 30, 2
# Of rank 2, whose clusters are compared.
RUNS_COMPARED = 5


def run() -> Iterator[Comparison]:
    values = tcga().genes(GENES).values
    seconds, survey = timed(lambda: [consensus_nmf(values, rank, RUNS, 0) for rank in RANKS])
    with scratch() as folder:
        np.savetxt(folder / "genes.csv", values, delimiter=",")
        peer = run_r("nmf.R", folder / "genes.csv", RANKS[-1], RUNS_IN_R, RUNS_COMPARED)
    agreement = adjusted_rand(survey[0].labels, peer["clusters"])
    assert agreement > 0.6, agreement
    yield Comparison(
        f"NMF survey, {len(GENES)} × {values.shape[1]}, ranks 2–{RANKS[-1]}, {RUNS} runs",
        seconds,
        "R's NMF",
        peer["seconds_a_run"] * RUNS,
        50,
        f"R timed on {RUNS_IN_R} to {RUNS_COMPARED} runs a rank and scaled, without its measures;"
        f" from other starts, rank 2 agrees at an adjusted Rand index of {agreement:.2f}",
    )
