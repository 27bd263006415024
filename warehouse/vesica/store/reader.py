"""Builds cohorts and the library from the marts, and notes all that is read from them."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from typing import Any

import polars as pl
from psycopg import sql

from vesica.catalogue import Catalogue
from vesica.cohort import Cohort
from vesica.dataset import Resource
from vesica.db.connection import Connection, scalar
from vesica.db.frames import read_frame
from vesica.layer import Layer
from vesica.library import Library
from vesica.models import FrozenModel
from vesica.on_demand import OnDemand
from vesica.store import artifacts, reuse
from vesica.store.artifacts import Input
from vesica.store.cohort_marts import FRAMES, CohortMarts
from vesica.store.models import model_names, read_model
from vesica.store.read_cache import ReadCache
from vesica.store.reference import read_catalogue, read_resource
from vesica.store.stored_layer import StoredLayer, counts_layer
from vesica.tables import Table
from vesica.variables import VariableKey


class Reader:
    def __init__(self, db: Connection, kept: ReadCache) -> None:
        self._db = db
        self._kept = kept
        self.marts = CohortMarts(db, kept)
        self._last_run = scalar(db, "select coalesce(max(run_id), 0) from core.runs")
        self.inputs: dict[str, Input] = {}
        self.variants: set[str] = set()

    def note(self, key: str, is_vital: bool = True) -> None:
        if key not in self.inputs:
            checksum = artifacts.checksum_of(self._db, key)
            self.inputs[key] = Input(checksum, is_vital and checksum != artifacts.GONE)

    def _note_search(self, table: str, /, **equal_to: Any) -> None:
        self.inputs[reuse.search_key(table, equal_to)] = Input(str(self._last_run), False)

    @cached_property
    def library(self) -> Library:
        self.note(artifacts.CATALOGUE, is_vital=False)
        resources = self._column("select name from core.resources order by 1")
        cohorts = self._column("select cohort from core.cohorts order by 1")
        return Library(
            resources=self._noted(resources, artifacts.resource, self._resource),
            models=self._noted(model_names(self._db), artifacts.model, self._model),
            cohorts=self._noted(cohorts, artifacts.cohort, self._cohort),
            catalogues=OnDemand(["genes"], self._catalogue),
        )

    def _noted(
        self, names: list[str], key_of: Callable[[str], str], read: Callable[[str], Any]
    ) -> OnDemand[str, Any]:
        def read_and_note(name: str) -> Any:
            self.note(key_of(name))
            return read(name)

        # A run that did without something is stale once that is there.
        return OnDemand(names, read_and_note, on_absent=lambda name: self.note(key_of(name)))

    def _catalogue(self, _: str) -> Catalogue:
        return read_catalogue(self._db)

    def _resource(self, name: str) -> Resource:
        return read_resource(self._db, name)

    def _model(self, name: str) -> FrozenModel:
        model = read_model(self._db, name)
        # A published signature is a file, so the warehouse has no checksum for it.
        key = artifacts.model(name)
        self.inputs[key] = Input(model.checksum, is_vital=bool(artifacts.read(self._db, [key])))
        return model

    def _cohort(self, name: str) -> Cohort:
        query = "select title, is_simulated from core.cohorts where cohort = %s"
        [(title, is_simulated)] = self._db.execute(query, [name]).fetchall()
        frames = OnDemand(FRAMES, lambda mart: self.marts.rows(mart, name))
        return Cohort(
            name,
            self.marts.rows("patients", name).drop_nulls("sample"),
            title,
            is_simulated,
            survival=self.marts.rows("analysis_set", name),
            layers=self._layers(name, frames),
            variables=self._variables(name),
            frames=frames,
            library=self.library,
            read_results=partial(self._results, name),
            note_search=partial(self._note_search, reuse.VARIABLES, cohort=name),
        )

    def _layers(self, cohort: str, frames: Mapping[str, pl.DataFrame]) -> OnDemand[str, Layer]:
        stored = self._db.execute(
            """select case when unit is null then 'counts' else layer end, matrix_id, unit
            from core.matrices where cohort = %s
                and (unit is not null or (layer, scale) = ('expression', 'counts'))
            order by 1""",
            [cohort],
        )
        matrices = {layer: (matrix_id, unit) for layer, matrix_id, unit in stored}

        def read(layer: str) -> Layer:
            assay = "expression" if layer == "counts" else layer
            chosen = frames["assay_samples"].filter(pl.col("assay") == assay)
            sample_of = dict(chosen.select("patient", "sample").iter_rows())
            matrix_id, unit = matrices[layer]
            if layer == "counts":
                return counts_layer(self._db, matrix_id, sample_of)
            return StoredLayer(self._db, self._kept, matrix_id, unit, sample_of)

        return OnDemand(matrices, read)

    def _variables(self, cohort: str) -> OnDemand[VariableKey, pl.DataFrame]:
        written = self._db.execute(
            """select kind, variables.name, variables.variant, run_id, output_key
            from core.run_variables as variables join core.runs using (run_id)
            where variables.cohort = %s and is_current order by 1, 2, 3""",
            [cohort],
        )
        runs = {VariableKey(*key): (run_id, output) for *key, run_id, output in written}
        query = "select name, is_numeric from core.clinical_columns where cohort = %s order by 1"
        is_numeric = dict(self._db.execute(query, [cohort]).fetchall())

        @cache
        def of_run(kind: str, run_id: int) -> dict[tuple[Any, ...], pl.DataFrame]:
            table, value = (
                ("sample_scores", "value") if kind == "score" else ("sample_groups", "label")
            )
            query = f"""select name, variant, sample, {value} as value from history.{table}
                where run_id = %s and cohort = %s"""
            rows = read_frame(self._db, query, [run_id, cohort])
            return rows.partition_by("name", "variant", as_dict=True, include_key=False)

        def read(key: VariableKey) -> pl.DataFrame:
            if key.kind == "column":
                query = f"""select patient, {"number" if is_numeric[key.name] else "value"} as value
                    from marts.patient_values where cohort = %s and name = %s"""
                return read_frame(self._db, query, [cohort, key.name])
            run_id, output_key = runs[key]
            self.note(output_key)
            self.variants.add(key.variant)
            return of_run(key.kind, run_id)[key.name, key.variant]

        return OnDemand([*runs, *(VariableKey("column", name) for name in is_numeric)], read)

    def _results(self, cohort: str, table: Table, equal_to: Mapping[str, Any]) -> pl.DataFrame:
        equal_to = {"cohort": cohort, **equal_to}
        self._note_search(table.name, **equal_to)
        if not scalar(self._db, "select to_regclass(%s)", [f"results.{table.name}"]):
            return pl.DataFrame(schema=table.schema)
        rows = read_result_rows(self._db, table, "results", equal_to)
        if run_ids := list(set(rows["run_id"].to_list())):
            query = "select output_key from core.runs where run_id = any(%s)"
            for key in self._column(query, [run_ids]):
                self.note(key)
        return rows

    def _column(self, query: str, parameters: Any = None) -> list[str]:
        return [value for (value,) in self._db.execute(query, parameters)]


def read_result_rows(
    db: Connection, table: Table, schema: str, equal_to: Mapping[str, Any]
) -> pl.DataFrame:
    """In the order in which they were written. `results` gives current rows, `history` any."""
    tests = reuse.equal_tests(equal_to)
    if schema == "results":
        tests.append(sql.SQL("run_id in (select run_id from core.runs where is_current)"))
    query = sql.SQL("select {} from {} where {} order by run_id, row_number").format(
        sql.SQL(", ").join(map(sql.Identifier, table.columns)),
        sql.Identifier("history", table.name),
        sql.SQL(" and ").join(tests),
    )
    return read_frame(db, query)
