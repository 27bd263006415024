"""The options of a step that ends in a model, and the signature that it freezes."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import field_validator

from vesica.cohort import Cohort
from vesica.models import FrozenModel
from vesica.vocabulary import Endpoint
from vesica_plugins.selection.lists import Feature, Source
from vesica_plugins.signatures.freezing import freeze
from vesica_plugins.validation.options import days_in

CutoffRule = Literal["median", "youden"]


class ModelOptions(Source):
    endpoint: Endpoint = "os"
    """The endpoint."""
    cutoff: CutoffRule = "median"
    """The cut-off to freeze: the median, or Youden's point of the ROC curve at --horizon."""
    horizon: str = "1y"
    """The time of that ROC curve, such as 3y or 10m."""

    @field_validator("horizon")
    @classmethod
    def _is_a_time(cls, given: str) -> str:
        days_in(given)
        return given


def frozen_models(
    name: str, title: str, cohort: Cohort, weights: Mapping[Feature, float], options: ModelOptions
) -> list[FrozenModel]:
    """With no weights the model is empty: it still replaces an earlier one of its name."""
    terms: Any = {tuple(f) if f.other_gene else f.gene: float(w) for f, w in weights.items()}
    signature = freeze(
        name,
        cohort,
        options.endpoint,
        terms,
        title=f"{title} in {cohort.name}",
        cutoff=options.cutoff,
        horizon=days_in(options.horizon),
    )
    return [signature.to_model()]
