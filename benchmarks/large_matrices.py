"""The two largest kinds of matrix: the memory of a load, its time against size, and one query.

The values are simulated, and go into a warehouse of their own.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import vesica
from benchmarks.harness import VESICA, Measurement, measured, scratch, timed
from benchmarks.sweep.sizes import embedded_at

# layer, its scale, features, samples
MATRICES = (("methylation", "beta", 485_000, 440), ("expression", "log2", 20_000, 5_000))
GIGABYTES = 4
SMALLER = 4
BLOCK_VALUES = 5_000_000


def _write(folder: Path, layer: str, scale: str, features: int, samples: int) -> Path:
    rng = np.random.default_rng(features + samples)
    names = [f"S{n}" for n in range(samples)]
    step, highest = BLOCK_VALUES // samples, 1 if scale == "beta" else 14
    with (folder / "matrix.tsv").open("wb") as file:
        for start in range(0, features, step):
            ids = [f"F{n}" for n in range(start, min(start + step, features))]
            values = highest * rng.random((len(ids), samples), dtype=np.float32)
            block = pl.DataFrame({"id": ids}).hstack(pl.DataFrame(values, names, orient="row"))
            block.write_csv(file, separator="\t", float_precision=4, include_header=not start)
    descriptor = folder / f"{layer}-{features}.toml"
    entry = f'{layer} = {{ file = "matrix.tsv", scale = "{scale}" }}'
    descriptor.write_text(f'title = "Simulated"\nsimulated = true\n{entry}\n')
    return descriptor


def _measure(folder: Path) -> Iterator[Measurement]:
    for layer, scale, features, samples in MATRICES:
        quarter, whole = (
            measured(VESICA, "load", _write(folder, layer, scale, rows, samples))
            for rows in (features // SMALLER, features)
        )
        small, seconds, memory = quarter.seconds, whole.seconds, whole.gigabytes
        job = f"load {layer}, {features:,} × {samples:,}"
        yield Measurement(
            f"{job}: peak memory", f"{memory:.2f} GB", f"under {GIGABYTES} GB", memory < GIGABYTES
        )
        value = f"{seconds:.1f} s, {seconds / small:.1f} times that of a quarter of the rows"
        yield Measurement(f"{job}: time", value, "linear", seconds / small < 1.25 * SMALLER)


def run() -> Iterator[Measurement]:
    with scratch() as folder, embedded_at(folder), vesica.connect() as warehouse:
        yield from _measure(folder)
        query = "select cohort, sample, value from expression where symbol = 'F77'"
        seconds, rows = timed(lambda: warehouse.query(query))
    job = f"one gene across all cohorts, {rows.height:,} values"
    yield Measurement(job, f"{seconds * 1000:.0f} ms", "milliseconds", seconds < 0.1)
