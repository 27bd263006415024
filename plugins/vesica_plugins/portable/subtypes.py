"""Apply a classifier to new samples, each by itself."""

from collections.abc import Callable
from functools import partial

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.models import FrozenModel
from vesica_plugins.classifiers.calls import Calls
from vesica_plugins.classifiers.features import is_gene_centred
from vesica_plugins.classifiers.frozen import apply_frozen
from vesica_plugins.classifiers.published import PUBLISHED, apply_published
from vesica_plugins.signatures.signature import Training

from .description import training_text
from .prediction import Prediction, samples_alike


def predict_frozen(model: FrozenModel, samples: Cohort) -> Prediction:
    if model.document["scaling"] != "single-sample":
        raise NotApplicableError(
            f"{model.name} is cohort-scaled, so a patient's subtype would depend on the others:"
            " train it with `--scaling single-sample`, or load the cohort and run `classify`."
        )
    training = training_text(Training.model_validate(model.document["training"]))
    about = f"{model.name} was trained on {training}. Its probabilities are not calibrated."
    return Prediction(model.name, about, _subtypes(partial(apply_frozen, model=model), samples))


def predict_published(name: str, samples: Cohort) -> Prediction:
    setting = PUBLISHED[name].setting
    about = f"{name} was made for {setting.upper() if setting else 'bladder cancer'}."
    apply = partial(apply_published, name=name, scaling="single-sample")
    return Prediction(name, about, _subtypes(apply, samples))


def _subtypes(apply: Callable[[Cohort], Calls], samples: Cohort) -> pl.DataFrame:
    if is_gene_centred(samples, ["expression"]):
        raise NotApplicableError(
            f"{samples.name} holds log ratios or z-scores, whose genes cannot be compared within a"
            " sample: give the expression before it was centred."
        )
    # A classifier adapts to the genes that its samples have, so only alike ones go together.
    called, refused = [], []
    for group in samples_alike(samples, samples.matrix().values):
        try:
            called.append(_rows(apply(group), group))
        except NotApplicableError as error:
            refused.append(pl.DataFrame({"sample": group.samples, "note": str(error)}))
    if not called:
        raise NotApplicableError(refused[0]["note"][0])
    return pl.concat([*called, *refused], how="diagonal").sort("sample")


def _rows(calls: Calls, samples: Cohort) -> pl.DataFrame:
    scores = zip(calls.classes, calls.scores.T, strict=True)
    note = f"Called on {calls.found:,} of its {calls.features:,} features."
    rows = {
        "sample": samples.samples,
        "subtype": calls.labels,
        "confidence": calls.confidence,
        **{f"{calls.measure}:{name}": values for name, values in scores},
    }
    noted = pl.lit(note if calls.found < calls.features else None, pl.String)
    return pl.DataFrame(rows).fill_nan(None).with_columns(note=noted)
