"""Clusters that are chosen with the outcome: a Cox filter on learned features, then k-means.

Patients are rows. The clusters' survival in these same patients proves nothing.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.partitions import k_means
from vesica_plugins.methods.survival.arrays import Bools, Floats, Ints, Labels
from vesica_plugins.methods.survival.kaplan_meier import log_rank
from vesica_plugins.methods.survival.screen import cox_screen

K_MEANS_STARTS = 25


@dataclass(frozen=True)
class PrognosticClusters:
    """Cluster 0 had the fewest events for its follow-up, and the last cluster the most."""

    kept: Bools
    centres: Floats

    def assign(self, features: NDArray[np.floating]) -> Ints:
        gaps = features[:, None, self.kept] - self.centres
        return np.square(gaps).sum(axis=2).argmin(axis=1)


def fit_prognostic_clusters(
    features: NDArray[np.floating],
    days: Floats,
    event: Bools,
    strata: Labels,
    *,
    k: int,
    max_p: float,
    rng: np.random.Generator,
) -> PrognosticClusters | None:
    """None where no feature passes the filter."""
    kept = cox_screen(features.T, days, event, strata).p_value < max_p
    if not kept.any():
        return None
    points = features[:, kept].astype(np.float64)
    centred = points - points.mean(axis=0)
    labels = k_means(centred @ centred.T, k, rng, K_MEANS_STARTS)
    test = log_rank(labels, days, event, strata)
    by_risk = np.argsort(test.observed / np.maximum(test.expected, 1e-12), kind="stable")
    return PrognosticClusters(kept, np.array([points[labels == c].mean(axis=0) for c in by_risk]))
