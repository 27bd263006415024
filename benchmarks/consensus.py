"""Consensus clustering beside ConsensusClusterPlus, on the same subsamples of TCGA-BLCA."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, run_r, scratch, tcga, timed
from vesica_plugins.methods import consensus
from vesica_plugins.methods.agreement import adjusted_rand

GENES, RESAMPLES, RESAMPLES_IN_R = 1623, 1000, 100


def run() -> Iterator[Comparison]:
    values = tcga().matrix().values
    values = values[np.argsort(-values.std(axis=1))[:GENES]].astype(np.float64)
    values -= np.median(values, axis=1, keepdims=True)
    with scratch() as folder:
        np.savetxt(folder / "values.csv", values, delimiter=",")
        peer = run_r("consensus.R", folder / "values.csv", RESAMPLES_IN_R)

    def cluster(subsamples: np.ndarray) -> list[consensus.Solution]:
        gram, rng = consensus.inner_products(values, "pearson"), np.random.default_rng(0)
        return consensus.consensus_clusters(gram, subsamples, range(2, 11), rng)

    drawn = np.array(peer["subsamples"])
    # Nothing is kept from one subsample to the next, so repeating them costs as much as new ones.
    seconds, _ = timed(lambda: cluster(np.tile(drawn, (RESAMPLES // RESAMPLES_IN_R, 1))), repeats=2)
    for ours, theirs in zip(cluster(drawn), peer["labels"], strict=True):
        assert adjusted_rand(ours.labels, theirs) == 1, f"the clusters differ at k = {ours.k}"
    yield Comparison(
        f"Consensus clustering, {GENES:,} × {values.shape[1]}, k 2–10, {RESAMPLES:,} resamples",
        seconds,
        "ConsensusClusterPlus",
        peer["seconds"] * RESAMPLES / RESAMPLES_IN_R,
        goal=5,
        note=f"R timed on {RESAMPLES_IN_R} resamples and scaled, without plots; the same clusters",
    )
