import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.layer import Layer
from vesica.matrix import Matrix


@pytest.fixture(scope="session")
def r_values():
    return json.loads((Path(__file__).parent / "oracle" / "expected.json").read_text())


@pytest.fixture(scope="session")
def make_cohort():
    """Simulated patients, whose hazard follows G0, G1 and G2 with the given effect."""

    def make(seed=0, patients=120, genes=20, effect=0.0, unit="log2", change=None):
        rng = np.random.default_rng(seed)
        values = rng.normal(6, 1, (genes, patients))
        days = rng.exponential(1000 * np.exp(-effect * (values[:3].T - 6) @ [1, -1, 1]))
        if change:
            change(values)
        ids = [f"P{number}" for number in range(patients)]
        matrix = Matrix([f"G{row}" for row in range(genes)], ids, values.astype(np.float32))
        outcome = {"days": days, "event": rng.random(patients) < 0.7, "competing": False}
        return Cohort(
            "simulated",
            pl.DataFrame({"patient": ids, "sample": ids}),
            survival=pl.DataFrame({"patient": ids, "endpoint": "os", **outcome}),
            layers={"expression": Layer(matrix, unit)},
        )

    return make
