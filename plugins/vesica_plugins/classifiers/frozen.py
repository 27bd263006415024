"""A trained classifier as data: a JSON document and arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from vesica.analysis import BaseOptions
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.models import FrozenModel
from vesica_plugins.classifiers.calls import Calls, covered_patients
from vesica_plugins.classifiers.features import (
    Features,
    Scaling,
    Standard,
    check_scaling,
    read_named,
    varies,
)
from vesica_plugins.methods.classifiers import Arrays, probabilities
from vesica_plugins.methods.networks import Floats
from vesica_plugins.signatures.training import trained_on

KIND = "classifier"


class TrainingOptions(BaseOptions):
    groups: str
    """The grouping to learn."""
    name: str | None = None
    """The frozen classifier's name; by default the grouping's, with the kind of classifier."""
    scaling: Scaling = "cohort"
    """How it crosses platforms: by z-scores within each cohort, or ranks within each sample."""
    measured_in: str | None = None
    """Of the selected features, keep those that this other cohort has."""
    min_share: float = Field(0.7, gt=0, le=1)
    """It will refuse a cohort that has a smaller share of its features."""
    min_probability: float = Field(0.6, ge=0, le=1)
    """A call with a lower probability will be `unclassified`."""
    seed: int = Field(0, ge=0, lt=2**32)
    """The same seed gives the same classifier."""


def unscaled(features: Features, scaling: Scaling) -> Floats:
    """What is standardised and then handed to the classifier."""
    return features.ranked().values if scaling == "single-sample" else features.values


def measured_elsewhere(cohort: Cohort, features: Features, other: str | None) -> NDArray[np.bool_]:
    """Which of the features another cohort has, and that vary there; all, if none is named."""
    if other is None:
        return np.ones(len(features.names), dtype=bool)
    return varies(read_named(cohort.library.cohort(other), features.by_layer()).values, axis=0)


def freeze(
    name: str,
    algorithm: str,
    arrays: Arrays,
    training: Cohort,
    features: Features,
    classes: Sequence[str],
    standard: Standard,
    options: TrainingOptions,
) -> FrozenModel:
    document = {
        "kind": KIND,
        "title": f"Classifier of {options.groups} in {training.name} ({algorithm})",
        "algorithm": algorithm,
        "classes": list(classes),
        # A list, since JSON does not keep the order of an object's keys.
        "features": [[layer, names] for layer, names in features.by_layer().items()],
        "scaling": options.scaling,
        "min_share": options.min_share,
        "min_probability": options.min_probability,
        "training": trained_on(training).model_dump(mode="json"),
    }
    return FrozenModel(name, document, {**arrays, "mean": standard.mean, "sd": standard.sd})


def apply_frozen(cohort: Cohort, model: FrozenModel) -> Calls:
    """A feature that a patient lacks stands at its mean."""
    if model.kind != KIND:
        raise NotApplicableError(f"{model.name} is a {model.kind}, not a classifier.")
    document: Mapping[str, Any] = model.document
    wanted, scaling = dict(document["features"]), document["scaling"]
    features = read_named(cohort, wanted)
    present = ~np.isnan(features.values)
    covered = covered_patients(present, document["min_share"], model.name, cohort.name)
    check_scaling(cohort, list(wanted), scaling, int(covered.sum()))
    if scaling == "cohort":
        # A feature that is constant here has no z-score.
        present &= varies(features.values, axis=0)
        covered_patients(present, document["min_share"], model.name, cohort.name)
    values = unscaled(features.rows(covered), scaling)
    frozen = Standard(model.arrays["mean"], model.arrays["sd"])
    standard = Standard.of(values) if scaling == "cohort" else frozen
    scores = np.full((len(cohort), len(document["classes"])), np.nan)
    scores[covered] = probabilities(document["algorithm"], model.arrays, standard(values))
    return Calls(
        document["classes"],
        scores,
        "probability",
        scores.max(axis=1),
        document["min_probability"],
        scaling,
        features=present.shape[1],
        found=int(present.any(axis=0).sum()),
    )
