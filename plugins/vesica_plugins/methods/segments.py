"""Copy-number segments averaged over regions. Intervals are half-open, on one axis."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def region_means(
    starts: Floats, ends: Floats, values: Floats, region_starts: Floats, region_ends: Floats
) -> tuple[Floats, Floats]:
    """One sample's length-weighted mean in each region, and the share of it that is covered.

    The mean is NaN where no segment reaches. Segments may come in any order, and may overlap.
    """
    edges = np.concatenate([starts, ends])
    order = np.argsort(edges, kind="stable")
    edges = edges[order]

    def integral(heights: Floats) -> Floats:
        height = np.cumsum(np.concatenate([heights, -heights])[order])[:-1]
        area = np.r_[0.0, np.cumsum(height * np.diff(edges))]
        return np.interp(region_ends, edges, area) - np.interp(region_starts, edges, area)

    covered = integral(np.ones(len(starts)))
    means = np.divide(
        integral(values), covered, out=np.full(len(covered), np.nan), where=covered > 0
    )
    return means, np.minimum(covered / (region_ends - region_starts), 1)
