"""The recipe from features to clusters, on all patients and inside cross-validation."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt, field_validator

from vesica.analysis import BaseOptions
from vesica.cohort import Outcome
from vesica.progress import track
from vesica.vocabulary import Endpoint
from vesica.workers import spread
from vesica_plugins.classifiers.features import COPY_NUMBER_LAYERS, Features, LayerName, Standard
from vesica_plugins.methods.autoencoder import Autoencoder, Span, fit_autoencoder
from vesica_plugins.methods.networks import Floats
from vesica_plugins.methods.prognostic_clusters import PrognosticClusters, fit_prognostic_clusters
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.methods.survival.arrays import Ints, Labels

UNPLACED = -1


class Options(BaseOptions):
    name: str = Field("multiomics-clusters", min_length=1)
    """The grouping's name."""
    layer: list[LayerName] = Field(default_factory=list)
    """A layer to use; may be repeated. By default, all that the cohort has but `segments`."""
    endpoint: Endpoint = "os"
    """The endpoint of the Cox filter."""
    hidden: list[PositiveInt] = Field(default=[500, 100, 500])
    """The size of a hidden layer; repeat it for each. The middle one is the bottleneck."""
    loss: Literal["squared", "as-printed"] = "squared"
    """Squared error with Adam, or the paper's cross-entropy and L1 penalty with plain descent."""
    epochs: int = Field(10, ge=1)
    """Passes over the patients."""
    batch_size: int = Field(64, ge=1)
    """Patients in a step."""
    max_p: float = Field(0.05, gt=0, le=1)
    """Cluster on the bottleneck's units whose Cox p is below this."""
    k: int = Field(2, ge=2, le=10)
    """The number of clusters."""
    folds: int = Field(5, ge=0, le=20)
    """Folds of the held-out assessment; 0 for none."""
    seeds: int = Field(5, ge=1)
    """How many seeds to compare the clusters across."""
    seed: int = Field(0, ge=0)
    """The first of them."""

    @field_validator("hidden")
    @classmethod
    def _has_a_middle(cls, hidden: list[int]) -> list[int]:
        if len(hidden) % 2 == 0:
            raise ValueError("give an odd number of layers, so that one is the bottleneck")
        return hidden

    @field_validator("folds")
    @classmethod
    def _leaves_patients_out(cls, folds: int) -> int:
        if folds == 1:
            raise ValueError("give 2 or more folds, or 0 for none")
        return folds


@dataclass(frozen=True)
class Training:
    """Some patients, ready to be encoded. Nothing in it has seen any other patient."""

    standard: Standard
    span: Span
    outcome: Outcome
    strata: Labels
    options: Options

    @classmethod
    def of(
        cls, features: Features, outcome: Outcome, strata: Labels, options: Options
    ) -> "Training":
        standard = Standard.of(features.values)
        # As in the paper, copy number keeps its own scale.
        standard.sd[np.isin(features.layers, COPY_NUMBER_LAYERS) & np.isfinite(standard.sd)] = 1
        return cls(standard, Span.of(standard(features.values)), outcome, strata, options)

    def autoencoder(self, seed: int) -> Autoencoder:
        return fit_autoencoder(
            self.span,
            self.options.hidden,
            epochs=self.options.epochs,
            batch_size=self.options.batch_size,
            loss=self.options.loss,
            rng=np.random.default_rng(seed),
            track=track,
        )

    def components(self, x: Floats) -> Floats:
        return self.span.coordinates(x)[:, : self.options.hidden[len(self.options.hidden) // 2]]

    def clusters(self, encoded: Floats, seed: int) -> PrognosticClusters | None:
        days, event, _ = self.outcome
        k, max_p, rng = self.options.k, self.options.max_p, np.random.default_rng(seed)
        return fit_prognostic_clusters(encoded, days, event, self.strata, k=k, max_p=max_p, rng=rng)


def place(clusters: PrognosticClusters | None, encoded: Floats) -> Ints:
    return clusters.assign(encoded) if clusters else np.full(len(encoded), UNPLACED)


def held_out_clusters(
    features: Features, outcome: Outcome, strata: Labels, options: Options
) -> dict[str, NDArray[np.intp]]:
    """For each encoder, the cluster that the other folds' fit gives each patient."""
    fold_of = stratified_folds(outcome.event, options.folds, np.random.default_rng(options.seed))
    labels = {name: np.full(len(strata), UNPLACED) for name in ("autoencoder", "pca")}
    tasks = ((features, outcome, strata, fold_of != fold, options) for fold in range(options.folds))
    # Not on threads: at full size each fold holds a copy of the data.
    for fold, placed in enumerate(spread(_place_unseen, tasks, "Folds", on_threads=False)):
        for name, clusters in placed.items():
            labels[name][fold_of == fold] = clusters
    return labels


def _place_unseen(
    features: Features, outcome: Outcome, strata: Labels, seen: NDArray[np.bool_], options: Options
) -> dict[str, Ints]:
    known = Outcome._make(column[seen] for column in outcome)
    training = Training.of(features.rows(seen), known, strata[seen], options)
    unseen = training.standard(features.values[~seen])
    network = training.autoencoder(options.seed)
    encoders = {"autoencoder": network.encode, "pca": training.components}
    return {
        name: place(training.clusters(encode(training.span.samples), options.seed), encode(unseen))
        for name, encode in encoders.items()
    }
