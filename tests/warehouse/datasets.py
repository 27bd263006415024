"""Small simulated cohorts, handed straight to the store."""

from dataclasses import replace

import numpy as np
import polars as pl

from vesica.dataset import Dataset, Measured
from vesica.matrix import Matrix
from vesica.store.cohorts import write_cohort
from vesica_etl.harmonize.derive import derive


def dataset(name="lab", n=12, genes=("KRT5", "KRT7", "TP53"), seed=0, values=None, **changes):
    random = np.random.default_rng(seed)
    patients, samples = [f"P{i:03}" for i in range(n)], [f"S{i:03}" for i in range(n)]
    values = random.normal(6, 1, (len(genes), n)) if values is None else values
    made = Dataset(
        name,
        "Simulated",
        pl.DataFrame({"patient": patients, "age": 50.0 + np.arange(n) % 40}),
        pl.DataFrame({"sample": samples, "patient": patients, "tissue": "primary"}),
        is_simulated=True,
        layers={"expression": Measured(Matrix(genes, samples, np.float32(values)), "log2")},
        endpoints=pl.DataFrame({"endpoint": ["os"]}),
        survival=pl.DataFrame(
            {
                "patient": patients,
                "endpoint": "os",
                "days": random.integers(1, 60, n).astype(float),
                "event": random.random(n) < 0.6,
            }
        ),
    )
    return replace(made, **changes)


def load(warehouse, made, replace=False):
    with warehouse.transaction() as db:
        return write_cohort(db, made, derive, replace)
