"""Deconvolution adds cells' expression up, so it works on a linear scale."""

import numpy as np
from numpy.typing import NDArray

from vesica.errors import VesicaError
from vesica.matrix import Matrix

NO_EXPRESSION = "the sample expresses no gene"


def unlogged(expression: Matrix, unit: str) -> Matrix:
    values = np.exp2(expression.values)
    if unit != "log2":  # the other units were logged with a 1 added
        values -= 1
    return Matrix(expression.features, expression.samples, values)


def values_of(matrix: Matrix, genes: list[str]) -> NDArray[np.float64]:
    return matrix.rows(genes).values.astype(np.float64)


def per_million(matrix: Matrix) -> NDArray[np.float64]:
    """The factor that makes each column sum to a million. NaN for a column of zeros."""
    totals = matrix.values.sum(axis=0, dtype=np.float64)
    return 1e6 / np.where(totals > 0, totals, np.nan)


def check_signature(name: str, signature: Matrix) -> Matrix:
    """A brought signature must be whole, and on a linear scale."""
    values = signature.values
    if values.shape[1] < 2 or len(values) <= values.shape[1]:
        fault = "needs at least two cell types, and more genes than cell types"
    elif np.isnan(values).any():
        fault = f"lacks a value for {signature.features[int(np.argwhere(np.isnan(values))[0, 0])]}"
    elif values.min() < 0 or values.max() < 50:
        fault = f"runs from {values.min():.3g} to {values.max():.3g}, which is not a linear scale"
    else:
        return signature
    raise VesicaError(f"The signature {name!r} {fault}: load the file as its authors give it.")
