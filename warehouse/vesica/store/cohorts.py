"""Writes and drops a cohort. Call these inside `writing`."""

import re
from typing import Literal

import polars as pl
from psycopg import sql
from psycopg.types.json import Jsonb

from vesica.dataset import Dataset
from vesica.db.connection import Connection, scalar
from vesica.db.frames import copy_frame
from vesica.db.result_tables import existing_tables
from vesica.errors import VesicaError
from vesica.progress import say
from vesica.store import artifacts, checksums
from vesica.store.matrices import Derive, write_layer
from vesica.store.reference import read_catalogue

# A dataset's frames, each named after its table, parents before their parts.
_FRAMES = (
    *("patients", "patient_keys", "samples", "endpoints", "survival"),
    *("clinical_columns", "clinical_values", "left_out", "sequenced", "mutations", "segments"),
)
_MATRIX_TABLES = ("matrices", "matrix_samples", "matrix_rows", "feature_genes")


def check_name(name: str) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_.-]{0,62}", name):
        raise VesicaError(
            f"{name!r} cannot name a cohort: use up to 63 lower-case letters, digits, hyphens,"
            " dots and underscores."
        )


def write_cohort(
    db: Connection, dataset: Dataset, derive: Derive, replace: bool = False
) -> Literal["loaded", "unchanged", "replaced"]:
    name = dataset.name
    check_name(name)
    layers = {layer: checksums.of_matrix(m.matrix) for layer, m in dataset.layers.items()}
    checksum = _checksum(dataset, layers)
    earlier = artifacts.checksum_of(db, artifacts.cohort(name))
    if earlier and earlier != checksum and not replace:
        raise VesicaError(
            f"The cohort {name!r} is already loaded, with other data: add --replace to put this in"
            " its place, or choose another name."
        )
    _describe(db, dataset, is_new_data=earlier != checksum)
    if earlier == checksum:
        return "unchanged"
    for table in ("matrices", *reversed(_FRAMES)):
        db.execute(f"delete from core.{table} where cohort = %s", [name])
    catalogue = read_catalogue(db)
    for table in _FRAMES:
        rows: pl.DataFrame = getattr(dataset, table)
        if rows.is_empty():
            continue
        if table == "mutations":
            genes = rows["gene"].drop_nulls().unique().to_list()
            symbol_of = dict(zip(genes, catalogue.symbols(genes), strict=True))
            rows = rows.with_columns(symbol=pl.col("gene").replace(symbol_of))
        copy_frame(db, "core", table, rows.with_columns(cohort=pl.lit(name)))
    for layer, measured in dataset.layers.items():
        write_layer(db, name, layer, measured, derive(layer, measured, catalogue), layers[layer])
    _set_checksum(db, name, checksum)
    # The planner needs the new cohort's share of each table before the first query.
    db.execute("select core.refresh_statistics(%s)", [[*_FRAMES, *_MATRIX_TABLES]])
    return "replaced" if earlier else "loaded"


def _set_checksum(db: Connection, name: str, checksum: str) -> None:
    """Nobody expects a verdict, or another cohort's result, to go with this cohort: say so."""
    withdrawn = artifacts.update(db, {artifacts.cohort(name): checksum})
    if beyond := sorted({analysis for analysis, cohort in withdrawn if cohort != name}):
        say(
            f"Changing {name} withdraws results of {', '.join(beyond)} that read it:"
            " run them again afterwards."
        )


def _checksum(dataset: Dataset, layers: dict[str, str]) -> str:
    """Of the data alone. What was left out names files and lines, which a new copy may move."""
    parts = [checksums.of_frame(getattr(dataset, name)) for name in _FRAMES if name != "left_out"]
    for layer, measured in sorted(dataset.layers.items()):
        annotation = measured.annotation
        if annotation is not None:
            annotation = annotation.with_columns(feature=pl.Series(measured.matrix.features))
        parts += [layer, measured.scale, layers[layer], checksums.of_frame(annotation)]
    return checksums.of_text(dataset.is_simulated, *parts)


def _describe(db: Connection, dataset: Dataset, is_new_data: bool) -> None:
    described = [dataset.title, dataset.citation, dataset.platform]
    if not is_new_data:
        db.execute(
            "update core.cohorts set title = %s, citation = %s, platform = %s where cohort = %s",
            [*described, dataset.name],
        )
        return
    db.execute(
        """insert into core.cohorts (cohort, title, citation, platform, is_simulated, files)
        values (%s, %s, %s, %s, %s, %s)
        on conflict (cohort) do update set title = excluded.title, citation = excluded.citation,
            platform = excluded.platform, is_simulated = excluded.is_simulated,
            files = excluded.files, loaded_at = now()""",
        [dataset.name, *described, dataset.is_simulated, Jsonb(dict(dataset.files))],
    )


def what_goes(db: Connection, name: str) -> dict[str, int]:
    """How many of each kind of thing dropping the cohort would delete."""
    if not artifacts.checksum_of(db, artifacts.cohort(name)):
        raise VesicaError(f"There is no cohort {name!r}: see `vesica list cohorts`.")
    return {
        table: scalar(db, f"select count(*) from core.{table} where cohort = %s", [name])
        for table in ("patients", "samples", "mutations", "segments", "runs")
    }


def drop_cohort(db: Connection, name: str) -> None:
    """With its runs and their rows. Frozen models stay, and pooled results are withdrawn."""
    what_goes(db, name)
    _set_checksum(db, name, artifacts.GONE)
    for table in existing_tables(db):
        statement = sql.SQL(
            "delete from {} where cohort = %(name)s"
            " or run_id = any(array(select run_id from core.runs where cohort = %(name)s))"
        )
        db.execute(statement.format(sql.Identifier("history", table)), {"name": name})
    db.execute("delete from core.cohorts where cohort = %s", [name])
