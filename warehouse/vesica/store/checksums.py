"""Checksums of content, so that the same data in another file or order is seen to be the same."""

import hashlib
import io

import numpy as np
import polars as pl

from vesica.matrix import Matrix

_ROWS_A_STEP = 4096


def of_text(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()


def of_frame(frame: pl.DataFrame | None) -> str:
    """Whatever the order of its rows and columns."""
    if frame is None or frame.is_empty():
        return ""
    columns = sorted(frame.columns)
    text = io.BytesIO()
    frame.select(columns).sort(columns).write_csv(text)
    return hashlib.sha256(text.getbuffer()).hexdigest()


def of_matrix(matrix: Matrix) -> str:
    """Whatever the order of its features and samples."""
    rows = pl.Series(matrix.features, dtype=pl.String).to_frame("name").with_row_index()
    rows = rows.sort("name", maintain_order=True)
    columns = np.argsort(np.array(matrix.samples, dtype=str), kind="stable")
    digest = hashlib.sha256("\0".join([*rows["name"], "", *sorted(matrix.samples)]).encode())
    order = rows["index"].to_numpy()
    for start in range(0, len(order), _ROWS_A_STEP):
        values = matrix.values[order[start : start + _ROWS_A_STEP]].take(columns, axis=1)
        values[np.isnan(values)] = np.nan  # NaN has several bit patterns
        digest.update(values.data)
    return digest.hexdigest()
