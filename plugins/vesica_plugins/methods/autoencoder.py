"""Autoencoders for far more features than samples, and a classifier that starts from one.

n samples span at most n directions, however many features they have. A dense first layer sees
nothing else of them, and a linear last layer gains nothing by leaving that span. So under squared
error the network is trained on the samples' coordinates in it: the same functions and the same
loss as at full width, with no feature dropped, at a cost that does not grow with their number.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.networks import (
    Floats,
    Layers,
    Track,
    hidden_values,
    initial_layers,
    outputs,
    train,
    untracked,
)

# Widths are rounded up to this, so that the folds of one cohort share a compiled network.
WIDTH_STEP = 64
# Relative to the largest: smaller eigenvalues of a float32 matrix are rounding error.
LEAST_EIGENVALUE = 1e-6
# The axes cost the cube of the samples. Past this many, fewer features give them sooner.
MANY_SAMPLES = 1_000
# A network that gives back less than this share of its own training variance has collapsed.
LEAST_EXPLAINED = 0.01


@dataclass(frozen=True)
class Span:
    """The principal axes of centred samples, all of them, held as mixtures of those samples."""

    samples: Floats
    mixing: Floats
    own_coordinates: Floats

    @classmethod
    def of(cls, x: Floats) -> "Span":
        """Coordinates have a mean square of 1, and the leading axis comes first."""
        by_features = len(x) > max(x.shape[1], MANY_SAMPLES)
        products = x.T @ x if by_features else x @ x.T
        eigenvalues, vectors = np.linalg.eigh(products.astype(np.float64))
        kept = np.flatnonzero(eigenvalues > LEAST_EIGENVALUE * eigenvalues[-1])[::-1]
        lengths, vectors = np.sqrt(eigenvalues[kept]), vectors[:, kept]
        if by_features:
            vectors = x @ vectors / lengths
        # Each axis's sign is the solver's whim, and would otherwise change what a seed gives.
        vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(kept))])
        width = -(-len(kept) // WIDTH_STEP) * WIDTH_STEP
        vectors *= np.sqrt(len(x) * width / np.sum(lengths**2))
        padding = ((0, 0), (0, width - len(kept)))
        mixing, own = np.pad(vectors / lengths, padding), np.pad(vectors * lengths, padding)
        return cls(x, mixing.astype(np.float32), own.astype(np.float32))

    def coordinates(self, x: Floats) -> Floats:
        if x is self.samples:
            return self.own_coordinates
        return np.asarray((x @ self.samples.T) @ self.mixing, dtype=np.float32)

    def widen(self, layers: Layers) -> Layers:
        """The same network, taking features in place of coordinates."""
        weights, bias = layers[0]
        return [(self.samples.T @ (self.mixing @ weights), bias), *layers[1:]]


@dataclass(frozen=True)
class Autoencoder:
    layers: Layers
    losses: NDArray[np.float64]
    # None where the network takes the features themselves
    span: Span | None
    # The share of the training samples' variance that comes back out
    explained: float

    @property
    def has_collapsed(self) -> bool:
        return not self.explained >= LEAST_EXPLAINED

    def encode(self, x: Floats) -> Floats:
        """The bottleneck, which is the middle hidden layer."""
        inputs = self.span.coordinates(x) if self.span else x
        return hidden_values(self.layers[: len(self.layers) // 2], inputs)


def fit_autoencoder(
    span: Span,
    hidden: Sequence[int],
    *,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
    loss: Literal["squared", "as-printed"] = "squared",
    track: Track = untracked,
) -> Autoencoder:
    """`as-printed` is cross-entropy on tanh outputs with an L1 penalty, and runs at full width."""
    x = span.own_coordinates if loss == "squared" else span.samples
    start = initial_layers([x.shape[1], *hidden, x.shape[1]], rng)
    layers, losses = train(
        start, x, x, loss, epochs=epochs, batch_size=batch_size, rng=rng, track=track
    )
    error = outputs(layers, x) if loss == "squared" else hidden_values(layers, x)
    error -= x
    explained = 1 - float(np.einsum("ij,ij->i", error, error).sum() / np.square(x).sum())
    return Autoencoder(layers, losses, span if loss == "squared" else None, explained)


def fit_pretrained_classifier(
    x: Floats,
    labels: NDArray[np.intp],
    hidden: Sequence[int],
    *,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
    track: Track = untracked,
) -> tuple[Layers, dict[str, NDArray[np.float64]]]:
    """Train an autoencoder, swap its last layer for a softmax over the classes, and train again.

    `x` is centred. Returns a network that takes features, and the losses of both stages.
    """
    span = Span.of(x)
    pretrained = fit_autoencoder(
        span, hidden, epochs=epochs, batch_size=batch_size, rng=rng, track=track
    )
    classes = np.eye(labels.max() + 1, dtype=np.float32)[labels]
    start = pretrained.layers[:-1] + initial_layers([hidden[-1], classes.shape[1]], rng)
    layers, losses = train(
        start,
        span.own_coordinates,
        classes,
        "classes",
        epochs=epochs,
        batch_size=batch_size,
        rng=rng,
        track=track,
    )
    return span.widen(layers), {"autoencoder": pretrained.losses, "classifier": losses}
