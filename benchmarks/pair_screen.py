"""The Cox screen of every pair of ImmPort genes against R's coxph.fit."""

import tracemalloc
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, Measurement, run_r, scratch, tcga, timed
from vesica_plugins.methods.pairs import screen_pairs
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.lists import find_list

PAIRS_IN_R = 3000


def run() -> Iterator[Comparison | Measurement]:
    cohort = tcga()
    values = read_candidates(cohort, find_list(cohort, "immport")).values
    days, event, _ = cohort.outcome("os")
    seconds, screen = timed(lambda: screen_pairs(values, days, event, 0.2, 0.05))
    some = np.linspace(0, len(screen.se) - 1, PAIRS_IN_R).astype(int)
    pairs = values[screen.first[some]] > values[screen.second[some]]
    with scratch() as folder:
        np.savetxt(folder / "pairs.csv", np.column_stack([days, event, pairs.T]), "%g", ",")
        peer = run_r("pair_screen.R", folder / "pairs.csv")
    np.testing.assert_allclose(screen.log_hr[some], peer["log_hr"], atol=1e-6)
    job = f"Pair screen, {screen.possible:,} ImmPort pairs, of which {screen.varying:,} vary"
    note = f"R timed on {PAIRS_IN_R:,} ready-made pairs and scaled to those that vary"
    yield Comparison(
        job, seconds, "coxph.fit", peer["seconds"] * screen.varying / PAIRS_IN_R, 50, note
    )

    tracemalloc.start()
    screen_pairs(values, days, event, 0.2, 0.05)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    held = screen.possible * len(cohort)
    yield Measurement(
        "Pair screen, peak memory",
        f"{peak / 1e6:.0f} MB",
        f"far below the {held / 1e6:.0f} MB of holding the pairs as bytes",
        peak < held / 10,
    )
