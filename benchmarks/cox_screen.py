"""One Cox model for each of 17,000 genes, against a loop over R's fastest fitter."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, run_r, scratch, tcga, timed
from vesica_plugins.methods.survival.screen import cox_screen

GENES = 17_000


def run() -> Iterator[Comparison]:
    cohort = tcga()
    values, (days, event, _) = cohort.matrix().values, cohort.outcome("os")
    values = values[np.argsort(-values.mean(axis=1))[:GENES]]
    seconds, screen = timed(lambda: cox_screen(values, days, event))
    with scratch() as folder:
        np.vstack([days, event, values]).tofile(folder / "data")
        peer = run_r("cox_screen.R", folder / "data", len(cohort))
    gap = np.abs([screen.log_hr - peer["log_hr"], screen.se - peer["se"]]).max()
    assert gap < 1e-6, gap
    job = f"Cox screen, {GENES:,} genes × {len(cohort)}"
    yield Comparison(job, seconds, "R coxph.fit", peer["seconds"], 10, f"within {gap:.0e}")
