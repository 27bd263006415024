"""What runs depend on. Each thing that a run can read has a key and a present checksum."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vesica.db.connection import Connection, scalar

CATALOGUE = "catalogue"
GONE = ""


class Input(NamedTuple):
    checksum: str
    # A change to a vital input withdraws the run from `results`. Any other makes it stale.
    is_vital: bool


def cohort(name: str) -> str:
    return f"cohort:{name}"


def resource(name: str) -> str:
    return f"resource:{name}"


def own_file(name: str) -> str:
    """There while a user's file stands in for this reference data."""
    return f"own-file:{name}"


def model(name: str) -> str:
    return f"model:{name}"


def models_among(keys: Iterable[str]) -> list[str]:
    return [key.removeprefix(model("")) for key in keys if key.startswith(model(""))]


def checksum_of(db: Connection, key: str) -> str:
    return scalar(db, "select checksum from core.artifacts where key = %s", [key]) or GONE


def read(db: Connection, keys: Iterable[str]) -> dict[str, str]:
    """The checksum of each of these that has ever had one."""
    query = "select key, checksum from core.artifacts where key = any(%s)"
    return dict(db.execute(query, [list(keys)]).fetchall())


def update(db: Connection, checksums: Mapping[str, str]) -> list[tuple[str, str | None]]:
    """Note the changes, and withdraw each run that rested on what was there before.

    Returns the analysis and the cohort of each.
    """
    runs: list[tuple[str, str | None]] = []
    while checksums:
        db.execute(
            """insert into core.artifacts select * from unnest(%s::text[], %s::text[])
            on conflict (key) do update set checksum = excluded.checksum""",
            [list(checksums), list(checksums.values())],
        )
        withdrawn = db.execute(
            """update core.runs set is_current = false,
                retired_because = 'withdrawn: ' || inputs.key || ' changed'
            from core.run_inputs as inputs join core.artifacts using (key)
            where runs.run_id = inputs.run_id and is_current and is_vital
                and key = any(%s) and inputs.checksum <> artifacts.checksum
            returning output_key, analysis, cohort""",
            [list(checksums)],
        ).fetchall()
        runs += [(analysis, of_cohort) for _, analysis, of_cohort in withdrawn]
        checksums = {key: GONE for key, *_ in withdrawn}
    return runs
