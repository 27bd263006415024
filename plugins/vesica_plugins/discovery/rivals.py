"""The papers' recipes, rerun in the same outer folds."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.vocabulary import Endpoint
from vesica.workers import spread
from vesica_plugins.methods.survival.concordance import Concordance
from vesica_plugins.recipes.honest import without_patients
from vesica_plugins.recipes.replay import Replay, bare
from vesica_plugins.studies import immune_pairs, lncrna_pairs, pyroptosis

from .nested import Split

Paper = Literal["pyroptosis", "immune-pairs", "lncrna-pairs"]


def rerun(
    paper: Paper, whole: Cohort, used: Cohort, splits: Sequence[Split], endpoint: Endpoint
) -> list[Concordance]:
    """`used` holds the splits' patients. A fold in which it finds no model has a C of 0.5."""
    recipe, whole, used = _recipe(paper, endpoint), bare(whole), bare(used)
    # What it cannot do with everyone is a mistake, and no empty model. This also reads its data.
    recipe(whole)
    tasks = [(recipe, whole, used.take(split.test)) for split in splits]
    risks = spread(_risks, tasks, f"Rerunning the recipe of {paper}")
    return [split.concordance(risk) for split, risk in zip(splits, risks, strict=True)]


def _risks(recipe: Replay, whole: Cohort, test: Cohort) -> ArrayLike:
    try:
        predict = recipe(without_patients(whole, test.patients))
    except NotApplicableError:
        predict = None
    return predict(test) if predict else np.zeros(len(test))


def _recipe(paper: Paper, endpoint: Endpoint) -> Replay:
    if paper == "pyroptosis":
        calls = pyroptosis.recipe(pyroptosis.Options.model_validate({"endpoint": endpoint}))
    elif paper == "immune-pairs":
        calls = immune_pairs.recipe(immune_pairs.Options.model_validate({"endpoint": endpoint}))
    else:
        options = lncrna_pairs.Options.model_validate({"endpoint": endpoint})
        calls = lncrna_pairs.recipe(options, options.resampled_repeats)
    return Replay(list(calls.values()))
