"""A recipe as data: steps written as on the command line, which can be rerun in memory."""

import shlex
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any, get_origin

import polars as pl

from vesica import registry
from vesica.analysis import Result
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.layer import Layer
from vesica.tables import SAMPLE_GROUPS, SAMPLE_SCORES, Table
from vesica.variables import Kind, VariableKey
from vesica_plugins.recipes.honest import Predictor
from vesica_plugins.selection.lists import NothingKeptError
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature


@dataclass(frozen=True)
class Call:
    analysis: str
    options: Mapping[str, Any]

    def __str__(self) -> str:
        words = [self.analysis]
        for name, value in self.options.items():
            for each in value if isinstance(value, list) else [value] * (value is not None):
                words += [f"--{name.replace('_', '-')}", str(each)]
        return shlex.join(words)


def call(analysis: str, /, **options: Any) -> Call:
    return Call(analysis, options)


def parse_call(line: str, **defaults: Any) -> Call:
    """`lasso --genes kept --folds 5`. A default is given to a step that has such an option."""
    try:
        name, *words = shlex.split(line)
    except ValueError:
        raise VesicaError(f"The step {line!r} is empty or lacks a quote: see --help.") from None
    analysis = registry.load_analysis(name)
    if analysis.kind != "cohort":
        raise VesicaError(f"{name} does not run on one cohort, so it cannot be a step of a recipe.")
    fields, flags = analysis.options.model_fields, words[::2]
    if len(words) % 2 or not all(flag.startswith("--") for flag in flags):
        raise VesicaError(f"In the step {line!r}, write each option as --NAME VALUE.")
    options = {option: value for option, value in defaults.items() if option in fields}
    for flag, value in zip(flags, words[1::2], strict=True):
        option = flag[2:].replace("-", "_")
        is_list = option in fields and get_origin(fields[option].annotation) is list
        options[option] = [*options.get(option, []), value] if is_list else value
    analysis.parse(options)
    return Call(name, options)


def bare(cohort: Cohort) -> Cohort:
    """The cohort in memory, without its stored scores, groupings and signatures.

    Those were made with every patient in view, so a recipe that is resampled must make its own.
    """
    layer = cohort.layer()
    in_memory = Layer(layer.read(), layer.unit, layer.sample_of)
    columns = {key: cohort.variables[key] for key in cohort.variables if key.kind == "column"}
    layers: Any = ChainMap({"expression": in_memory}, cohort.layers)  # type: ignore[arg-type]
    library = replace(cohort.library, models={})
    return replace(cohort, layers=layers, variables=columns, library=library)


def run_calls(calls: Sequence[Call], cohort: Cohort) -> tuple[Cohort, Result]:
    """Each step sees the results of those before it, and no others. Nothing is stored."""
    return [(cohort, Result()), *_each_step(calls, cohort)][-1]


def _each_step(
    calls: Iterable[Call], cohort: Cohort, known: Sequence[Result] = ()
) -> Iterator[tuple[Cohort, Result]]:
    """The first steps are not run where their results are `known`."""
    results = _Results({})
    for run_id, step in enumerate(calls):
        if run_id < len(known):
            result = known[run_id]
        else:
            analysis = registry.load_analysis(step.analysis)
            result = analysis(replace(cohort, read_results=results), **step.options)
        results = results.with_tables(result.tables, run_id)
        cohort = replace(_with_variables(cohort, result), read_results=results)
        yield cohort, result


def _blind_results(calls: Sequence[Call], cohort: Cohort) -> list[Result]:
    """Those of the first steps, as far as they take no endpoint and run without any outcome."""

    def is_blind(step: Call) -> bool:
        return "endpoint" not in registry.load_analysis(step.analysis).options.model_fields

    found, blinded = [], replace(cohort, survival=cohort.survival.clear())
    with suppress(NotApplicableError):
        for _, result in _each_step(takewhile(is_blind, calls), blinded):
            found.append(result)
    return found


@dataclass
class Replay:
    """A recipe for `honest_figure`. Its last step must freeze a signature.

    Shuffles keep the patients of the first fit, so they take its steps that read no outcome.
    """

    calls: Sequence[Call]
    _first_patients: pl.DataFrame | None = None
    _blind: Sequence[Result] = ()

    def __call__(self, cohort: Cohort) -> Predictor | None:
        if self._first_patients is None:
            self._blind, self._first_patients = _blind_results(self.calls, cohort), cohort.patients
        known = self._blind if cohort.patients.equals(self._first_patients) else ()
        try:
            *_, (_, result) = _each_step(self.calls, cohort, known)
        except NothingKeptError:
            return None
        if not result.models:
            raise VesicaError(
                f"The last step, {self.calls[-1].analysis}, makes no signature: end the recipe"
                " with lasso or cox-refit."
            )
        signature = Signature.from_model(result.models[0])
        return (lambda new: score_cohort(signature, new).values) if signature.terms else None


@dataclass(frozen=True)
class _Results:
    tables: Mapping[Table, Sequence[tuple[int, pl.DataFrame]]]

    def __call__(self, table: Table, equal_to: Mapping[str, Any]) -> pl.DataFrame:
        runs = self.tables.get(table, ())
        frames = [table.conform(rows, run_id=run_id, variant="") for run_id, rows in runs]
        return pl.concat([pl.DataFrame(schema=table.schema), *frames]).filter(True, **equal_to)

    def with_tables(self, new: Mapping[Table, pl.DataFrame], run_id: int) -> "_Results":
        added = {table: [*self.tables.get(table, ()), (run_id, new[table])] for table in new}
        return _Results({**self.tables, **added})


def _with_variables(cohort: Cohort, result: Result) -> Cohort:
    variables = dict(cohort.variables)
    kinds: list[tuple[Kind, Table, str]] = [
        ("score", SAMPLE_SCORES, "value"),
        ("groups", SAMPLE_GROUPS, "label"),
    ]
    for kind, table, column in kinds:
        if table in result.tables:
            for (name,), rows in result.tables[table].group_by("name"):
                key = VariableKey(kind, str(name), cohort.subset)
                variables[key] = rows.select("sample", value=column)
    return replace(cohort, variables=variables)
