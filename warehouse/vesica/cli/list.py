"""`vesica list`"""

import json
import tomllib
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer

from vesica import settings
from vesica.cli.output import print_rows

app = typer.Typer()

Rows = tuple[Sequence[str], Sequence[Sequence[Any]]]


class Topic(StrEnum):
    cohorts = "cohorts"
    analyses = "analyses"
    studies = "studies"
    signatures = "signatures"
    sources = "sources"
    reference = "reference"
    runs = "runs"


_QUERIES = {
    Topic.cohorts: """select cohort, patients, samples, genes, unit, endpoints,
        case when is_simulated then 'simulated' else 'real' end as data, title
        from marts.cohort_overview order by cohort""",
    Topic.signatures: """select name, kind, title from marts.frozen_models
        where is_current order by name""",
    Topic.reference: "select name, is_gene_sets, title from marts.reference_data order by name",
    Topic.runs: """select run_id, analysis, cohort, endpoint, name, variant,
        case when status <> 'succeeded' then status
            when not is_current then split_part(retired_because, ':', 1)
            when is_stale then 'stale' else 'current' end as state,
        to_char(started_at, 'YYYY-MM-DD HH24:MI') as started, round(seconds::numeric, 1) as seconds
        from marts.runs order by run_id""",
}
_BY_DEFAULT = (Topic.cohorts, Topic.signatures, Topic.sources, Topic.analyses, Topic.studies)


@app.command()
def show(topic: Annotated[Topic | None, typer.Argument(metavar="[TOPIC]")] = None) -> None:
    """Show what there is.

    TOPIC is cohorts, signatures, sources, analyses, studies, reference or runs.
    """
    for each in [topic] if topic else _BY_DEFAULT:
        header, rows = _rows(each)
        if rows:
            print_rows(header, rows, "" if topic else each.capitalize())
        else:
            print(f"No {each} yet." if each != Topic.reference else "No reference data yet.")
        if not topic:
            print()


def _rows(topic: Topic) -> Rows:
    from vesica import registry

    if topic in (Topic.analyses, Topic.studies):
        modules = registry.analyses() if topic == Topic.analyses else registry.studies()
        return ["name", "does"], [(name, registry.summary(m)) for name, m in modules.items()]
    if topic == Topic.sources:
        sources = registry.sources().items()
        described = {name: tomllib.loads(path.read_text("utf-8")) for name, path in sources}
        return ["source", "title"], [(name, d.get("title")) for name, d in described.items()]
    header, stored = _stored(_QUERIES[topic])
    if topic == Topic.signatures:
        files = {name: json.loads(p.read_bytes()) for name, p in registry.signatures().items()}
        published = [(name, d.get("kind"), d.get("title")) for name, d in files.items()]
        return ["name", "kind", "title"], [*published, *stored]
    return header, stored


def _stored(query: str) -> Rows:
    """Looking makes no database."""
    if not settings.database_url() and not (settings.home() / "postgres").exists():
        return [], []
    from vesica.db.setup import open_warehouse

    with open_warehouse() as db:
        cursor = db.execute(query)
        return [column.name for column in cursor.description or []], cursor.fetchall()
