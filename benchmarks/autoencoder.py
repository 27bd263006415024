"""The multi-omics autoencoder at the paper's size: time and peak memory, on simulated values."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import numpy as np
import polars as pl

from benchmarks.harness import Measurement
from vesica.cohort import Cohort
from vesica.layer import Layer
from vesica.matrix import Matrix
from vesica_plugins.analyses.multiomics_clusters import multiomics_clusters

FEATURES, PATIENTS, FACTORS = 350_000, 400, 10
MOST_GIGABYTES = 12
JOBS: dict[str, dict[str, Any]] = {
    "squared error, 10 epochs": {},
    "the printed loss at full width (350 million weights), 1 epoch": {
        "loss": "as-printed",
        "epochs": 1,
    },
}


def simulated_cohort() -> Cohort:
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((FACTORS, PATIENTS), dtype=np.float32)
    values = rng.standard_normal((FEATURES, FACTORS), dtype=np.float32) @ (factors / 3)
    values += rng.standard_normal(values.shape, dtype=np.float32)
    names = [f"P{number}" for number in range(PATIENTS)]
    matrix = Matrix([f"F{number}" for number in range(FEATURES)], names, values)
    outcome = {
        "days": rng.exponential(1000 * np.exp(-factors[0])),
        "event": True,
        "competing": False,
    }
    return Cohort(
        "simulated",
        pl.DataFrame({"patient": names, "sample": names}),
        survival=pl.DataFrame({"patient": names, "endpoint": "os", **outcome}),
        layers={"expression": Layer(matrix, "log2")},
    )


def measure(options: dict[str, Any]) -> tuple[float, float]:
    cohort = simulated_cohort()
    start = time.perf_counter()
    multiomics_clusters(cohort, folds=0, seeds=1, **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def run() -> Iterator[Measurement]:
    for job, options in JOBS.items():
        # A process of its own, so that the peak is this job's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            seconds, gigabytes = pool.submit(measure, options).result()
        yield Measurement(
            f"Autoencoder 500-100-500 on a simulated {FEATURES:,} × {PATIENTS}: {job}",
            f"{gigabytes:.1f} GB, {seconds:.0f} s",
            f"under {MOST_GIGABYTES} GB",
            gigabytes < MOST_GIGABYTES,
        )
