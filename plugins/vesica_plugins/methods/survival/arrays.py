"""Array types, intervals and threads that the survival methods share."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from vesica.workers import threads

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Labels = NDArray[Any]

Z95 = 1.959963984540054


class Estimate(NamedTuple):
    """A value and its standard error. NaN stands for what cannot be estimated."""

    value: float
    se: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - Z95 * self.se, self.value + Z95 * self.se

    def p_value(self, null: float = 0.0) -> float:
        return float(two_sided_p((self.value - null) / self.se)) if self.se > 0 else np.nan


def two_sided_p(z: ArrayLike) -> Floats:
    return 2 * ndtr(-np.abs(z))


def in_threads(work: Callable[[slice], None], total: int, chunk: int) -> None:
    """Call `work` on consecutive slices of range(total). It should release the GIL."""
    slices = [slice(start, min(start + chunk, total)) for start in range(0, total, chunk)]
    if len(slices) == 1:
        work(slices[0])
        return
    with ThreadPoolExecutor(threads()) as pool:
        list(pool.map(work, slices))
