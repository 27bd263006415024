"""Runs an analysis: reads from one snapshot, calls the function, stores its result whole."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import polars as pl
import psycopg

from vesica import provenance, registry, variants
from vesica.analysis import Analysis, BaseOptions, Result, Step
from vesica.cohort import Cohort
from vesica.db.connection import Connection, scalar
from vesica.db.result_tables import create_tables
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import Library
from vesica.on_demand import OnDemand
from vesica.progress import say
from vesica.store import artifacts, reuse, runs
from vesica.store.artifacts import Input
from vesica.store.read_cache import ReadCache
from vesica.store.reader import Reader, read_result_rows
from vesica.store.runs import Output, Request


class Runner:
    """The `Steps` that workflows get, and what the Python API runs analyses with."""

    def __init__(self, db: Connection, kept: ReadCache | None = None) -> None:
        self.db = db
        self.cohorts: Sequence[str] = ()
        self._kept = kept or ReadCache()

    @property
    def library(self) -> Library:
        return Reader(self.db, self._kept).library

    def cohort(self, name: str) -> Cohort:
        return self.library.cohort(name)

    def run(
        self,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        where: str | None = None,
        **options: Any,
    ) -> Step:
        return self._run(analysis, cohort, where, options, may_reuse=False)

    def attempt(
        self,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        where: str | None = None,
        **options: Any,
    ) -> Step:
        try:
            return self.run(analysis, cohort, where, **options)
        except NotApplicableError as error:
            return Step(analysis, cohort if isinstance(cohort, str) else None, skipped=str(error))

    def store(
        self,
        analysis: str,
        cohort: str,
        result: Result,
        options: Mapping[str, Any] | None = None,
        files: Mapping[str, str] | None = None,
    ) -> Step:
        """Store a result that was made elsewhere, with the checksums of the files it came from."""
        create_tables(self.db, result.tables)
        reader = Reader(self.db, self._kept)
        reader.library.cohort(cohort)
        read = {f"file:{name}": Input(checksum, False) for name, checksum in (files or {}).items()}
        request = Request(analysis, cohort, dict(options or {}), provenance.versions("vesica"))
        return self._finish(request, result, result.tables, "", {**reader.inputs, **read})

    def _run(
        self,
        name: str,
        cohort: str | Sequence[str],
        where: str | None,
        given: Mapping[str, Any],
        may_reuse: bool,
    ) -> Step:
        analysis = registry.load_analysis(name)
        options = analysis.parse(given)
        cohorts = [cohort] if isinstance(cohort, str) else list(dict.fromkeys(cohort))
        request = _request(name, analysis, cohorts, where, options)
        create_tables(self.db, analysis.tables)
        if may_reuse and analysis.kind == "cohort" and (reused := self._reused(request, analysis)):
            return reused
        try:
            if analysis.kind == "workflow":
                steps = WorkflowSteps(self.db, self._kept, cohorts, where)
                result, read_variants = analysis(steps, options), set[str]()
                inputs = steps.inputs()
            else:
                with self._snapshot() as reader:
                    result = analysis(_subject(analysis, reader, cohorts, where), options)
                inputs, read_variants = reader.inputs, reader.variants
            request = replace(request, versions=provenance.versions(analysis.function.__module__))
            variant = variants.combined(variants.of_subset(where), *read_variants)
            return self._finish(request, result, analysis.tables, variant, inputs)
        except BaseException as error:
            status = "skipped" if isinstance(error, NotApplicableError) else "failed"
            message = str(error) if isinstance(error, VesicaError) else repr(error)
            with suppress(psycopg.Error):  # the server itself may be what failed
                runs.record_failure(self.db, request, status, message)
            raise

    @contextmanager
    def _snapshot(self) -> Iterator[Reader]:
        with self.db.transaction():
            self.db.execute("set transaction isolation level repeatable read, read only")
            yield Reader(self.db, self._kept)

    def _finish(
        self,
        request: Request,
        result: Result,
        declared: Any,
        inherited_variant: str,
        inputs: Mapping[str, Input],
    ) -> Step:
        if undeclared := set(result.tables) - set(declared):
            raise ValueError(f"{request.analysis} wrote tables it had not declared: {undeclared}")
        variant = variants.combined(inherited_variant, result.variant)
        defaults = {"cohort": request.cohort, "endpoint": request.endpoint, "variant": variant}
        tables = {
            table: _labelled(
                table.conform(result.tables.get(table, pl.DataFrame()), **defaults), variant
            )
            for table in declared
        }
        output = Output(result.name, variant, result.summary, tables, result.models)
        run_id = runs.record_success(self.db, request, output, inputs)
        written = {
            table.name: rows.with_columns(pl.col("run_id").fill_null(run_id))
            for table, rows in tables.items()
        }
        step = Step(request.analysis, request.cohort, run_id, result.name, variant, result.summary)
        return replace(step, tables=written)

    def _reused(self, request: Request, analysis: Analysis) -> Step | None:
        if (found := reuse.reusable_run(self.db, request.checksum)) is None:
            return None
        run_id, name, variant, summary = found
        tables = {table.name: table for table in analysis.tables}
        rows = OnDemand(
            tables, lambda t: read_result_rows(self.db, tables[t], "history", {"run_id": run_id})
        )
        step = Step(request.analysis, request.cohort, run_id, name, variant, summary)
        return replace(step, was_reused=True, tables=rows)


class WorkflowSteps(Runner):
    """Says what it does, takes unchanged runs again, and keeps the workflow's own subset."""

    def __init__(
        self, db: Connection, kept: ReadCache, cohorts: Sequence[str], where: str | None
    ) -> None:
        super().__init__(db, kept)
        self.cohorts = cohorts
        self._where = where
        self._used: dict[str, Input] = {}
        for cohort in cohorts:
            self.library.cohort(cohort)
            self._use(artifacts.cohort(cohort), is_vital=True)

    def run(
        self,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        where: str | None = None,
        **options: Any,
    ) -> Step:
        where = f"({self._where}) and ({where})" if where and self._where else where or self._where
        label = f"{analysis} on {cohort}" if isinstance(cohort, str) else analysis
        try:
            step = self._run(analysis, cohort, where, options, may_reuse=True)
        except NotApplicableError as error:
            say(f"  {label}: skipped. {error}")
            raise
        say(f"  {label}: {'unchanged. ' if step.was_reused else ''}{step.summary or 'done.'}")
        key = scalar(self.db, "select output_key from core.runs where run_id = %s", [step.run_id])
        # Another workflow may run the same step otherwise: that makes this one stale, not wrong.
        self._use(key, is_vital=False)
        if step.cohort:
            self._use(artifacts.cohort(step.cohort), is_vital=True)
        return step

    def cohort(self, name: str) -> Cohort:
        whole = super().cohort(name)
        return whole.where(self._where) if self._where else whole

    def inputs(self) -> dict[str, Input]:
        return self._used

    def _use(self, key: str, is_vital: bool) -> None:
        if not (is_vital and key in self._used):
            self._used[key] = Input(artifacts.checksum_of(self.db, key), is_vital)


def _request(
    name: str, analysis: Analysis, cohorts: list[str], where: str | None, options: BaseOptions
) -> Request:
    if analysis.kind == "cohort" and len(cohorts) != 1:
        raise VesicaError(f"{name} runs on one cohort at a time: name it with --cohort.")
    recorded = options.model_dump(mode="json") | ({"where": where} if where else {})
    # A study's result is one, whichever cohorts it was tested in.
    is_study = name.startswith("study:")
    is_of_one = len(cohorts) == 1 and analysis.kind in ("cohort", "workflow") and not is_study
    if cohorts and not is_of_one:
        recorded["cohorts"] = cohorts
    module = analysis.function.__module__
    code, versions = provenance.code_checksums(module), provenance.versions(module)
    return Request(name, cohorts[0] if is_of_one else None, recorded, versions, code)


def _subject(
    analysis: Analysis, reader: Reader, names: list[str], where: str | None
) -> Cohort | list[Cohort] | Library:
    if analysis.kind == "reference":
        return reader.library
    cohorts, left_out = [], []
    reader.marts.read_ahead(wanted := names or list(reader.library.cohorts))
    for name in wanted:
        cohort = reader.library.cohort(name)
        try:
            cohorts.append(cohort.where(where) if where else cohort)
        except NotApplicableError as error:
            left_out.append(error)
    if left_out and (names or not cohorts):
        raise left_out[0]
    for reason in left_out:
        say(f"  Left out of the {analysis.function.__name__}: {reason}")
    return cohorts[0] if analysis.kind == "cohort" else cohorts


def _labelled(rows: pl.DataFrame, variant: str) -> pl.DataFrame:
    """A row's own variant adds to the run's."""
    labels = {own: variants.combined(own or "", variant) for own in rows["variant"].unique()}
    if all(own == label for own, label in labels.items()):
        return rows
    return rows.with_columns(pl.col("variant").replace(labels))
