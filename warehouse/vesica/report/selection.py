"""Narrows a report to some runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg import sql

from vesica.db.connection import Connection
from vesica.db.result_tables import existing_tables
from vesica.errors import VesicaError


@dataclass(frozen=True)
class Selection:
    """A run is shown where it matches one of each kind that is given."""

    cohorts: Sequence[str] = ()
    names: Sequence[str] = ()
    analyses: Sequence[str] = ()
    studies: Sequence[str] = ()


def narrow(db: Connection, selection: Selection) -> None:
    """Until the transaction is rolled back, `runs` and the result views show only these runs."""
    if selection == Selection():
        return
    chosen = db.execute(
        """with recursive in_study as (
            select run_id from core.runs, unnest(%(studies)s::text[]) as study
            where is_current and analysis like 'study:%%' and (name = study
                or analysis = 'study:' || study and not exists (select from core.runs
                    where is_current and analysis like 'study:%%' and name = study))
            union
            select runs.run_id from in_study join core.run_inputs as inputs using (run_id)
            join core.runs on runs.output_key = inputs.key and runs.is_current
            -- A comparison reads every signature of its cohort, which makes none the study's.
            where in_study.run_id not in (select run_id from core.runs where analysis = 'compare'))
        select run_id from core.runs where is_current
            and (%(cohorts)s = '{}'::text[] or cohort = any(%(cohorts)s)
                -- A run across cohorts, unless it read only others.
                or cohort is null and (
                    select bool_or(substr(key, length('cohort:') + 1) = any(%(cohorts)s))
                    from core.run_inputs as inputs
                    where inputs.run_id = runs.run_id and key like 'cohort:%%') is not false)
            and (%(names)s = '{}'::text[] or name = any(%(names)s))
            and (%(analyses)s = '{}'::text[] or analysis = any(%(analyses)s))
            and (%(studies)s = '{}'::text[] or run_id in (select run_id from in_study))""",
        {
            "cohorts": list(selection.cohorts),
            "names": list(selection.names),
            "analyses": list(selection.analyses),
            "studies": list(selection.studies),
        },
    )
    run_ids = [run_id for (run_id,) in chosen]
    if not run_ids:
        raise VesicaError("No current run matches these choices: see `vesica list runs`.")
    views = [("marts", "runs"), *(("results", table) for table in existing_tables(db))]
    statement = sql.SQL("create temporary view {} as select * from {} where run_id = any({})")
    db.execute(
        sql.SQL("; ").join(
            statement.format(sql.Identifier(name), sql.Identifier(schema, name), run_ids)
            for schema, name in views
        )
    )
