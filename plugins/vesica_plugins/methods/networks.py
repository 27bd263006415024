"""Fully connected tanh networks: trained in JAX with optax, applied with NumPy alone.

Samples are rows. A network is a list of (weights, bias), and its last layer is linear.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Layers = list[tuple[Floats, Floats]]
Loss = Literal["squared", "classes", "as-printed"]
# Wraps the epochs, to show progress.
Track = Callable[[range, str], Iterable[int]]

ADAM_RATE = 1e-3
# The multi-omics paper's penalties, and the defaults of the Keras that it trained with.
PRINTED_L1, PRINTED_ACTIVITY, PRINTED_RATE, PRINTED_CLIP = 0.1, 1e-7, 0.01, 1e-7


def untracked(epochs: range, _description: str) -> range:
    return epochs


def initial_layers(sizes: Sequence[int], rng: np.random.Generator) -> Layers:
    """Glorot's uniform weights, drawn by NumPy so that a seed starts alike on any device."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        weights = rng.random((inputs, outputs), dtype=np.float32)
        weights -= 0.5
        weights *= 2 * (6 / (inputs + outputs)) ** 0.5
        layers.append((weights, np.zeros(outputs, dtype=np.float32)))
    return layers


def hidden_values(layers: Layers, x: Floats) -> Floats:
    """What leaves the last of these layers, when all of them are hidden."""
    for weights, bias in layers:
        x = np.tanh(x @ weights + bias)
    return x


def outputs(layers: Layers, x: Floats) -> Floats:
    weights, bias = layers[-1]
    return hidden_values(layers[:-1], x) @ weights + bias


def train(
    layers: Layers,
    x: Floats,
    target: Floats,
    loss: Loss,
    *,
    epochs: int,
    batch_size: int,
    rng: np.random.Generator,
    track: Track = untracked,
) -> tuple[Layers, NDArray[np.float64]]:
    """The trained network, and the mean loss of each epoch. `layers` is emptied, to free it."""
    import jax.numpy as jnp

    optimizer, step = _training_step(loss)
    network = [tuple(map(jnp.array, layers.pop(0))) for _ in range(len(layers))]
    state = optimizer.init(network)
    batches = -(-len(x) // batch_size)
    losses = np.zeros(epochs)
    for epoch in track(range(epochs), "Training" if loss == "classes" else "Autoencoding"):
        for rows in np.array_split(rng.permutation(len(x)), batches):
            # Padded with weightless rows, every batch has one shape and is compiled once.
            padded = np.resize(rows, batch_size)
            weight = (np.arange(batch_size) < len(rows)).astype(np.float32) / len(rows)
            network, state, value = step(network, state, x[padded], target[padded], weight)
            losses[epoch] += float(value) * len(rows) / len(x)
    return [(np.asarray(weights), np.asarray(bias)) for weights, bias in network], losses


@cache
def _training_step(loss: Loss) -> tuple[Any, Callable[..., Any]]:
    import jax
    import optax

    optimizer = optax.sgd(PRINTED_RATE) if loss == "as-printed" else optax.adam(ADAM_RATE)

    def step(network: Any, state: Any, x: Any, target: Any, weight: Any) -> Any:
        value, gradient = jax.value_and_grad(_batch_loss)(network, x, target, weight, loss)
        updates, state = optimizer.update(gradient, state)
        return optax.apply_updates(network, updates), state, value

    return optimizer, jax.jit(step, donate_argnums=(0, 1))


def _batch_loss(network: Any, x: Any, target: Any, weight: Any, loss: Loss) -> Any:
    import jax.numpy as jnp
    import optax

    activities = []
    for weights, bias in network:
        linear = x @ weights + bias
        x = jnp.tanh(linear)
        activities.append(x)
    if loss == "squared":
        return weight @ jnp.square(linear - target).mean(axis=1)
    if loss == "classes":
        return weight @ optax.softmax_cross_entropy(linear, target)
    x = jnp.clip(x, PRINTED_CLIP, 1 - PRINTED_CLIP)
    entropy = -(target * jnp.log(x) + (1 - target) * jnp.log1p(-x)).mean(axis=1)
    activity = sum(jnp.square(values).sum(axis=1) for values in activities)
    size = sum(jnp.abs(weights).sum() for weights, _ in network)
    return weight @ (entropy + PRINTED_ACTIVITY * activity) + PRINTED_L1 * size
