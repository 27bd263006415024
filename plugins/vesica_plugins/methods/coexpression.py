"""Which candidate genes rise with any gene of a set, by Pearson's correlation."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BLOCK = 2000


@dataclass(frozen=True)
class Partners:
    """For each candidate: its closest gene of the set, their r and p, and how many genes pass."""

    closest: NDArray[np.int64]
    r: NDArray[np.float64]
    p_value: NDArray[np.float64]
    passing: NDArray[np.int64]


def find_partners(
    candidates: NDArray[np.floating], targets: NDArray[np.floating], min_r: float, max_p: float
) -> Partners:
    """Both are genes by samples, with no missing value. A constant gene correlates with nothing."""
    from scipy.special import stdtr, stdtrit

    freedom = candidates.shape[1] - 2
    critical = -stdtrit(freedom, max_p / 2)
    threshold = max(min_r, critical / np.sqrt(freedom + critical**2))
    directions = _unit_rows(targets).T
    closest, passing = np.zeros((2, len(candidates)), dtype=np.int64)
    r = np.zeros(len(candidates))
    for start in range(0, len(candidates), BLOCK):
        rows = slice(start, start + BLOCK)
        block = _unit_rows(candidates[rows]) @ directions
        closest[rows], r[rows] = block.argmax(axis=1), block.max(axis=1).clip(-1, 1)
        passing[rows] = (block > threshold).sum(axis=1)
    t = np.abs(r) * np.sqrt(freedom / np.maximum(1 - r**2, 1e-300))
    return Partners(closest, r, 2 * stdtr(freedom, -t), passing)


def _unit_rows(values: NDArray[np.floating]) -> NDArray[np.float32]:
    centred = values - values.mean(axis=1, keepdims=True)
    length = np.where(np.ptp(values, axis=1) > 0, np.linalg.norm(centred, axis=1), np.inf)
    return (centred / length[:, None]).astype(np.float32)
