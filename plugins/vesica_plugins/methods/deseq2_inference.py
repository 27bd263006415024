"""PyDESeq2's per-gene fits, done for a block of genes at once through its `Inference` interface.

It keeps the model and every other step, and takes back any gene that is not settled here.
Counts and means are samples by genes, as there. Importing this module imports PyDESeq2.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydeseq2.default_inference import DefaultInference
from scipy import special
from scipy.optimize.elementwise import find_root

from vesica_plugins.methods.survival.arrays import in_threads, two_sided_p

Floats = NDArray[np.float64]

GENES_PER_BLOCK = 256
# Below this the score equation is lost in rounding.
SMALLEST_DISPERSION = 1e-5
SEARCH_FACTOR = 100
MAX_ITERATIONS = 50
LARGEST_COEFFICIENT = 30
RIDGE = 1e-6


class BlockInference(DefaultInference):
    def lin_reg_mu(
        self, counts: Floats, size_factors: Floats, design_matrix: Floats, min_mu: float
    ) -> Floats:
        sizes = np.asarray(size_factors)[:, None]
        fitted = design_matrix @ (np.linalg.pinv(design_matrix) @ (counts / sizes))
        return np.maximum(sizes * fitted, min_mu)

    def alpha_mle(
        self, counts: Floats, design_matrix: Floats, mu: Floats, alpha_hat: Floats, **settings: Any
    ) -> tuple[Floats, NDArray[np.bool_]]:
        start = np.asarray(alpha_hat)
        prior_variance = settings["prior_disp_var"] if settings.get("prior_reg") else np.inf
        limits = max(settings["min_disp"], SMALLEST_DISPERSION), settings["max_disp"]
        dispersions = np.empty(len(start))

        def fit(genes: slice) -> None:
            data = (np.ascontiguousarray(each[:, genes].T, dtype=float) for each in (counts, mu))
            dispersions[genes] = _dispersions(
                design_matrix, start[genes], prior_variance, limits, *data
            )

        in_threads(fit, len(start), GENES_PER_BLOCK)
        converged = ~np.isnan(dispersions)
        if len(left := np.flatnonzero(~converged)):
            dispersions[left], converged[left] = super().alpha_mle(
                counts[:, left], design_matrix, mu[:, left], start[left], **settings
            )
        return dispersions, converged

    def irls(
        self,
        counts: Floats,
        size_factors: Floats,
        design_matrix: Floats,
        disp: Floats,
        **settings: Any,
    ) -> tuple[Floats, Floats, Floats, NDArray[np.bool_]]:
        sizes, disp = np.asarray(size_factors), np.asarray(disp)
        beta, hat = np.empty((len(disp), design_matrix.shape[1])), np.empty(counts.shape)

        def fit(genes: slice) -> None:
            beta[genes], hat.T[genes] = _coefficients(
                counts[:, genes].T, sizes, design_matrix, disp[genes, None], settings["min_mu"]
            )

        in_threads(fit, len(disp), GENES_PER_BLOCK)
        mu, converged = sizes[:, None] * np.exp(design_matrix @ beta.T), ~np.isnan(beta[:, 0])
        if len(left := np.flatnonzero(~converged)):
            beta[left], mu[:, left], hat[:, left], converged[left] = super().irls(
                counts[:, left], sizes, design_matrix, disp[left], **settings
            )
        return beta, mu, hat, converged

    def wald_test(
        self,
        design_matrix: Floats,
        disp: Floats,
        lfc: Floats,
        mu: Floats,
        ridge_factor: Floats,
        contrast: Floats,
        **_: Any,
    ) -> tuple[Floats, Floats, Floats]:
        """Two-sided, against no change."""
        information = _weighted_products(design_matrix, (mu / (1 + mu * disp)).T)
        lever = np.linalg.inv(information + ridge_factor) @ contrast
        se = np.sqrt(np.einsum("gi,gij,gj->g", lever, information, lever))
        statistic = lfc @ contrast / se
        return two_sided_p(statistic), statistic, se


def _weighted_products(design: Floats, weights: Floats) -> Floats:
    """XᵀWX for each gene's weights, genes by samples."""
    n_samples, n_terms = design.shape
    products = (design[:, :, None] * design[:, None, :]).reshape(n_samples, -1)
    return (weights @ products).reshape(-1, n_terms, n_terms)


def _dispersions(
    design: Floats,
    start: Floats,
    prior_variance: float,
    limits: tuple[float, float],
    counts: Floats,
    means: Floats,
) -> Floats:
    """Maxima of the Cox–Reid adjusted likelihood; NaN where there is none near the start."""

    def slope(log_dispersion: Floats, genes: NDArray[np.intp]) -> Floats:
        y, mu, size = counts[genes], means[genes], np.exp(-log_dispersion)[:, None]
        terms = special.digamma(size) - special.digamma(y + size) + np.log1p(mu / size)
        likelihood = (terms + (y - mu) / (mu + size)).sum(axis=1) * size[:, 0]
        weights = mu * size / (mu + size)
        information, change = (_weighted_products(design, w) for w in (weights, weights**2 / size))
        adjustment = np.trace(np.linalg.solve(information, change), axis1=1, axis2=2) / 2
        return likelihood + adjustment - (log_dispersion - np.log(start[genes])) / prior_variance

    low, high = np.log(np.clip([start / SEARCH_FACTOR, start * SEARCH_FACTOR], *limits))
    found = find_root(slope, (low, high), args=(np.arange(len(start)),), tolerances={"xatol": 1e-5})
    is_maximum = found.success & (found.f_bracket[0] >= found.f_bracket[1])
    return np.where(is_maximum, np.exp(found.x), np.nan)


def _coefficients(
    counts: Floats, sizes: Floats, design: Floats, dispersions: Floats, min_mu: float
) -> tuple[Floats, Floats]:
    """Each gene's coefficients, NaN where they do not settle, and its samples' leverages."""
    beta = np.log(counts / sizes + 0.1) @ np.linalg.pinv(design).T
    ridge = RIDGE * np.eye(design.shape[1])

    def means(genes: Any) -> tuple[Floats, Floats]:
        mu = np.maximum(sizes * np.exp(beta[genes] @ design.T), min_mu)
        return mu, mu / (1 + mu * dispersions[genes])

    moving = np.arange(len(beta))
    for _ in range(MAX_ITERATIONS):
        mu, weights = means(moving)
        response = (weights * (np.log(mu / sizes) + counts[moving] / mu - 1)) @ design
        new = np.linalg.solve(_weighted_products(design, weights) + ridge, response[..., None])
        new = np.where(np.abs(new) <= LARGEST_COEFFICIENT, new, np.nan)[..., 0]
        step = np.abs(new - beta[moving]).max(axis=1)
        beta[moving] = new
        if not len(moving := moving[step > 1e-6]):
            break
    beta[moving] = beta[np.isnan(beta).any(axis=1)] = np.nan
    weights = means(slice(None))[1]
    inverse = np.linalg.inv(_weighted_products(design, weights) + ridge)
    return beta, weights * np.vecdot(design @ inverse, design)
