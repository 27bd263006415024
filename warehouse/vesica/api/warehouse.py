"""An open warehouse."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self

import polars as pl

from vesica.db.connection import Connection, writing
from vesica.db.frames import read_frame
from vesica.db.setup import open_warehouse
from vesica.models import FrozenModel
from vesica.runner import Runner
from vesica.store.models import write_model


class Warehouse(Runner):
    """Runs analyses (`run`, `attempt`) and queries. One connection, for one thread."""

    def __init__(self, url: str | None = None) -> None:
        super().__init__(open_warehouse(url))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> pl.DataFrame:
        """The rows of a query, with `%s` or `%(name)s` for each parameter."""
        return read_frame(self.db, sql, parameters)

    def transaction(self, commit: bool = True) -> AbstractContextManager[Connection]:
        """For the writers of `vesica.store`. Without `commit`, it is a dry run."""
        return writing(self.db, commit)

    def save_model(self, model: FrozenModel) -> None:
        with self.transaction() as db:
            write_model(db, model)
