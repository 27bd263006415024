"""A layer that stays in the database until its rows are asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from vesica.db import arrays
from vesica.db.connection import Connection, scalar
from vesica.layer import Layer
from vesica.matrix import Matrix
from vesica.store.matrices import read_matrix
from vesica.store.read_cache import Listing, ReadCache

# Past this share of the rows, one scan beats the index.
_SHARE_READ_WHOLE = 0.4


class StoredLayer(Layer):
    def __init__(
        self,
        db: Connection,
        cache: ReadCache,
        matrix_id: int,
        unit: str,
        sample_of: Mapping[str, str],
    ) -> None:
        self._db, self._cache, self._id = db, cache, matrix_id
        self.unit, self.sample_of = unit, sample_of

    @property
    def features(self) -> Sequence[str]:
        return self._listing.features

    @property
    def position_of(self) -> Mapping[str, int]:
        return self._listing.position_of

    @property
    def _listing(self) -> Listing:
        if self._id not in self._cache.listings:
            self._cache.listings[self._id] = Listing(arrays.read_features(self._db, self._id))
        return self._cache.listings[self._id]

    @cached_property
    def samples(self) -> Sequence[str]:
        return arrays.read_samples(self._db, self._id)

    def read(self, features: Sequence[str] | None = None) -> Matrix:
        whole = self._cache.matrix(self._id)
        if whole is None:
            if features is not None and len(features) < _SHARE_READ_WHOLE * len(self.features):
                return self._read_rows(list(dict.fromkeys(features))).rows(features)
            whole = self._cache.keep(self._id, self._read_rows(None))
        return whole if features is None else whole.rows(features)

    def _read_rows(self, names: list[str] | None) -> Matrix:
        positions = None if names is None else [self.position_of[name] for name in names]
        values = arrays.read_values(self._db, self._id, self.features, len(self.samples), positions)
        return Matrix(self.features if names is None else names, self.samples, values)


def counts_layer(db: Connection, measured_id: int, sample_of: Mapping[str, str]) -> Layer:
    """Raw counts, summed for each gene."""
    query = "select json_agg(symbol order by position) from core.feature_genes where matrix_id = %s"
    symbols = scalar(db, query, [measured_id])
    return Layer(read_matrix(db, measured_id).grouped(symbols, "sum"), "counts", sample_of)
