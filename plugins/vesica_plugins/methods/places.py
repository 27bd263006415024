"""The order of patients in which every risk set is one run."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def follow_up_places(days: NDArray[np.floating], strata: ArrayLike | None) -> NDArray[np.int64]:
    """Sort keys, equal for ties: by stratum, then longest first. Key // patients is the stratum."""
    stratum = 0 if strata is None else np.unique(strata, return_inverse=True)[1]
    return (stratum * len(days) + np.unique(-days, return_inverse=True)[1]).astype(np.int64)
