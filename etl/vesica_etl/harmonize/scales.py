"""A declared scale, held against the values.

A check refuses only what the values rule out. Those that rest on how values are spread need
enough genes to be sure, so a small panel is taken at its word.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica.vocabulary import SCALES
from vesica_etl.harmonize.genes import is_summary

LOG_CEILING = 40  # 2^40 reads: no measurement comes near it
LINEAR_FLOOR = 25  # among many genes, some linear value is far above it
MANY_GENES = 200
GENOME_WIDE = 5_000
_SAMPLED_ROWS = 2_000
_LINEAR_SCALES = "counts, tpm, fpkm or linear"


@dataclass(frozen=True)
class _Spread:
    genes: int
    low: float
    high: float
    negative_share: float
    are_whole: bool
    centre: float  # the median of the genes' means
    separation: float  # their standard deviation
    totals: NDArray[np.float64]  # of each sample; NaN where it lacks a value


def check_scale(matrix: Matrix, scale: str, layer: str = "expression") -> None:
    """Raise VesicaError if the values cannot be on this scale."""
    if scale not in SCALES:
        raise VesicaError(f"'{scale}' is not a scale; use one of {', '.join(SCALES)}.")
    spread = _spread(matrix, layer)
    if layer == "copy_number" and scale == "linear":
        return
    if scale == "beta":
        problem = _against_beta(spread)
    elif scale in ("log2", "log-ratio", "z-score"):
        problem = _against_log(spread, scale, layer)
    else:
        problem = _against_linear(spread, scale)
    if scale == "counts" and not problem and not spread.are_whole and spread.high < 1000:
        problem = _against_grouped_thousands(matrix.values)
    if problem:
        raise VesicaError(
            f"The {layer.replace('_', ' ')} values are declared as {scale}, but {problem}."
        )


def unlog(matrix: Matrix) -> Matrix:
    """x, from log2(x+1)."""
    values = np.exp2(matrix.values)
    values -= 1
    return replace(matrix, values=values)


def _against_beta(spread: _Spread) -> str | None:
    if spread.low < -1e-3 or spread.high > 1 + 1e-3:
        return (
            f"they run from {spread.low:,.4g} to {spread.high:,.4g}, not within 0 to 1;"
            " declare log-ratio for M-values, and divide percentages by 100"
        )
    return None


def _against_log(spread: _Spread, scale: str, layer: str) -> str | None:
    # Z-scores against reference samples, as cBioPortal gives them, reach the thousands.
    may_be_large = scale == "z-score" and spread.low < 0
    if spread.high > LOG_CEILING and not may_be_large:
        return (
            f"their maximum is {spread.high:,.0f}, which no logarithm reaches;"
            f" declare {_LINEAR_SCALES}"
        )
    is_enough = spread.genes >= MANY_GENES or (scale == "z-score" and spread.totals.size >= 20)
    if not is_enough or layer != "expression":
        return None
    if scale != "log2":
        return (
            "none is negative, so they are not centred; declare log2" if spread.low >= 0 else None
        )
    is_centred = spread.negative_share > 0.35 and abs(spread.centre) < 0.25
    if is_centred and spread.separation < 1:  # abundances lie several doublings apart
        return "the genes are all centred near zero; declare z-score or log-ratio"
    if spread.genes >= GENOME_WIDE and spread.low >= 0 and spread.high < 4.6:
        return (
            f"their maximum is only {spread.high:.3g}, as if the logarithm had been taken twice;"
            " load the values from before that step"
        )
    return None


def _against_linear(spread: _Spread, scale: str) -> str | None:
    # Subtracting an array's background leaves some intensities below zero.
    is_background = scale == "linear" and spread.high > 100 and spread.centre > 1
    if spread.low < 0 and not is_background:
        return (
            f"they go down to {spread.low:,.4g}, and {scale} values are never negative;"
            " declare log2, log-ratio or z-score"
        )
    if scale == "counts" and spread.are_whole:
        return None
    if spread.high < LINEAR_FLOOR and spread.genes >= MANY_GENES:
        return (
            f"the maximum of {spread.genes:,} rows is only {spread.high:.3g}, so they look logged"
            " already (Xena's counts, TPM and FPKM are); declare log2"
        )
    if scale == "counts" and spread.high < LINEAR_FLOOR:
        return (
            f"they are fractions no larger than {spread.high:.3g}, so they look logged already"
            " (Xena's counts are); declare log2"
        )
    if scale == "tpm" and spread.high > 1.001e6:
        return f"their maximum is {spread.high:,.0f}, above a million; declare counts or linear"
    is_shallow = spread.genes >= GENOME_WIDE and (spread.totals < 1.01e6).all()
    if scale == "counts" and (is_shallow or np.allclose(spread.totals, 1e6, rtol=1e-3)):
        return (
            "they are fractions, and no sample adds up to more than a million;"
            " declare tpm or fpkm, or linear if they are CPM"
        )
    is_reads = spread.are_whole and spread.genes >= GENOME_WIDE and np.median(spread.totals) > 3e6
    if scale in ("tpm", "fpkm") and is_reads:
        return "they are whole numbers that add up to millions in a sample; declare counts"
    return None


def _against_grouped_thousands(values: NDArray[np.float32]) -> str | None:
    """Where 1234 is written 1.234, no number reaches 1,000 or lies between 0 and 1."""
    thousandths = np.float64(1000) * values[values > 0]
    nearest = np.round(thousandths)
    if thousandths.min() >= 1000 and np.allclose(thousandths, nearest, rtol=2e-7, atol=0):
        grouped = nearest[nearest % 10 != 0]
        if grouped.size:
            return (
                f"{grouped[0] / 1000:.3f} may mean {grouped[0]:.0f}; save them without thousands"
                " separators, or round them if they are estimates"
            )
    return None


def _spread(matrix: Matrix, layer: str) -> _Spread:
    values = matrix.values
    lows = np.fmin.reduce(values, axis=1, initial=np.nan)
    highs = np.fmax.reduce(values, axis=1, initial=np.nan)
    is_gene = np.array([not is_summary(name) for name in matrix.features], dtype=bool)
    rows = np.flatnonzero(is_gene & ~np.isnan(lows))
    if not rows.size:
        raise VesicaError(f"The {layer} matrix holds no values; check that it is the right file.")
    infinite = rows[np.isinf(lows[rows]) | np.isinf(highs[rows])]
    if infinite.size:
        raise VesicaError(
            f"The {layer} values of {matrix.features[infinite[0]]} include infinity, as the"
            " logarithm of zero does; load the values from before the logarithm, or empty"
            " those cells."
        )
    some = values[rows[:: max(1, rows.size // _SAMPLED_ROWS)]].astype(np.float64)
    present, means = some[~np.isnan(some)], np.nanmean(some, axis=1)
    return _Spread(
        genes=rows.size,
        low=float(lows[rows].min()),
        high=float(highs[rows].max()),
        negative_share=float((present < 0).mean()),
        are_whole=bool((present == np.rint(present)).all()),
        centre=float(np.median(means)),
        separation=float(means.std()),
        totals=values.sum(axis=0, dtype=np.float64, where=is_gene[:, None]),
    )
