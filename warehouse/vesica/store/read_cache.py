"""What one run has read, kept for the next. Each key names content that never changes."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from vesica.matrix import Matrix

_MATRIX_BYTES = 1 << 30


class Listing:
    """A stored matrix's features."""

    def __init__(self, features: Sequence[str]) -> None:
        self.features = features

    @cached_property
    def position_of(self) -> dict[str, int]:
        return dict(zip(self.features, range(len(self.features)), strict=True))


class ReadCache:
    def __init__(self) -> None:
        self._matrices: dict[int, Matrix] = {}
        self.listings: dict[int, Listing] = {}
        # By mart and cohort, with the checksum that the cohort had.
        self.marts: dict[tuple[str, str], tuple[str, pl.DataFrame]] = {}

    def matrix(self, matrix_id: int) -> Matrix | None:
        return self._matrices.get(matrix_id)

    def keep(self, matrix_id: int, matrix: Matrix) -> Matrix:
        matrix.values.flags.writeable = False
        room = max(_MATRIX_BYTES - matrix.values.nbytes, 0)
        while sum(kept.values.nbytes for kept in self._matrices.values()) > room:
            del self._matrices[next(iter(self._matrices))]
        self._matrices[matrix_id] = matrix
        return matrix
