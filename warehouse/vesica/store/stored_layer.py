"""A layer that stays in the database until its rows are asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from vesica.db import arrays
from vesica.db.connection import Connection, scalar
from vesica.layer import Layer
from vesica.matrix import Matrix
from vesica.store.matrices import read_matrix

_CACHE_BYTES = 1 << 30
# Past this share of the rows, one scan beats the index.
_SHARE_READ_WHOLE = 0.4


class MatrixCache:
    """The matrices read last, for the next step of a workflow. A stored matrix never changes."""

    def __init__(self) -> None:
        self._matrices: dict[int, Matrix] = {}

    def get(self, matrix_id: int) -> Matrix | None:
        return self._matrices.get(matrix_id)

    def put(self, matrix_id: int, matrix: Matrix) -> Matrix:
        matrix.values.flags.writeable = False
        while sum(kept.values.nbytes for kept in self._matrices.values()) > _CACHE_BYTES:
            del self._matrices[next(iter(self._matrices))]
        self._matrices[matrix_id] = matrix
        return matrix


class StoredLayer(Layer):
    def __init__(
        self,
        db: Connection,
        cache: MatrixCache,
        matrix_id: int,
        unit: str,
        sample_of: Mapping[str, str],
    ) -> None:
        self._db, self._cache, self._id = db, cache, matrix_id
        self.unit, self.sample_of = unit, sample_of

    @cached_property
    def features(self) -> Sequence[str]:
        whole = self._cache.get(self._id)
        return whole.features if whole else arrays.read_features(self._db, self._id)

    @cached_property
    def samples(self) -> Sequence[str]:
        return arrays.read_samples(self._db, self._id)

    def read(self, features: Sequence[str] | None = None) -> Matrix:
        whole = self._cache.get(self._id)
        if whole is None:
            if features is not None and len(features) < _SHARE_READ_WHOLE * len(self.features):
                return self._read_rows(list(dict.fromkeys(features))).rows(features)
            whole = self._cache.put(self._id, self._read_rows(None))
        return whole if features is None else whole.rows(features)

    @cached_property
    def _position_of(self) -> dict[str, int]:
        return {feature: position for position, feature in enumerate(self.features)}

    def _read_rows(self, names: list[str] | None) -> Matrix:
        positions = None if names is None else [self._position_of[name] for name in names]
        values = arrays.read_values(self._db, self._id, self.features, len(self.samples), positions)
        return Matrix(self.features if names is None else names, self.samples, values)


def counts_layer(db: Connection, measured_id: int, sample_of: Mapping[str, str]) -> Layer:
    """Raw counts, summed for each gene."""
    query = "select json_agg(symbol order by position) from core.feature_genes where matrix_id = %s"
    symbols = scalar(db, query, [measured_id])
    return Layer(read_matrix(db, measured_id).grouped(symbols, "sum"), "counts", sample_of)
