"""Control of the false discovery rate."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def benjamini_hochberg(p_values: ArrayLike) -> NDArray[np.float64]:
    """Adjusted p-values, in the order given. NaN stays NaN and does not count as a test."""
    p = np.asarray(p_values, dtype=np.float64)
    flat = p.ravel()
    tested = np.flatnonzero(~np.isnan(flat))
    largest_first = tested[np.argsort(-flat[tested])]
    scaled = flat[largest_first] * len(tested) / np.arange(len(tested), 0, -1)
    adjusted = np.full(flat.shape, np.nan)
    adjusted[largest_first] = np.minimum.accumulate(scaled)
    return adjusted.reshape(p.shape)
