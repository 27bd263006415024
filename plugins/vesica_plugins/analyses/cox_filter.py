"""Keep the genes or pairs of a list that are tied to an endpoint, by one Cox model each."""

from collections.abc import Iterator

from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Run
from vesica.cohort import Cohort
from vesica.vocabulary import Endpoint
from vesica_plugins.methods.survival.screen import cox_screen
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.figures import forest, funnel
from vesica_plugins.selection.hazards import FEATURE_HAZARDS, hazard_rows
from vesica_plugins.selection.lists import LIST_TABLES, Name, Source, list_tables, named
from vesica_plugins.validation.settings import settings_of


class Options(Source):
    endpoint: Endpoint = "os"
    """The endpoint."""
    max_p: float = Field(0.05, gt=0, le=1)
    """Keep what has a Wald p-value below this."""
    name: Name = "prognostic"
    """The name of the list that is kept."""


def figures(run: Run) -> Iterator[Block]:
    yield funnel(run)
    yield forest(
        run, "What passed the Cox filter", where=f"p_value < {float(run.options['max_p'])}"
    )


@analysis(tables=[*LIST_TABLES, FEATURE_HAZARDS], figures=figures)
def cox_filter(cohort: Cohort, options: Options) -> Result:
    found = read_candidates(cohort.analysable(options.endpoint), options.wanted(cohort))
    days, event, _ = found.cohort.outcome(options.endpoint)
    screen = cox_screen(found.values, days, event, settings_of(found.cohort))
    kept = found.at(screen.p_value < options.max_p)
    hazards = hazard_rows(found.features, screen.log_hr, screen.se)
    tables = list_tables(kept, found.stages) | {FEATURE_HAZARDS: hazards}
    summary = f"{len(kept):,} of {len(found):,} have p < {options.max_p:g}."
    return Result(named(options.name, tables), name=options.name, summary=found.said(summary))
