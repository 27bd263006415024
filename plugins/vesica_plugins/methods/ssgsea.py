"""Single-sample gene set enrichment (Barbie 2009), as R's GSVA computes it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.gene_set_index import Indices, flatten, ranking_keys
from vesica_plugins.methods.kernels import compiled

Floats = NDArray[np.float64]

SAMPLES_PER_BLOCK = 16


def ssgsea(
    values: ArrayLike, sets: Sequence[ArrayLike], alpha: float = 0.25, whole_ranks: bool = True
) -> Floats:
    """Raw scores, sets by samples, from `values`, genes by samples, and each set's rows.

    A sample's score depends on that sample alone, and on the genes that it has values for. Genes
    weigh their rank to the power `alpha`, so scaling the ranks changes nothing. GSVA rounds tied
    ranks down; ESTIMATE keeps their halves (`whole_ranks=False`).
    """
    matrix = np.asarray(values)
    members, bounds = flatten(sets)
    doubled_ranks = np.arange(2 * len(matrix) + 1)
    ranks = np.asarray(doubled_ranks // 2 if whole_ranks else doubled_ranks / 2, np.float64)
    weights: Floats = ranks ** float(alpha)
    scores = np.empty((matrix.shape[1], len(sets)))
    for start in range(0, len(scores), SAMPLES_PER_BLOCK):
        span = slice(start, start + SAMPLES_PER_BLOCK)
        profiles = np.ascontiguousarray(matrix[:, span]).T
        measured = len(matrix) - np.isnan(profiles).sum(axis=1)
        _score(ranking_keys(profiles), measured, weights, members, bounds, scores[span])
    return scores.T


def scale_by_range(scores: Floats) -> Floats:
    """GSVA's default normalization. It makes each score depend on the other samples and sets."""
    return scores / ((np.nanmax(scores) - np.nanmin(scores)) or 1)


@compiled()
def _score(
    keys: Indices,
    measured: Indices,
    weights: Floats,
    members: Indices,
    bounds: Indices,
    scores: Floats,
) -> None:
    # The running sum's total has a closed form: a gene counts once for each step from its own on.
    steps, weight = np.empty(keys.shape[1]), np.empty(keys.shape[1])
    for sample in range(len(keys)):
        key, n = keys[sample], measured[sample]
        for place in range(n, len(key)):
            steps[key[place] & 0xFFFFFFFF] = weight[key[place] & 0xFFFFFFFF] = 0.0
        first = 0
        for last in range(n):
            if last + 1 == n or key[last + 1] >> 32 != key[last] >> 32:
                for place in range(first, last + 1):
                    steps[key[place] & 0xFFFFFFFF] = n - place
                    weight[key[place] & 0xFFFFFFFF] = weights[2 * n - first - last]
                first = last + 1
        for gene_set in range(len(bounds) - 1):
            size, total_weight, total_steps, weighted_steps = 0, 0.0, 0.0, 0.0
            for member in range(bounds[gene_set], bounds[gene_set + 1]):
                gene = members[member]
                size += steps[gene] > 0
                total_weight += weight[gene]
                total_steps += steps[gene]
                weighted_steps += weight[gene] * steps[gene]
            scores[sample, gene_set] = np.nan
            if 0 < size < n:
                outside = (n * (n + 1) / 2 - total_steps) / (n - size)
                scores[sample, gene_set] = weighted_steps / total_weight - outside
