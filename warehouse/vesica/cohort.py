"""A cohort in memory: what an analysis is a function of."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from vesica import conditions, variants
from vesica.errors import NotApplicableError
from vesica.layer import Layer
from vesica.library import Library, similar
from vesica.matrix import Matrix
from vesica.on_demand import NotReadError
from vesica.tables import UNCLASSIFIED, Table
from vesica.variables import Kind, VariableKey, as_levels, choose
from vesica.vocabulary import CLINICAL_COLUMNS

_SCORE_FIRST = ("score", "groups", "column", "gene")
_GROUPS_FIRST = ("groups", "column", "score", "gene")


class Outcome(NamedTuple):
    days: NDArray[np.float64]
    event: NDArray[np.bool_]
    competing: NDArray[np.bool_]


def _no_results(table: Table, equal_to: Mapping[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(schema=table.schema)


def _unsent_results(table: Table, equal_to: Mapping[str, Any]) -> pl.DataFrame:
    raise NotReadError(f"{table.name} cannot be read on a worker")


def _unnoted(**equal_to: str) -> None:
    pass


@dataclass(frozen=True, eq=False)
class Cohort:
    """Arrays and series that its methods return have one entry per row of `patients`, in order."""

    name: str
    # patient, sample and the clinical columns: each patient who has a sample to stand for them
    patients: pl.DataFrame
    title: str = ""
    is_simulated: bool = False
    # patient, endpoint, days, event, competing: the rows of `analysis_set`
    survival: pl.DataFrame = field(default_factory=pl.DataFrame)
    layers: Mapping[str, Layer] = field(default_factory=dict)
    # Each has a `value` column, beside `sample` (scores, groups) or `patient` (columns).
    variables: Mapping[VariableKey, pl.DataFrame] = field(default_factory=dict)
    # This cohort's rows of the marts in store.cohort_marts.FRAMES: see `frame`.
    frames: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    library: Library = field(default_factory=Library)
    subset: str = ""
    read_results: Callable[[Table, Mapping[str, Any]], pl.DataFrame] = _no_results
    # Tells the runner which scores and groupings were looked for, found or not.
    note_search: Callable[..., None] = _unnoted

    def __len__(self) -> int:
        return self.patients.height

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "read_results": _unsent_results, "note_search": _unnoted}

    @property
    def samples(self) -> list[str]:
        return self.patients["sample"].to_list()

    # Fewer patients

    def take(self, rows: ArrayLike) -> "Cohort":
        """The patients at these positions, or where this mask is true."""
        positions = np.arange(len(self))[np.asarray(rows)] if np.size(rows) else []
        return replace(self, patients=self.patients[list(positions)])

    def where(self, condition: str) -> "Cohort":
        """The patients who meet an SQL condition on any columns, scores, groupings or genes."""

        def find(name: str, is_grouping: bool) -> pl.Series:
            return self._variable(name, _GROUPS_FIRST if is_grouping else _SCORE_FIRST)

        patients = conditions.meeting(condition, self.patients, find, self.name)
        if patients.is_empty():
            raise NotApplicableError(f"No patient of {self.name} meets {condition!r}.")
        return replace(self, patients=patients, subset=variants.of_subset(condition))

    # Outcomes

    @property
    def endpoints(self) -> list[str]:
        return self.survival["endpoint"].unique().sort().to_list() if self.survival.height else []

    def analysable(self, endpoint: str) -> "Cohort":
        """The patients who are in `analysis_set` for the endpoint."""
        kept = self.take(self._survival(endpoint)["days"].is_not_null().to_numpy())
        if not len(kept):
            raise NotApplicableError(f"None of these patients of {self.name} has {endpoint} data.")
        return kept

    def outcome(self, endpoint: str) -> Outcome:
        rows = self._survival(endpoint)
        if rows["days"].has_nulls():
            raise ValueError(f"Some patients lack {endpoint}: take `cohort.analysable` first")
        return Outcome(*(rows[column].to_numpy(writable=True) for column in Outcome._fields))

    def with_outcome(self, endpoint: str, outcome: Outcome) -> "Cohort":
        """The same patients with another outcome, such as a shuffled one, as their only one."""
        rows = pl.DataFrame({"patient": self.patients["patient"], **outcome._asdict()})
        return replace(self, survival=rows.with_columns(endpoint=pl.lit(endpoint)))

    def _survival(self, endpoint: str) -> pl.DataFrame:
        if endpoint not in self.endpoints:
            others = ", ".join(self.endpoints) or "none"
            raise NotApplicableError(f"{self.name} has no {endpoint} endpoint (it has: {others}).")
        return self._aligned(self.survival.filter(pl.col("endpoint") == endpoint), "patient")

    # Measurements

    def layer(self, name: str = "expression") -> Layer:
        if name not in self.layers:
            raise NotApplicableError(f"{self.name} has no {name.replace('_', ' ')} data.")
        return self.layers[name]

    def matrix(self, layer: str = "expression", features: Sequence[str] | None = None) -> Matrix:
        """Features by patients. The column of a patient without this layer is NaN."""
        source = self.layer(layer)
        pairs = self.patients.select("patient", "sample").iter_rows()
        measured = [source.sample_of.get(patient, sample) for patient, sample in pairs]
        return replace(source.read(features).columns(measured), samples=self.samples)

    def find_genes(self, names: Iterable[str], layer: str = "expression") -> dict[str, str]:
        """The row of the layer for each name that has one, by symbol, alias or id, in any case."""
        features = self.layer(layer).position_of
        wanted = list(names)
        others = [name for name in wanted if name not in features]
        if not others:
            return {name: name for name in wanted}
        symbols = dict(zip(others, self.library.catalogue.symbols(others), strict=True))
        sought = {symbol.upper() for symbol in symbols.values()}
        by_upper = {f.upper(): f for f in sorted(f for f in features if f.upper() in sought)}
        rows = {n: by_upper.get(symbols[n].upper()) if n in symbols else n for n in wanted}
        return {name: row for name, row in rows.items() if row is not None}

    def genes(self, names: Sequence[str], layer: str = "expression") -> Matrix:
        """These genes by patients, under the names asked for. All must be there."""
        found = self.find_genes(names, layer)
        if absent := [name for name in names if name not in found]:
            raise NotApplicableError(f"{self.name} lacks {', '.join(absent)}.")
        return replace(self.matrix(layer, [found[name] for name in names]), features=list(names))

    def frame(self, name: str) -> pl.DataFrame:
        """Rows of a mart, for the whole cohort, whichever patients have been taken.

        `samples`, `clinical` (excluded patients too), `survival`, `endpoints`, `exclusions`,
        `clinical_columns`, `patient_keys`, `assay_samples`, `mutations`, `segments`.
        """
        if name not in self.frames:
            raise NotApplicableError(f"{self.name} has no {name}.")
        return self.frames[name]

    def assay(self, name: str) -> tuple["Cohort", pl.DataFrame]:
        """For `mutations` or `segments`: the patients who were tested, and their rows by `patient`.

        A tested patient may have no row.
        """
        tested = self.frame("assay_samples").filter(pl.col("assay") == name)
        cohort = self.take(self._aligned(tested, "patient")["assay"].is_not_null().to_numpy())
        if not len(cohort):
            raise NotApplicableError(f"{self.name} has no {name}.")
        chosen = tested.join(cohort.patients, on="patient", how="semi").select("patient", "sample")
        return cohort, self.frame(name).join(chosen, on="sample", maintain_order="left")

    # Variables

    def variable(self, name: str) -> pl.Series:
        """A score, grouping, clinical column or gene: Float64, or an Enum with the reference first.

        Looked for in that order, unless the name starts `score:`, `groups:`, `column:` or `gene:`.
        """
        return self._variable(name, _SCORE_FIRST)

    def score(self, name: str) -> NDArray[np.float64]:
        """A variable that is a number. NaN is missing."""
        values = self.variable(name)
        if not values.dtype.is_numeric():
            raise NotApplicableError(f"{name!r} is a grouping in {self.name}; a number is needed.")
        return values.to_numpy(writable=True)

    def groups(self, name: str) -> pl.Series:
        """A variable that is a class, as an Enum of the levels present. Unclassified is null."""
        values = self._variable(name, _GROUPS_FIRST)
        if not values.dtype.is_numeric():
            return values
        if values.n_unique() > 10:
            raise NotApplicableError(f"{name!r} is a number in {self.name}; a grouping is needed.")
        return as_levels(values.cast(pl.String).str.strip_suffix(".0"))

    def names(self, kind: Kind) -> list[str]:
        """The scores, groupings or original clinical columns that there are."""
        if kind != "column":
            self.note_search(kind=kind)
        keys = (key for key in self.variables if key.kind == kind)
        return sorted({k.name for k in keys if variants.subset_in(k.variant) in ("", self.subset)})

    def with_variable(self, kind: Kind, name: str, values: Iterable[Any]) -> "Cohort":
        """The cohort with one more variable, in memory alone."""
        rows = self.patients.select("patient", "sample", value=pl.Series(values))
        added: Any = {VariableKey(kind, name, self.subset): rows}
        return replace(self, variables=ChainMap(added, self.variables))  # type: ignore[arg-type]

    def results(self, table: Table, **equal_to: Any) -> pl.DataFrame:
        """This cohort's current rows of a result table. Ask narrowly: the run depends on them."""
        return self.read_results(table, equal_to)

    def _variable(self, name: str, kinds: Sequence[Any]) -> pl.Series:
        prefix, _, bare = name.partition(":")
        kinds, bare = ([prefix], bare) if prefix in kinds and bare else (kinds, name)
        self.note_search(name=bare.lower())
        for kind in kinds:
            values = self._lookup(kind, bare)
            if values is None:
                continue
            if values.dtype.is_numeric():
                return values.cast(pl.Float64).fill_nan(None).alias(name)
            if kind == "groups":
                values = values.cast(pl.String).replace(UNCLASSIFIED, None)
            return as_levels(values.alias(bare.lower())).alias(name)
        alike = (key for key in self.variables if key.name.lower() == bare.lower())
        if elsewhere := [key for key in alike if key.kind in kinds]:
            whole_name = f"{elsewhere[0].name}@{elsewhere[0].variant}"
            raise NotApplicableError(
                f"{self.name} has {bare!r} only for a subset: give the same --where, or ask for"
                f" {whole_name!r}."
            )
        hint = similar(bare, [*CLINICAL_COLUMNS, *(key.name for key in self.variables)])
        raise NotApplicableError(
            f"{self.name} has no score, grouping, clinical column or gene called {name!r}{hint}."
        )

    def _lookup(self, kind: Any, name: str) -> pl.Series | None:
        if kind == "gene":
            found = "expression" in self.layers and self.find_genes([name])
            return pl.Series(self.genes([name]).values[0]) if found else None
        if kind == "column" and name.lower() in self.patients.columns:
            return self.patients[name.lower()]
        if (key := choose(self.variables, kind, name, self.subset)) is None:
            return None
        rows = self.variables[key]
        return self._aligned(rows, "patient" if kind == "column" else "sample")["value"]

    def _aligned(self, rows: pl.DataFrame, on: str) -> pl.DataFrame:
        return self.patients.select(on).join(rows, on=on, how="left", maintain_order="left")
