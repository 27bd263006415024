"""Whether a stored run still answers its request, so that a workflow need not run it again.

What a run read is in its inputs. It also rests on what it looked for, found or not: a score, rows
of a result table. Such a search is kept among the inputs too, with the number of the last run that
it could see. It is no artifact, so it neither withdraws the run nor makes it stale.
"""

import json
from collections.abc import Mapping
from typing import Any

from psycopg import sql

from vesica.db.connection import Connection, scalar
from vesica.store import artifacts
from vesica.store.models import model_names, read_model

VARIABLES = "run_variables"
_SEARCH, _MADE = "search:", "made:"


def search_key(table: str, equal_to: Mapping[str, Any]) -> str:
    return _SEARCH + json.dumps([table, equal_to], sort_keys=True, default=str)


def made_key(model: str) -> str:
    return _MADE + artifacts.model(model)


def equal_tests(equal_to: Mapping[str, Any]) -> list[sql.Composable]:
    return [
        sql.SQL("{} is null" if value is None else "{} = {}").format(sql.Identifier(name), value)
        for name, value in equal_to.items()
    ]


def reusable_run(db: Connection, request: str) -> tuple[int, str, str, str] | None:
    """The number, name, variant and summary of the current run with this request's checksum."""
    found = db.execute(
        """select run_id, name, variant, message from core.runs
        where request = %s and is_current order by run_id desc""",
        [request],
    ).fetchone()
    if found is None:
        return None
    query = "select key, checksum from core.run_inputs where run_id = %s"
    inputs = dict(db.execute(query, [found[0]]).fetchall())
    present = artifacts.read(db, (key.removeprefix(_MADE) for key in inputs))
    holds = (_holds(db, found[0], key, checksum, present) for key, checksum in inputs.items())
    return found if all(holds) else None


def _holds(
    db: Connection, run_id: int, key: str, checksum: str, present: Mapping[str, str]
) -> bool:
    if key.startswith("code:"):  # the request's checksum covers it
        return True
    if key.startswith(_SEARCH):
        table, equal_to = json.loads(key.removeprefix(_SEARCH))
        return not _finds_more(db, table, equal_to, int(checksum), run_id)
    key = key.removeprefix(_MADE)
    name = key.removeprefix(artifacts.model(""))
    if key not in present and name != key and name in model_names(db):  # a plugin's file
        return read_model(db, name).checksum == checksum
    return present.get(key, artifacts.GONE) == checksum


def _finds_more(
    db: Connection, table: str, equal_to: Mapping[str, Any], last_seen: int, own: int
) -> bool:
    source: sql.Composable = sql.Identifier("history", table)
    if table == VARIABLES:
        source = sql.SQL(
            "(select run_id, cohort, kind, lower(name) as name from core.run_variables)"
        )
    elif not scalar(db, "select to_regclass(%s)", [f"history.{table}"]):
        return False
    query = sql.SQL(
        """select exists (select from {} as written where {} and run_id in (
            select run_id from core.runs where is_current and run_id > {} and run_id <> {}))"""
    )
    tests = sql.SQL(" and ").join(equal_tests(equal_to))
    return bool(scalar(db, query.format(source, tests, last_seen, own).as_string(db)))
