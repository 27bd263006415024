"""How a list of genes overlaps with gene sets and signed regulons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.contingency import at_least
from vesica_plugins.methods.gene_set_index import Indices, flatten

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Overlaps:
    """One value per set."""

    overlap: Indices
    set_size: Indices
    fold_enrichment: Floats
    p_value: Floats


def over_representation(is_listed: NDArray[np.bool_], sets: Sequence[ArrayLike]) -> Overlaps:
    """Fisher's one-sided exact test. `is_listed` has one flag per gene of the background."""
    members, bounds = flatten(sets)
    sizes = np.diff(bounds)
    overlap = np.diff(np.flatnonzero(is_listed.take(members)).searchsorted(bounds))
    background, listed = len(is_listed), is_listed.sum()
    expected = sizes * (listed or np.nan) / background
    p_value = at_least(overlap, background, sizes, int(listed))
    return Overlaps(overlap, sizes, overlap / expected, p_value)


def activation_z(changes: ArrayLike, regulation: ArrayLike) -> float:
    """Krämer's (2014) z-score: targets that moved as an active regulator would move them, less
    those that moved the other way, over the root of their number.

    Both arguments have one sign per target; a zero in either leaves the target out.
    """
    agreement = np.sign(changes) * np.sign(regulation)
    informative = np.count_nonzero(agreement)
    return float(agreement.sum() / np.sqrt(informative)) if informative else np.nan
