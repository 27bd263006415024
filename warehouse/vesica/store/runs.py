"""Records a run: its provenance, its rows, and what it supersedes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import polars as pl
from psycopg.types.json import Jsonb

from vesica.db.connection import Connection, scalar, writing
from vesica.db.frames import copy_frame
from vesica.errors import VesicaError
from vesica.models import FrozenModel
from vesica.store import artifacts, checksums, reuse
from vesica.store.artifacts import Input
from vesica.store.models import publish, write_model
from vesica.tables import SAMPLE_GROUPS, SAMPLE_SCORES, Table


@dataclass(frozen=True)
class Request:
    """What was asked for."""

    analysis: str
    cohort: str | None
    options: Mapping[str, Any]
    versions: Mapping[str, str]
    # The checksum of the code, by artifact key.
    code: Mapping[str, str] = field(default_factory=dict)
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def endpoint(self) -> str | None:
        endpoint = self.options.get("endpoint")
        return endpoint if isinstance(endpoint, str) else None

    @property
    def checksum(self) -> str:
        options = json.dumps(self.options, sort_keys=True)
        return checksums.of_text(self.analysis, self.cohort, options, self.code)

    def output_key(self, name: str, variant: str) -> str:
        parts = [self.analysis, self.cohort, self.endpoint, name, variant]
        return "run:" + json.dumps(parts, ensure_ascii=False)


@dataclass(frozen=True)
class Output:
    name: str
    variant: str
    summary: str
    tables: Mapping[Table, pl.DataFrame]
    models: Sequence[FrozenModel]


def record_success(
    db: Connection, request: Request, output: Output, inputs: Mapping[str, Input]
) -> int:
    own_key = request.output_key(output.name, output.variant)
    own = {own_key, *(artifacts.model(model.name) for model in output.models)}
    inputs = {key: read for key, read in inputs.items() if key not in own}
    checksum = checksums.of_text(
        *sorted(checksums.of_frame(rows) for rows in output.tables.values()),
        *(model.checksum for model in output.models),
    )
    with writing(db):
        _check_unchanged(db, inputs)
        variables = _variables(output.tables)
        superseded = _supersede(db, own_key, variables)
        run_id = _insert(db, request, "succeeded", output.name, output.variant, output.summary)
        for table, rows in output.tables.items():
            numbered = rows.with_columns(run_id=run_id).with_row_index("row_number")
            copy_frame(db, "history", table.name, numbered)
        copy_frame(db, "core", "run_variables", variables.with_columns(run_id=run_id))
        read = [(run_id, key, *read) for key, read in inputs.items()]
        read += [(run_id, key, code, False) for key, code in request.code.items()]
        read += [(run_id, reuse.made_key(m.name), m.checksum, False) for m in output.models]
        with db.cursor() as cursor:
            cursor.executemany("insert into core.run_inputs values (%s, %s, %s, %s)", read)
        for model in output.models:
            write_model(db, model, run_id)
        # So that SQL never scores with another version of a file than a stored run did.
        publish(db, artifacts.models_among(inputs))
        gone = dict.fromkeys(superseded, artifacts.GONE)
        artifacts.update(db, {**gone, **request.code, own_key: checksum})
        if not scalar(db, "select is_current from core.runs where run_id = %s", [run_id]):
            raise VesicaError(
                f"The result {output.name!r} would replace something that it was computed from:"
                " give it another name."
            )
    return run_id


def record_failure(db: Connection, request: Request, status: str, message: str) -> int:
    """It supersedes nothing."""
    with writing(db):
        return _insert(db, request, status, "", "", message)


def _check_unchanged(db: Connection, inputs: Mapping[str, Input]) -> None:
    present = artifacts.read(db, inputs)
    for key, read in inputs.items():
        if read.is_vital and present.get(key) != read.checksum:
            raise VesicaError(f"{key} changed during the run, so nothing was stored: run it again.")


def _variables(tables: Mapping[Table, pl.DataFrame]) -> pl.DataFrame:
    key = ["cohort", "name", "variant"]
    found = [pl.DataFrame(schema=dict.fromkeys([*key, "kind"], pl.String))]
    for table, kind in ((SAMPLE_SCORES, "score"), (SAMPLE_GROUPS, "groups")):
        if table in tables:
            if tables[table].select(*key, "sample").is_duplicated().any():
                raise ValueError(f"{table.name} would have two rows for one sample and name")
            found.append(tables[table].select(key).unique().with_columns(kind=pl.lit(kind)))
    return pl.concat(found)


def _supersede(db: Connection, output_key: str, variables: pl.DataFrame) -> list[str]:
    """Also any run that wrote a score or grouping of the same name, which would count twice."""
    retired = db.execute(
        """update core.runs set is_current = false, retired_because = 'superseded'
        where is_current and (output_key = %s or run_id in (
            select run_id from core.run_variables join
                unnest(%s::text[], %s::text[], %s::text[], %s::text[])
                as written (cohort, name, variant, kind) using (cohort, name, variant, kind)))
        returning output_key""",
        [output_key, *(column.to_list() for column in variables)],
    )
    return [key for (key,) in retired]


def _insert(
    db: Connection, request: Request, status: str, name: str, variant: str, message: str
) -> int:
    row = {
        "analysis": request.analysis,
        "cohort": request.cohort,
        "endpoint": request.endpoint,
        "name": name,
        "variant": variant,
        "options": Jsonb(request.options),
        "seed": request.options.get("seed"),
        "versions": Jsonb(request.versions),
        "status": status,
        "message": message,
        "is_current": status == "succeeded",
        "request": request.checksum,
        "output_key": request.output_key(name, variant),
        "started_at": request.started_at,
        "seconds": (datetime.now(UTC) - request.started_at).total_seconds(),
    }
    if status != "succeeded":  # perhaps because the cohort is not there
        row["cohort"] = scalar(db, "select cohort from core.cohorts where cohort = %(cohort)s", row)
    places = ", ".join(f"%({column})s" for column in row)
    query = f"insert into core.runs ({', '.join(row)}) values ({places}) returning run_id"
    return int(scalar(db, query, row))
