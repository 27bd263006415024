"""What a file holds, in one form for every reader that may find more than a matrix in it."""

from dataclasses import dataclass, field

import polars as pl

from vesica.matrix import Matrix


@dataclass(frozen=True)
class Contents:
    matrix: Matrix | None = None
    labels: pl.DataFrame | None = None  # about the features, row for row; the id comes first
    samples: pl.DataFrame | None = None  # about the samples; the id comes first
    platform: str | None = None
    title: str | None = None
    left_out: list[tuple[str, str]] = field(default_factory=list)  # item, reason
