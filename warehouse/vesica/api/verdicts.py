"""Keeps stored verdicts true when a cohort, or what is known of a score's training, changes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from psycopg.types.json import Jsonb

from vesica.api.warehouse import Warehouse
from vesica.errors import VesicaError
from vesica.progress import say

_CURRENT = "select run_id, options from core.runs where is_current and analysis = 'verdict'"


@contextmanager
def verdicts_kept(warehouse: Warehouse) -> Iterator[None]:
    """A verdict that is withdrawn meanwhile is pooled again, from the validations that remain."""
    before = dict(warehouse.db.execute(_CURRENT).fetchall())
    yield
    withdrawn = sorted(before.keys() - dict(warehouse.db.execute(_CURRENT).fetchall()).keys())
    if pooled := sum(_pool_again(warehouse, **before[run_id]) for run_id in withdrawn):
        say(
            f"Verdicts pooled again from the validations that remain: {pooled} of {len(withdrawn)}."
            " A replaced cohort counts again after `vesica validate`."
        )


def _pool_again(warehouse: Warehouse, cohorts: list[str] | None = None, **options: Any) -> bool:
    remaining = [name for name in cohorts or () if name in warehouse.library.cohorts]
    if cohorts and not remaining:
        return False
    with suppress(VesicaError):  # no validation is left, or its --where no longer applies
        return bool(warehouse.run("verdict", remaining, **options))
    return False


def restate_training(warehouse: Warehouse, name: str, trained_on: list[str]) -> None:
    """Run again what was validated under another account, or a training cohort stays "external"."""
    outdated = warehouse.db.execute(
        """select cohort, options from core.runs
        where is_current and analysis = 'validate' and name = %s and options -> 'trained_on' <> %s
        order by run_id""",
        [name, Jsonb(trained_on)],
    ).fetchall()
    for cohort, options in outdated:
        warehouse.attempt("validate", cohort, **options | {"trained_on": trained_on})
        warehouse.attempt("compare", cohort, options.get("where"), endpoint=options["endpoint"])
    for where, endpoint in dict.fromkeys((o.get("where"), o["endpoint"]) for _, o in outdated):
        warehouse.attempt("verdict", [], where, signature=name, endpoint=endpoint)
