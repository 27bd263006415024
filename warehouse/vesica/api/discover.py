"""Search for a model, freeze it, and only then score the holdouts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from vesica.analysis import Step
from vesica.api.warehouse import Warehouse
from vesica.errors import VesicaError
from vesica_plugins.discovery.patients import require_apart

_USES = """select count(*) from runs
    where analysis = 'discover-holdout' and cohort = %s and status = 'succeeded'"""


@dataclass(frozen=True)
class Discovered:
    search: Step
    holdouts: dict[str, Step]

    @property
    def candidates(self) -> pl.DataFrame:
        """The search's rows of `discovery`, the best first."""
        rows = self.search.table("discovery")
        return rows.sort("c_index", descending=True, nulls_last=True, maintain_order=True)


def discover(
    warehouse: Warehouse,
    cohorts: Sequence[str],
    holdouts: Sequence[str] = (),
    *,
    where: str | None = None,
    platform: Sequence[str] = (),
    endpoint: str = "os",
    **options: Any,
) -> Discovered:
    """`options` are those of the analysis `discover`. `where` holds for the holdouts too."""
    cohorts, holdouts, platform = (_names(given) for given in (cohorts, holdouts, platform))
    if not cohorts:
        raise VesicaError("Name a cohort to train on with --cohort: see `vesica list cohorts`.")
    library = warehouse.library
    for name in holdouts:
        holdout = library.cohort(name)
        require_apart([library.cohort(cohort) for cohort in cohorts], holdout)
        (holdout.where(where) if where else holdout).analysable(endpoint)
    platform = _names([*platform, *holdouts])
    search = warehouse.run(
        "discover", cohorts, where, platform=platform, endpoint=endpoint, **options
    )
    scored = {}
    for name in holdouts:
        use = warehouse.query(_USES, [name]).item() + 1
        scored[name] = warehouse.attempt(
            "discover-holdout", name, where, signature=search.name, endpoint=endpoint, use=use
        )
    return Discovered(search, scored)


def _names(given: Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(dict.fromkeys(given))
