"""Simulated miRNA and methylation. The first features of each tell the two subtypes apart."""

import numpy as np
import polars as pl

from vesica_etl.simulate.biology import Floats


def mirna_counts(samples: pl.DataFrame, rng: np.random.Generator) -> tuple[list[str], np.ndarray]:
    log2 = rng.uniform(6, 12, (120, 1)) + _signal(samples, rng, features=120, planted=30)
    return [f"sim-mir-{n}" for n in range(1, len(log2) + 1)], rng.poisson(np.exp2(log2))


def methylation(samples: pl.DataFrame, rng: np.random.Generator) -> tuple[list[str], Floats]:
    logit = rng.normal(0, 1.3, (400, 1)) + _signal(samples, rng, features=400, planted=80)
    beta = 1 / (1 + np.exp(-logit))
    beta[-40:][rng.random((40, samples.height)) < 0.05] = np.nan  # probes that sometimes fail
    return [f"sim-cg{n:05}" for n in range(1, len(beta) + 1)], beta


def _signal(samples: pl.DataFrame, rng: np.random.Generator, features: int, planted: int) -> Floats:
    effect = np.zeros(features)
    effect[:planted] = rng.uniform(0.5, 0.9, planted) * np.resize([1, -1], planted)
    noise = rng.normal(0, 0.6, (features, samples.height))
    return np.outer(effect, samples["basal"].to_numpy()) + noise
