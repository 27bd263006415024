import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.layer import Layer
from vesica.matrix import Matrix


@pytest.fixture(scope="session")
def from_r():
    return json.loads((Path(__file__).parent / "oracle" / "expected.json").read_text())


@pytest.fixture(scope="session")
def make_cohort():
    """Simulated patients in three subtypes; each raises its own tenth of 120 genes."""

    def make(seed=0, size=90, unit="log2", name="simulated", signal=2.0, hazard=3.0):
        rng = np.random.default_rng(seed)
        subtype = np.arange(size) % 3
        values = np.random.default_rng(99).uniform(5, 9, (120, 1)) + rng.normal(size=(120, size))
        values[:36] += signal * (np.arange(36)[:, None] // 12 == subtype)
        if unit == "log-ratio":
            values -= values.mean(axis=1, keepdims=True)
        ids = [f"{name}-{number}" for number in range(size)]
        matrix = Matrix([f"G{row}" for row in range(120)], ids, values.astype(np.float32))
        days = rng.exponential(1000 / np.where(subtype == 2, hazard, 1))
        outcome = {"days": days, "event": rng.random(size) < 0.8, "competing": False}
        cohort = Cohort(
            name,
            pl.DataFrame({"patient": ids, "sample": ids}),
            survival=pl.DataFrame({"patient": ids, "endpoint": "os", **outcome}),
            layers={"expression": Layer(matrix, unit)},
        )
        return cohort.with_variable("groups", "truth", np.array(["a", "b", "c"])[subtype])

    return make
