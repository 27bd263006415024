import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.layer import Layer
from vesica.matrix import Matrix


@pytest.fixture(scope="session")
def simulate():
    """Simulated patients, whose hazard follows G0, G1, G2 and age with the given effects."""

    def make(seed=0, n=150, effect=0.8, age_effect=0.06, name="simulated", shift=0.0, pace=1.0):
        rng = np.random.default_rng(seed)
        values, age = rng.normal(6, 1, (30, n)), rng.normal(65, 10, n)
        risk = effect * (values[:3].T - 6) @ [1, -1, 1] + age_effect * (age - 65)
        days = np.ceil(rng.exponential(1000 * np.exp(-risk) / pace))
        values[10] += shift
        ids = [f"{name}-{number}" for number in range(n)]
        stage = [[None, "II", "III", "IV"][i] for i in rng.integers(4, size=n)]
        matrix = Matrix([f"G{row}" for row in range(30)], ids, values.astype(np.float32))
        outcome = {"days": days, "event": rng.random(n) < 0.7, "competing": False}
        return Cohort(
            name,
            pl.DataFrame({"patient": ids, "sample": ids, "age": age, "stage": stage}),
            survival=pl.DataFrame({"patient": ids, "endpoint": "os", **outcome}),
            layers={"expression": Layer(matrix, "log2")},
        )

    return make
