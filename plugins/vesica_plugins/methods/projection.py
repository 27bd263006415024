"""Samples in two dimensions. Matrices are features by samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.row_tests import centred, row_blocks, zeroed

Floats = NDArray[np.float64]

COMPONENTS_FOR_TSNE = 50


@dataclass(frozen=True)
class Components:
    # samples by components
    scores: Floats
    variance_shares: Floats

    @property
    def titles(self) -> list[str]:
        return [f"PC{k} ({share:.1%})" for k, share in enumerate(self.variance_shares, 1)]


def pca(values: ArrayLike, n_components: int = 2) -> Components:
    """Features are centred, not scaled, and a missing value counts as its feature's mean.

    Each component points the way of its largest loading, so that signs do not vary by machine.
    """
    rows = zeroed(centred(np.asarray(values, dtype=np.float64)))
    is_wide = rows.shape[0] < rows.shape[1]
    variances, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1][:, :n_components]
    scores = rows.T @ vectors if is_wide else vectors * np.sqrt(variances[:n_components])
    loadings = rows @ scores
    largest = np.take_along_axis(loadings, np.abs(loadings).argmax(axis=0)[None], axis=0)
    return Components(
        scores * np.where(largest < 0, -1, 1), variances[:n_components] / variances.sum()
    )


def tsne(values: ArrayLike, perplexity: float = 30, seed: int = 0) -> Floats:
    """Samples by two coordinates. The perplexity is at most a third of the other samples."""
    from sklearn.manifold import TSNE

    scores = pca(values, COMPONENTS_FOR_TSNE).scores
    perplexity = min(perplexity, (len(scores) - 1) / 3)
    return TSNE(perplexity=perplexity, random_state=seed).fit_transform(scores).astype(np.float64)


def most_variable(values: NDArray[np.floating], count: int) -> NDArray[np.bool_]:
    """A mask of the rows with the most variance. Constant rows are never among them."""
    blocks = (zeroed(centred(values[block].astype(np.float64))) for block in row_blocks(values))
    squares = np.concatenate([np.square(block).sum(axis=1) for block in blocks])
    chosen = np.zeros(len(values), dtype=bool)
    chosen[np.argsort(-squares, kind="stable")[:count]] = True
    return chosen & (squares > 0)
