"""Cell types from bulk expression by constrained least squares: quanTIseq, EPIC, TIMER, xCell.

A signature is genes × cell types, mixtures are the same genes × samples, and every result is
cell types × samples.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FEW_TREGS = 0.02
EPIC_WEIGHT_CAP = 100
XCELL_SCORE_RANGE = 5000
XCELL_SPILLOVER_STRENGTH = 0.5


def mixing_proportions(signature: Floats, mixtures: Floats) -> Floats:
    """Least squares with x ≥ 0 and Σx ≤ 1. A last row holds the remainder, 1 − Σx.

    With the remainder as a cell type that expresses nothing, x lies on the simplex, where the
    residual is (A − b1ᵀ)x. Its least norm is one non-negative least-squares problem, rescaled.
    """
    from scipy.optimize import nnls

    cells = np.column_stack([signature, np.zeros(len(signature))])
    target = np.r_[np.zeros(len(signature)), 1.0]
    proportions = np.full((cells.shape[1], mixtures.shape[1]), np.nan)
    for sample in np.flatnonzero(~np.isnan(mixtures).any(axis=0)):
        residuals = cells - mixtures[:, [sample]]
        system = np.vstack([residuals / np.abs(residuals).max(), np.ones(cells.shape[1])])
        solution, _ = nnls(system, target, maxiter=100 * cells.shape[1])
        proportions[:, sample] = solution / solution.sum()
    return proportions


def quantiseq(signature: Floats, tpm: Floats, mrna: Floats, cd4: int, tregs: int) -> Floats:
    """Fractions of all cells (Finotello 2019), with a last row for other cells.

    `mrna` is each type's mRNA content; `cd4` and `tregs` are those two types' columns.
    """
    fractions = _quantiseq_fit(signature, tpm, mrna)
    # The two profiles are so alike that few Tregs are taken for CD4 cells: fit again without these.
    alone = _quantiseq_fit(np.delete(signature, cd4, axis=1), tpm, np.delete(mrna, cd4))
    tregs_alone = alone[tregs - (tregs > cd4)]
    few = fractions[tregs] < FEW_TREGS
    fractions[tregs, few] = (fractions[tregs] + tregs_alone)[few] / 2
    fractions[cd4, few] = np.maximum(fractions[cd4] - (fractions[tregs] + tregs_alone) / 2, 0)[few]
    return fractions / fractions.sum(axis=0)


def _quantiseq_fit(signature: Floats, tpm: Floats, mrna: Floats) -> Floats:
    proportions = mixing_proportions(signature, tpm)
    cells = proportions[:-1] / mrna[:, None]
    total = cells.sum(axis=0)
    proportions[:-1] = cells * proportions[:-1].sum(axis=0) / np.where(total > 0, total, 1)
    return proportions


def epic(profiles: Floats, variability: Floats, tpm: Floats, mrna: Floats) -> Floats:
    """Fractions of all cells (Racle 2017), with a last row for other cells.

    A gene counts for more the less it varies within the reference's cell types. `mrna` has one
    more entry than there are cell types, for the other cells.
    """
    weights = (profiles / (variability + 1e-12)).sum(axis=1)
    weights = np.minimum(weights, EPIC_WEIGHT_CAP * np.median(weights[weights > 0]))
    root = np.sqrt(weights)[:, None]
    cells = mixing_proportions(profiles * root, tpm * root) / mrna[:, None]
    return cells / cells.sum(axis=0)


def timer(signature: Floats, mixtures: Floats) -> Floats:
    """Abundances (Li 2016): least squares, dropping the most negative type until none is left."""
    types, samples = signature.shape[1], mixtures.shape[1]
    abundances, pending = np.zeros((types, samples)), {tuple(range(types)): list(range(samples))}
    # The samples that have the same types left are fitted together, in the signature's own basis.
    basis, triangle = np.linalg.qr(signature)
    targets = basis.T @ mixtures
    for _ in range(types):
        alike, pending = pending, {}
        for kept, members in alike.items():
            fits = np.linalg.lstsq(triangle[:, kept], targets[:, members])[0]
            is_done = fits.min(axis=0) > 0
            abundances[np.array(kept)[:, None], members] = np.where(is_done, fits, 0)
            for sample, worst, done in zip(members, fits.argmin(axis=0), is_done, strict=True):
                if not done:
                    pending.setdefault(kept[:worst] + kept[worst + 1 :], []).append(sample)
    return abundances


def xcell(enrichment: Floats, power: Floats, divisor: Floats, spillover: Floats) -> Floats:
    """Scores (Aran 2017) from each cell type's mean raw ssGSEA score.

    They start from the cohort's lowest sample, are made linear in abundance, and are freed of
    what spills over from related types.
    """
    from scipy.optimize import nnls

    shifted = (enrichment - enrichment.min(axis=1, keepdims=True)) / XCELL_SCORE_RANGE
    linear = shifted ** power[:, None] / (2 * divisor[:, None])
    mixing = spillover * XCELL_SPILLOVER_STRENGTH
    np.fill_diagonal(mixing, 1)
    return np.column_stack([nnls(mixing, sample)[0] for sample in linear.T])
