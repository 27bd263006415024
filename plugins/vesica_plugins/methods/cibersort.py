"""CIBERSORT (Newman 2015): fractions of cell types by ν-SVR. All values are on a linear scale."""

from dataclasses import dataclass

import numpy as np

from vesica.workers import spread
from vesica_plugins.methods.nu_svr import BATCH, Floats, nu_svr

NUS = (0.25, 0.5, 0.75)
MIXTURES_PER_TASK = 2 * BATCH


@dataclass(frozen=True)
class Deconvolution:
    """All NaN for a sample that is constant, or that gives no cell type a positive weight."""

    fractions: Floats  # cell types × samples; each sample's sum to 1
    correlation: Floats  # of the mixture with its fit
    rmse: Floats


def cibersort(signature: Floats, mixtures: Floats) -> Deconvolution:
    """`signature` is genes × cell types, and `mixtures` the same genes × samples."""
    starts = range(0, mixtures.shape[1], MIXTURES_PER_TASK)
    tasks = [(signature, mixtures[:, at : at + MIXTURES_PER_TASK]) for at in starts]
    parts = spread(_fit, tasks, "Fitting mixtures")
    return Deconvolution(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))


def _fit(signature: Floats, mixtures: Floats) -> tuple[Floats, Floats, Floats]:
    # A slice that is sent to a worker arrives contiguous, and sums depend on the layout.
    signature, mixtures = np.ascontiguousarray(signature), np.ascontiguousarray(mixtures)
    design = (signature - signature.mean()) / signature.std(ddof=1)
    varies = np.ptp(mixtures, axis=0) > 0
    responses = np.where(varies, _standardized(mixtures), 0.0)
    weights = np.maximum([nu_svr(design, responses, nu) for nu in NUS], 0)
    with np.errstate(invalid="ignore"):
        fractions = np.where(varies, weights / weights.sum(axis=1, keepdims=True), np.nan)
    errors = np.sqrt(((design @ fractions - responses) ** 2).mean(axis=1))
    best, samples = np.nan_to_num(errors, nan=np.inf).argmin(axis=0), np.arange(len(varies))
    chosen = fractions[best, :, samples].T
    correlation = (_standardized(design @ chosen) * responses).sum(axis=0) / (len(design) - 1)
    return chosen, correlation, errors[best, samples]


def permutation_p(
    signature: Floats,
    mixtures: Floats,
    correlation: Floats,
    permutations: int,
    rng: np.random.Generator,
) -> Floats:
    """How often a mixture of values drawn at random from all the samples' fits as well."""
    pool = np.sort(mixtures, axis=None)  # so that the order of the samples does not matter
    draws = [rng.choice(pool, len(signature), replace=False) for _ in range(permutations)]
    null = cibersort(signature, np.column_stack(draws)).correlation
    # A random mixture that no cell type fits counts as a worse fit than any.
    null = np.sort(null[~np.isnan(null)])
    as_good = len(null) - np.searchsorted(null, correlation)
    return np.where(np.isnan(correlation), np.nan, (as_good + 1) / (permutations + 1))


def absolute_scores(fractions: Floats, mixtures: Floats, overall_median: float) -> Floats:
    """Fractions × the sample's median signature gene ÷ the cohort's median gene (`sig.score`)."""
    return fractions * np.median(mixtures, axis=0) / max(overall_median, 1.0)


def _standardized(columns: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return (columns - columns.mean(axis=0)) / columns.std(axis=0, ddof=1)
