"""An open warehouse."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

import polars as pl

from vesica.analysis import Step
from vesica.api.summaries import restore_summaries
from vesica.db.connection import Connection, writing
from vesica.db.frames import read_frame
from vesica.db.setup import open_warehouse
from vesica.models import FrozenModel
from vesica.progress import say
from vesica.runner import Runner
from vesica.store.models import write_model

# The methods import what they need, so that a query does not wait for the ETL and the plugins.
if TYPE_CHECKING:
    import pandas as pd

    from vesica.api.discover import Discovered
    from vesica.api.loading import Load
    from vesica.api.prediction import Flags
    from vesica.api.report import Report
    from vesica.report.selection import Selection
    from vesica_plugins.portable.prediction import Prediction
    from vesica_plugins.validation.flow import Validated


class Warehouse(Runner):
    """What the commands do, as methods. One connection, for one thread."""

    def __init__(self, url: str | None = None) -> None:
        super().__init__(open_warehouse(url))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @property
    def steps(self) -> Runner:
        """For a job of many runs, which calls `restore_summaries` once, at its end."""
        return Runner(self.db, self._kept)

    def run(
        self,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        where: str | None = None,
        **options: Any,
    ) -> Step:
        step = super().run(analysis, cohort, where, **options)
        restore_summaries(self.steps)
        return step

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> pl.DataFrame:
        """The rows of a query, with `%s` or `%(name)s` for each parameter."""
        return read_frame(self.db, sql, parameters)

    def query_pandas(
        self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()
    ) -> "pd.DataFrame":
        import pandas as pd

        # Column by column, since polars' own conversion needs pyarrow.
        return pd.DataFrame({rows.name: rows.to_numpy() for rows in self.query(sql, parameters)})

    def load(self, source: str | Path, **flags: Any) -> "Load":
        """A cohort, as `vesica load` does it, with its flags as keywords. `folder` is --from."""
        from vesica.api.loading import load

        return load(self, source, **flags)

    def validate(
        self,
        signature: str | Path,
        cohorts: Sequence[str] = (),
        endpoints: Sequence[str] = (),
        **flags: Any,
    ) -> "Validated":
        """As `vesica validate` does it, with its flags as keywords."""
        from vesica.api.validation import validate

        return validate(self, signature, cohorts, endpoints, **flags)

    def discover(
        self, cohorts: Sequence[str], holdouts: Sequence[str] = (), **flags: Any
    ) -> "Discovered":
        """As `vesica discover` does it, with its flags as keywords. `platform` is --for."""
        from vesica.api.discover import discover

        return discover(self, cohorts, holdouts, **flags)

    def predict(
        self,
        model: str | Path,
        expression: str | Path | None = None,
        scale: str | None = None,
        **flags: Unpack["Flags"],
    ) -> "Prediction":
        """As `vesica predict` does it, with its flags as keywords. Nothing is stored.

        `covariates` and `columns` are mappings by the covariate's name.
        """
        from vesica.api.prediction import predict

        return predict(self, model, expression, scale, **flags)

    def report(self, path: str | Path, selection: "Selection | None" = None) -> "Report":
        """Write the current results as one HTML file."""
        from vesica.api.report import write_report

        return write_report(self, Path(path), selection)

    @contextmanager
    def transaction(self, commit: bool = True) -> Iterator[Connection]:
        """For the writers of `vesica.store`. Without `commit`, it is a dry run."""
        with writing(self.db, commit) as db:
            yield db
        if commit and (pooled := restore_summaries(self.steps)):
            say(
                f"Verdicts pooled again from the validations that remain: {pooled}."
                " A replaced cohort counts again after `vesica validate`."
            )

    def save_model(self, model: FrozenModel) -> None:
        with self.transaction() as db:
            write_model(db, model)
