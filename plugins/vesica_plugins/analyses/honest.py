"""Rerun a whole recipe inside repeated cross-validation, and on shuffled outcomes.

A recipe is a chain of analyses that ends in a signature, each given as for `vesica run`:

  --step "cox-filter --genes immport --name kept" --step "lasso --genes kept --name mine"

Stored scores, groupings, lists and signatures are hidden from it: they have seen every patient.
It gives Harrell's C three ways: apparent, cross-validated, and apparent on shuffled outcomes.
"""

from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import Endpoint
from vesica_plugins.recipes.honest import HONEST_TABLES, Resampling, honest_blocks, honest_figure
from vesica_plugins.recipes.replay import Replay, bare, parse_call


class Options(Resampling):
    step: list[str] = Field(min_length=1)
    """An analysis with its options, in quotes; repeat the flag for each step, in order."""
    endpoint: Endpoint = "os"
    """The endpoint, for every step."""


@analysis(tables=HONEST_TABLES, figures=honest_blocks)
def honest(cohort: Cohort, options: Options) -> Result:
    calls = [parse_call(line, endpoint=options.endpoint) for line in options.step]
    for step in calls:
        if step.options.get("endpoint", options.endpoint) != options.endpoint:
            raise VesicaError(
                f"{step.analysis} names another endpoint: give --endpoint once, here."
            )
    name = calls[-1].options.get("name", calls[-1].analysis)
    try:
        return honest_figure(Replay(calls), bare(cohort), options.endpoint, name, options)
    except NotApplicableError as error:
        raise NotApplicableError(
            f"The recipe cannot be rerun from its steps alone: {error}"
        ) from None
