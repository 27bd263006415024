"""Collects the report's sections: those of the plugins' hooks, and each run's own figures."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import polars as pl

from vesica import registry
from vesica.blocks import Chart, Listing, Run, Section, Text
from vesica.db.connection import Connection
from vesica.db.frames import read_frame

# A result table is made with `run_id` last, so the columns after that were added later.
_GAINED = """select gained.table_name::text, gained.column_name::text
from information_schema.columns as gained
join information_schema.columns as last using (table_schema, table_name)
where table_schema = 'results' and last.column_name = 'run_id'
    and gained.ordinal_position > last.ordinal_position
order by 1, 2"""


class Queries:
    """A failed query spoils no other. Blocks that go to a worker leave the connection behind."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._answers: dict[str, pl.DataFrame] = {}

    def __call__(self, sql: str) -> pl.DataFrame:
        # A plugin often looks at rows before it shows them, and the snapshot does not change.
        if sql not in self._answers:
            with self._db.transaction():
                self._answers[sql] = read_frame(self._db, sql)
        return self._answers[sql].clone()

    def __getstate__(self) -> dict[str, Any]:
        return {}


def collect(query: Queries, problems: list[str]) -> list[Section]:
    sections = [
        *registry.offered("vesica_report_sections", problems.append, query=query),
        *_by_cohort(query, problems),
        Section("Provenance", _PROVENANCE, position=100),
    ]
    return sorted(sections, key=lambda section: section.position)


def _by_cohort(query: Queries, problems: list[str]) -> Iterator[Section]:
    runs = query(
        """select run_id, analysis, cohort, endpoint, name, variant, options, message, is_simulated,
            is_stale
        from runs left join cohorts using (cohort)
        where is_current order by cohort, run_id"""
    )
    lacking = _columns_gained_since(query, runs.filter("is_stale")["run_id"].to_list())
    for cohort, rows in groupby(runs.iter_rows(named=True), lambda row: row["cohort"]):
        of_cohort = [row | {"lacks": lacking.get(row["run_id"])} for row in rows]
        parts = [part for row in of_cohort if (part := _of_run(row, query, problems))]
        title = f"Analyses of {cohort}" if cohort else "Analyses across cohorts"
        if parts:
            simulated = " (simulated)" if of_cohort[0]["is_simulated"] else ""
            yield Section(title + simulated, [], subsections=parts)


def _columns_gained_since(query: Queries, stale: list[int]) -> dict[int, list[str]]:
    """For each run, the columns that its tables got later, and that it left NULL."""
    lacking: dict[int, list[str]] = {}
    for table, column in query(_GAINED).rows() if stale else ():
        empty = f'select run_id from results."{table}" group by 1 having count("{column}") = 0'
        for run_id in set(query(empty)["run_id"]) & set(stale):
            lacking.setdefault(run_id, []).append(f"{table}.{column}")
    return lacking


def _of_run(row: dict[str, Any], query: Queries, problems: list[str]) -> Section | None:
    named = (row[key] for key in ("run_id", "analysis", "cohort", "endpoint", "name", "variant"))
    run = Run(*named, options=json.loads(row["options"]), query=query)  # type: ignore[misc]
    is_installed = run.analysis.removeprefix("study:") in {
        *registry.analyses(),
        *registry.studies(),
    }
    outdated = (
        f"Run {run.run_id} ({run.analysis}) is older than {', '.join(row['lacks'] or ())}, so its"
        " figures are left out: run it again."
    )
    try:
        figures = registry.load_analysis(run.analysis).figures if is_installed else None
        blocks = list(figures(run)) if figures else []
    except Exception as error:  # one plugin's figures must not cost the whole report
        failed = f"The figures of run {run.run_id} ({run.analysis}) failed: {error!r}"
        problems.append(outdated if row["lacks"] else failed)
        return None
    if row["lacks"] and any(isinstance(block, Chart) for block in blocks):
        problems.append(outdated)
        blocks = [Text(outdated), *(block for block in blocks if not isinstance(block, Chart))]
    subject = ", ".join(filter(None, [run.name, run.endpoint, run.variant]))
    title = f"{run.analysis}: {subject}" if subject else run.analysis
    summary = [Text(row["message"])] if row["message"] else []
    return Section(title, [*summary, *blocks]) if blocks else None


_PROVENANCE = [
    Listing(
        "Cohorts",
        """select cohort, title, case when is_simulated then 'simulated' else 'real' end as data,
    unit, citation
from cohorts
where cohort in (select cohort from runs where is_current)
order by cohort""",
    ),
    Listing(
        "Runs",
        """select analysis, count(*) as runs, count(*) filter (where is_stale) as stale,
    string_agg(distinct seed::text, ', ') as seeds, max(started_at)::date as latest
from runs
where is_current
group by analysis
order by analysis""",
        "`runs` has each run's options and input checksums. A stale run's gene catalogue, code or"
        " steps have changed since.",
    ),
    Listing(
        "Software",
        """select key as software, string_agg(distinct value, ', ') as version
from runs, jsonb_each_text(versions)
where is_current
group by key
order by key""",
    ),
]
