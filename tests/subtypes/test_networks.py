import numpy as np
import pytest

from vesica_plugins.methods import networks
from vesica_plugins.methods.autoencoder import Span, fit_autoencoder

HIDDEN = [16, 4, 16]


@pytest.fixture(scope="module")
def wide():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2)) @ rng.normal(size=(2, 300)) + 0.5 * rng.normal(size=(40, 300))
    return ((x - x.mean(axis=0)) / x.std(axis=0)).astype(np.float32)


def trained(x, seed, **options):
    rng = np.random.default_rng(seed)
    return fit_autoencoder(Span.of(x), HIDDEN, epochs=200, batch_size=16, rng=rng, **options)


def test_training_in_the_span_is_a_full_width_network_with_the_same_loss(wide):
    model = trained(wide, 0)
    axes = wide.T @ model.span.mixing
    back = np.linalg.pinv(axes, rtol=1e-4)
    full = model.span.widen(model.layers)
    full[-1] = (full[-1][0] @ back, full[-1][1] @ back)
    assert [weights.shape for weights, _ in full] == [(300, 16), (16, 4), (4, 16), (16, 300)]
    error = np.square(networks.outputs(full, wide) - wide).mean()
    assert 1 - error == pytest.approx(model.explained, abs=1e-3)
    assert model.explained > 0.6
    new = np.random.default_rng(1).normal(size=(5, 300)).astype(np.float32)
    np.testing.assert_allclose(model.encode(new), networks.hidden_values(full[:2], new), atol=1e-4)


def test_a_seed_fixes_the_network(wide):
    first, other, again = (trained(wide, seed).encode(wide) for seed in (1, 2, 1))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_the_printed_loss_collapses_where_squared_error_learns(wide):
    assert trained(wide, 0, loss="as-printed").has_collapsed
    assert not trained(wide, 0).has_collapsed


def test_the_axes_of_many_samples_are_those_of_the_singular_value_decomposition():
    x = np.random.default_rng(0).normal(size=(1200, 20)) * np.arange(1, 21)
    x = (x - x.mean(axis=0)).astype(np.float32)
    left, lengths, _ = np.linalg.svd(x.astype(float), full_matrices=False)
    span = Span.of(x)
    expected = np.abs(left * lengths) * np.sqrt(span.own_coordinates.size / np.sum(lengths**2))
    np.testing.assert_allclose(np.abs(span.own_coordinates[:, :20]), expected, atol=1e-3)
    np.testing.assert_allclose(span.coordinates(x[:5]), span.own_coordinates[:5], atol=1e-3)
