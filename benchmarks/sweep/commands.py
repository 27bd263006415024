"""A job for each command but `run` and `study`, which have their own tables."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from benchmarks.harness import VESICA, measured
from benchmarks.sweep.analyses import flags
from benchmarks.sweep.job import SIGNATURE, Job, Setting
from vesica.api.warehouse import Warehouse
from vesica.report.selection import Selection

_AGAIN = "again"


def commands(setting: Setting) -> Iterator[Job]:
    yield from _reading(setting)
    yield from _validating(setting)
    if setting.size.name != "cohorts":
        yield from _on_one_cohort(setting)
        yield from _loading(setting)
        yield from _backing_up(setting)
    if setting.size.name == "demo":
        yield from (replace(job, has_own_server=True) for job in _on_the_server())


def _reading(setting: Setting) -> Iterator[Job]:
    yield Job("--help", ["--help"])
    for topic in ("cohorts", "analyses", "signatures", "runs"):
        yield Job(f"list {topic}", ["list", topic])
    yield Job("sql 'select 1'", ["sql", "select 1"], lambda w: w.query("select 1"))
    yield Job("signature show", ["signature", "show", SIGNATURE])
    exported = setting.folder / "signature.json"
    export = ["signature", "export", SIGNATURE, "--output", exported]
    yield Job("signature export", export, before=lambda _: exported.unlink(missing_ok=True))
    yield Job(
        "signature import",
        ["signature", "import", exported, "--name", _AGAIN, "--replace"],
        before=lambda _: exported.exists() or measured(VESICA, *export),
    )
    yield Job("doctor", ["doctor"])
    yield Job("build", ["build"])


def _validating(setting: Setting) -> Iterator[Job]:
    for scope, cohorts in (("one cohort", [setting.cohort]), ("every cohort", [])):
        yield Job(
            f"validate {scope}",
            ["validate", SIGNATURE, *flags({"cohort": cohorts, "endpoint": "os", "partial": True})],
            partial(_validate, cohorts),
        )
    page = setting.folder / "report.html"
    selection = Selection(names=[SIGNATURE], analyses=["validate", "verdict"])
    chosen = {"signature": SIGNATURE, "analysis": list(selection.analyses), "output": page}
    yield Job("report of those", ["report", *flags(chosen)], lambda w: w.report(page, selection))


def _validate(cohorts: list[str], warehouse: Warehouse) -> None:
    warehouse.validate(SIGNATURE, cohorts, ["os"], partial=True)


def _on_one_cohort(setting: Setting) -> Iterator[Job]:
    cohort = setting.cohort
    search: dict[str, Any] = {"learner": ["ridge"], "folds": 2, "repeats": 1}
    yield Job(
        "discover",
        ["discover", "--cohort", cohort, *flags(search)],
        lambda w: w.discover([cohort], **search),
        note=" ".join(flags(search)),
    )
    table = setting.folder / "ten-samples.csv"
    yield Job(
        "predict ten samples",
        ["predict", SIGNATURE, "--expression", table, "--scale", "tpm"],
        lambda w: w.predict(SIGNATURE, table, "tpm"),
        before=partial(_write_samples, cohort, table),
    )
    scores = setting.folder / "scores.csv"
    yield Job(
        "scores",
        ["scores", scores, "--cohort", cohort],
        before=partial(_write_scores, cohort, scores),
    )


def _loading(setting: Setting) -> Iterator[Job]:
    source, options = _source(setting)
    folder = {"from": options["folder"]} if "folder" in options else {}
    as_flags = flags(folder | {key: value for key, value in options.items() if key != "folder"})
    drop = ["drop", _AGAIN, "--yes"]

    def load(warehouse: Warehouse) -> object:
        return warehouse.load(source, **options)

    yield Job(
        "load",
        ["load", source, *as_flags],
        load,
        before=lambda w: _AGAIN in w.library.cohorts and measured(VESICA, *drop),
    )
    yield Job("drop", drop, before=lambda w: _AGAIN in w.library.cohorts or load(w))


def _source(setting: Setting) -> tuple[str, dict[str, Any]]:
    """The cohort's own files. TCGA's are where `make reproduce` found them."""
    if setting.size.fill:
        return str(setting.size.files / f"{setting.cohort}.toml"), {"name": _AGAIN}
    if not (data := os.environ.get("DATA")):
        return setting.cohort, {"name": _AGAIN}
    folder = Path(data) / "tcga"
    counts = folder / "expression" / "TCGA-BLCA.htseq_counts.raw.tsv.gz"
    options = {"name": _AGAIN, "folder": folder, "expression": counts, "scale": "counts"}
    return setting.cohort, options


def _write_samples(cohort: str, path: Path, warehouse: Warehouse) -> None:
    matrix = warehouse.cohort(cohort).take(range(10)).matrix()
    tpm = pl.DataFrame(2**matrix.values - 1, list(matrix.samples), orient="row", nan_to_null=True)
    pl.DataFrame({"gene": matrix.features}).hstack(tpm).write_csv(path)


def _write_scores(cohort: str, path: Path, warehouse: Warehouse) -> None:
    read = warehouse.cohort(cohort)
    matrix = read.matrix(features=read.layer().features[:20])
    values = pl.DataFrame(matrix.values.T, list(matrix.features), orient="row", nan_to_null=True)
    pl.DataFrame({"sample": matrix.samples}).hstack(values).write_csv(path)


def _backing_up(setting: Setting) -> Iterator[Job]:
    file = setting.folder / "backup"
    backup = ["db", "backup", file, "--replace"]
    yield Job("db backup", backup)
    yield Job(
        "db restore",
        ["db", "restore", file],
        before=lambda _: file.exists() or measured(VESICA, *backup),
        has_own_server=True,
    )


def _on_the_server() -> Iterator[Job]:
    """Each starts from an empty folder, so its time includes making the database."""
    yield Job("demo in a new VESICA_HOME", ["demo"])
    if data := os.environ.get("DATA"):
        yield Job("load reference in a new VESICA_HOME", ["load", "reference", "--from", data])
    yield Job("db start in a new VESICA_HOME", ["db", "start"])
