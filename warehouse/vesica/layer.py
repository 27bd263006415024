"""One kind of measurement in a cohort: expression, counts, miRNA, methylation or copy number."""

from collections.abc import Mapping, Sequence
from typing import Any

from vesica.matrix import Matrix


class Layer:
    """Held in memory. The warehouse's own layers read only the rows that are asked for."""

    def __init__(
        self, matrix: Matrix, unit: str, sample_of: Mapping[str, str] | None = None
    ) -> None:
        self._matrix = matrix
        self.unit = unit
        # The sample that stands for each patient here, where it is not the patient's usual one.
        self.sample_of = sample_of or {}

    @property
    def features(self) -> Sequence[str]:
        return self._matrix.features

    @property
    def position_of(self) -> Mapping[str, int]:
        return self._matrix.row_of

    @property
    def samples(self) -> Sequence[str]:
        return self._matrix.samples

    def read(self, features: Sequence[str] | None = None) -> Matrix:
        """Every sample, normal tissue too."""
        return self._matrix if features is None else self._matrix.rows(features)

    def __reduce__(self) -> tuple[Any, ...]:
        return Layer, (self.read(), self.unit, dict(self.sample_of))
