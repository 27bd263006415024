"""Summarise the training patients, and place a new patient among them."""

import numpy as np

from vesica.cohort import Cohort
from vesica.matrix import Matrix
from vesica_plugins.methods.survival.arrays import Floats

from .scoring import Scored, score_cohort
from .signature import Reference, Signature, Spread

# No figure may rest on fewer patients, so that none is a patient's own.
FEWEST_IN_BAND = 10
MOST_BANDS = 50
# In log2 units. A gene that is all but constant would turn any noise into a great distance.
LEAST_SD = 0.1


def summarise(signature: Signature, cohort: Cohort) -> Reference | None:
    """None where the patients are too few, or all have one score."""
    scored = score_cohort(signature, cohort)
    known = ~np.isnan(scored.values)
    scores, percentiles = _bands(scored.values[known])
    if len(scores) < 2:
        return None
    genes = scored.genes.rows(signature.weighted_genes)
    spreads = dict(zip(genes.features, map(_spread, genes.values[:, known]), strict=True))
    return Reference(
        unit=cohort.layer().unit,
        patients=int(known.sum()),
        scores=tuple(scores),
        percentiles=tuple(percentiles),
        score=_spread(scored.values[known]),
        genes=spreads,
        term_means=tuple(term_matrix(scored)[:, known].mean(axis=1)),
        distance=_spread(distances(spreads, genes)[known]),
    )


def term_matrix(scored: Scored) -> Floats:
    """The terms that were used, by patients. One without weight is 0."""
    rows = np.zeros((len(scored.terms), len(scored.values)))
    for row, term in enumerate(scored.terms):
        if term.weight:
            rows[row] = scored.term_values(term)
    return rows


def distances(spreads: dict[str, Spread], genes: Matrix) -> Floats:
    """Each patient's root mean square z-score, by the training patients' means and SDs."""
    if not spreads:
        return np.zeros(len(genes.samples))
    mean, sd = np.array([(spread.mean, spread.sd) for spread in spreads.values()]).T
    z = (genes.rows(spreads).values.T - mean) / np.maximum(sd, LEAST_SD)
    return np.sqrt(np.square(z).mean(axis=1))


def percentiles_of(values: Floats, reference: Reference) -> Floats:
    """Linear between the bands, and on to 0 and 100 at the slope of the outer ones."""
    x, y = reference.scores, reference.percentiles
    lowest = x[0] - y[0] * (x[1] - x[0]) / (y[1] - y[0])
    highest = x[-1] + (100 - y[-1]) * (x[-1] - x[-2]) / (y[-1] - y[-2])
    return np.interp(values, [lowest, *x, highest], [0, *y, 100])


def _bands(values: Floats) -> tuple[Floats, Floats]:
    count = min(len(values) // FEWEST_IN_BAND, MOST_BANDS)
    if not count:
        return np.empty(0), np.empty(0)
    bands = np.array_split(np.sort(values), count)
    # Tied scores give several bands one mean, and those become one band.
    means, merged = np.unique([band.mean().round(12) for band in bands], return_inverse=True)
    sizes = np.bincount(merged, [len(band) for band in bands])
    return means, 100 * (sizes.cumsum() - sizes / 2) / len(values)


def _spread(values: np.ndarray) -> Spread:
    return Spread(mean=values.mean(dtype=np.float64), sd=values.std(ddof=1, dtype=np.float64))
