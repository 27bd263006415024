"""The plugin contract: an analysis is a function from a cohort and typed options to a result."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, get_type_hints

import polars as pl
import pydantic

from vesica.blocks import Figures
from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.library import Library
from vesica.models import FrozenModel
from vesica.tables import Table

_LARGEST_SEED = 2**32 - 1  # scikit-learn's limit


class BaseOptions(pydantic.BaseModel):
    """Each field is a flag of `vesica run`, and the string below it is the flag's help.

    Fields are text, numbers, booleans, Literals, or lists of them. `endpoint` and `seed` are
    recorded in `runs` as such.
    """

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False
    )


@dataclass(frozen=True)
class Result:
    """A run supersedes the one with the same analysis, cohort, endpoint, `name` and `variant`."""

    tables: Mapping[Table, pl.DataFrame] = field(default_factory=dict)
    # What the result is of: the score, the grouping, the collection of gene sets.
    name: str = ""
    # The runner adds `--where`, and the variants of the scores and groupings that were read.
    variant: str = ""
    # A sentence or two for the terminal.
    summary: str = ""
    models: Sequence[FrozenModel] = ()


@dataclass(frozen=True)
class Step:
    """A stored run, or the reason why there is none. False where it was skipped."""

    analysis: str
    cohort: str | None
    run_id: int | None = None
    name: str = ""
    variant: str = ""
    summary: str = ""
    skipped: str | None = None
    was_reused: bool = False
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.skipped is None

    def table(self, table: Table | str) -> pl.DataFrame:
        """The rows that the run wrote."""
        return self.tables[table if isinstance(table, str) else table.name]


class Steps(Protocol):
    """A workflow's way to other analyses. Each step is a run of its own."""

    @property
    def cohorts(self) -> Sequence[str]:
        """The cohorts that the user named."""

    @property
    def library(self) -> Library:
        """The warehouse as it is now, with the models, scores and groups of the steps so far."""

    def cohort(self, name: str) -> Cohort:
        """A cohort as the steps see it: only the patients of the workflow's own `--where`."""

    def run(
        self,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        where: str | None = None,
        **options: Any,
    ) -> Step:
        """Run an analysis, or take its current run where no input has changed."""

    def attempt(
        self,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        where: str | None = None,
        **options: Any,
    ) -> Step:
        """As `run`, but where the analysis does not apply the step is skipped, with the reason."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """Call it like the function, with an options object or keywords, to run it in memory."""

    function: Callable[[Any, Any], Result]
    kind: Literal["cohort", "pooled", "reference", "workflow"]
    options: type[BaseOptions]
    tables: Sequence[Table]
    figures: Figures | None

    @property
    def description(self) -> str:
        return inspect.getdoc(inspect.getmodule(self.function)) or ""

    def __call__(self, subject: Any, options: BaseOptions | None = None, /, **given: Any) -> Result:
        return self.function(subject, options or self.parse(given))

    def parse(self, given: Mapping[str, Any]) -> BaseOptions:
        try:
            options = self.options(**given)
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            flag = f"--{first['loc'][0]}: ".replace("_", "-") if first["loc"] else ""
            reason = first["msg"].removeprefix("Value error, ").rstrip(".")
            raise VesicaError(f"{flag}{reason}; see --help.") from None
        if not 0 <= (getattr(options, "seed", None) or 0) <= _LARGEST_SEED:
            raise VesicaError(f"--seed: give a whole number from 0 to {_LARGEST_SEED}.")
        return options


def _decorator(kind: Any, tables: Sequence[Table], figures: Figures | None) -> Any:
    def declare(function: Callable[[Any, Any], Result]) -> Analysis:
        return Analysis(function, kind, get_type_hints(function)["options"], tables, figures)

    return declare


def analysis(
    *, tables: Sequence[Table] = (), figures: Figures | None = None
) -> Callable[[Callable[[Cohort, Any], Result]], Analysis]:
    """Declare `function(cohort, options)` as its module's analysis."""
    return _decorator("cohort", tables, figures)


def pooled_analysis(
    *, tables: Sequence[Table] = (), figures: Figures | None = None
) -> Callable[[Callable[[list[Cohort], Any], Result]], Analysis]:
    """Declare `function(cohorts, options)`, which sees several cohorts at once: all, by default."""
    return _decorator("pooled", tables, figures)


def reference_analysis(
    *, tables: Sequence[Table] = (), figures: Figures | None = None
) -> Callable[[Callable[[Library, Any], Result]], Analysis]:
    """Declare `function(library, options)`, which reads reference data and models but no cohort."""
    return _decorator("reference", tables, figures)


def workflow(
    *, tables: Sequence[Table] = (), figures: Figures | None = None
) -> Callable[[Callable[[Steps, Any], Result]], Analysis]:
    """Declare `function(steps, options)`, which runs other analyses."""
    return _decorator("workflow", tables, figures)
