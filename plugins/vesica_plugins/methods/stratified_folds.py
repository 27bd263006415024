"""Folds that keep the mix of classes."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def stratified_folds(classes: ArrayLike, folds: int, rng: np.random.Generator) -> NDArray[np.intp]:
    """Each sample's fold. The samples of a class are dealt out in turn, in random order."""
    labels = np.asarray(classes)
    fold = np.empty(len(labels), dtype=np.intp)
    fold[np.lexsort((rng.random(len(labels)), labels))] = np.arange(len(labels)) % folds
    return fold
