"""A labelled matrix of measurements, features by samples."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Matrix:
    """Values are float32, and NaN is missing. Treat them as read-only: matrices are shared."""

    features: Sequence[str]
    samples: Sequence[str]
    values: NDArray[np.float32]

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.features), len(self.samples)):
            raise ValueError(
                f"{self.values.shape} values for {len(self.features)} features"
                f" and {len(self.samples)} samples"
            )

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def rows(self, features: Iterable[str]) -> "Matrix":
        """The named features, in the order given."""
        wanted = list(features)
        return Matrix(wanted, self.samples, self.values[[self.row_of[name] for name in wanted]])

    def columns(self, samples: Sequence[str | None]) -> "Matrix":
        """The named samples, in the order given. One that was not measured is all NaN."""
        column_of: dict[str | None, int] = {name: i for i, name in enumerate(self.samples)}
        columns = np.array([column_of.get(name, -1) for name in samples], dtype=np.intp)
        values = self.values.take(columns, axis=1)
        values[:, columns < 0] = np.nan
        return Matrix(self.features, [name or "" for name in samples], values)

    def keep(self, mask: NDArray[np.bool_]) -> "Matrix":
        """The features where the mask is true."""
        kept = [self.features[row] for row in np.flatnonzero(mask).tolist()]
        return replace(self, features=kept, values=self.values[mask])

    def grouped(self, labels: Sequence[str | None], how: Literal["sum", "mean"]) -> "Matrix":
        """One row per label, sorted. Rows labelled None and missing values are left out."""
        members: dict[str, list[int]] = {}
        for row, label in enumerate(labels):
            if label is not None:
                members.setdefault(label, []).append(row)
        names = sorted(members)
        values = self.values[[members[name][0] for name in names]]
        for position, name in enumerate(names):
            if len(members[name]) > 1:
                block = self.values[members[name]]
                present = (~np.isnan(block)).sum(axis=0)
                divisor = np.where(present, present if how == "mean" else 1, np.nan)
                values[position] = np.nansum(block, axis=0, dtype=np.float64) / divisor
        return Matrix(names, self.samples, values)
