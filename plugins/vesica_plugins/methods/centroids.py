"""Nearest-centroid classifiers. Matrices are genes by samples, or genes by classes."""

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.classifiers import gaussian_probabilities

Floats = NDArray[np.float64]


def centroid_correlations(values: Floats, centroids: Floats) -> Floats:
    """Samples by classes: Pearson's r over the genes that a sample has; NaN if it is constant."""
    missing = np.isnan(values)
    present, centred = (~missing).astype(np.float64), values.astype(np.float64)
    genes, centred[missing] = np.maximum(present.sum(axis=0), 1), 0
    centred -= centred.sum(axis=0) / genes
    centred[missing] = 0
    squares = present.T @ np.square(centroids) - np.square(present.T @ centroids) / genes[:, None]
    scale = np.sqrt(np.maximum(np.einsum("gs,gs->s", centred, centred)[:, None] * squares, 0))
    return np.divide(centred.T @ centroids, scale, out=np.full_like(scale, np.nan), where=scale > 0)


def separation(correlations: Floats) -> Floats:
    """Kamoun's separation level: the lead over the second class, over the median lead."""
    leads = np.sort(correlations.max(axis=1, keepdims=True) - correlations, axis=1)
    typical = np.median(leads, axis=1)
    return np.divide(leads[:, 1], typical, out=np.zeros(len(leads)), where=typical > 0)


def pam_probabilities(values: Floats, training: Floats, labels: NDArray[np.intp]) -> Floats:
    """Samples by classes, from PAM (Tibshirani 2002) without shrinkage.

    Each sample is standardised, and the model is fitted on the genes that the sample has.
    """
    posterior = np.full((values.shape[1], labels.max() + 1), np.nan)
    patterns, pattern_of = np.unique(~np.isnan(values.T), axis=0, return_inverse=True)
    for number, genes in enumerate(patterns):
        if genes.sum() > 2:
            samples = pattern_of == number
            model = _fit_pam(_by_sample(training[genes]), labels)
            posterior[samples] = gaussian_probabilities(model, _by_sample(values[genes])[samples])
    return posterior


def _by_sample(values: Floats) -> Floats:
    spread = values.std(axis=0, ddof=1)
    return ((values - values.mean(axis=0)) / np.where(spread > 0, spread, np.nan)).T


def _fit_pam(x: Floats, labels: NDArray[np.intp]) -> dict[str, Floats]:
    means = np.array([x[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
    spread = np.sqrt(np.square(x - means[labels]).sum(axis=0) / (len(x) - len(means)))
    variances = np.broadcast_to(np.square(spread + np.median(spread)), means.shape)
    return {"means": means, "variances": variances, "priors": np.bincount(labels) / len(labels)}
