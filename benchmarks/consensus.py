"""Consensus clustering beside ConsensusClusterPlus, on the same subsamples of TCGA-BLCA."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, run_r, scratch, tcga, timed
from vesica_plugins.methods import consensus
from vesica_plugins.methods.agreement import adjusted_rand

GENES, RESAMPLES = 1623, 1000


def run() -> Iterator[Comparison]:
    values = tcga().matrix().values
    values = values[np.argsort(-values.std(axis=1))[:GENES]].astype(np.float64)
    values -= np.median(values, axis=1, keepdims=True)
    with scratch() as folder:
        np.savetxt(folder / "values.csv", values, delimiter=",")
        peer = run_r("consensus.R", folder / "values.csv", RESAMPLES)

    def cluster() -> list[consensus.Solution]:
        gram, rng = consensus.inner_products(values, "pearson"), np.random.default_rng(0)
        return consensus.consensus_clusters(gram, np.array(peer["subsamples"]), range(2, 11), rng)

    seconds, solutions = timed(cluster)
    for ours, theirs in zip(solutions, peer["labels"], strict=True):
        assert adjusted_rand(ours.labels, theirs) == 1, f"the clusters differ at k = {ours.k}"
    yield Comparison(
        f"Consensus clustering, {GENES:,} × {values.shape[1]}, k 2–10, {RESAMPLES:,} resamples",
        seconds,
        "ConsensusClusterPlus",
        peer["seconds"],
        goal=5,
        note="the same clusters at every k; its time includes plots that cannot be turned off",
    )
