import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.dataset import Resource
from vesica.layer import Layer
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.variables import VariableKey


@pytest.fixture(scope="session")
def r():
    """Inputs and R's results, from oracle/expected.R."""
    stored = json.loads((Path(__file__).parent / "oracle/expected.json").read_text())

    def arrays(value):
        if isinstance(value, dict):
            return {name: arrays(item) for name, item in value.items()}
        return np.array(value, dtype=float)

    as_written = {name: stored.pop(name) for name in ("versions", "sets", "batch")}
    return arrays(stored) | as_written


def simulate(name="sim", n=60, seed=0, unit="log2", shift=0.0):
    """G0–G19 are 2 higher in the high group and G20–G39 2 lower; G40–G59 follow age alone."""
    rng = np.random.default_rng(seed)
    genes, samples = [f"G{i}" for i in range(300)], [f"{name}-s{i}" for i in range(n)]
    patients = [f"p{i}" for i in range(n)]
    risk = rng.normal(size=n)
    is_high, age = risk > np.median(risk), rng.normal(65, 8, n).round()
    values = rng.normal(6 + shift, 0.7, (300, n + 6)) + np.sin(np.arange(300))[:, None]
    values[:20, :n] += 2 * is_high
    values[20:40, :n] -= 2 * is_high
    values[40:60, :n] += (age - 65) / 8
    values[60, n:] += 4
    normals = [f"{name}-normal{i}" for i in range(6)]
    beta = np.clip(
        rng.normal(0.4, 0.05, (30, n)) + 0.3 * np.outer(np.arange(30) < 3, is_high), 0, 1
    )
    beta[5, :4] = np.nan
    counts = rng.poisson(2 ** values[:120, :n] * rng.uniform(0.5, 2, n))
    clinical = {
        "age": age,
        "sex": rng.choice(["female", "male"], n),
        "stage": np.where(is_high, rng.choice(["III", "IV"], n), rng.choice(["II", "III"], n)),
        "response": np.where(risk + rng.normal(size=n) < 0, "CR", "PD"),
    }
    stored = {
        ("score", "risk"): risk,
        ("groups", "risk"): np.where(is_high, "high", "low"),
        ("groups", "cluster"): np.where(is_high, "C3", np.where(np.arange(n) % 2, "C1", "C2")),
        **{("score", f"cells:{k}"): k * risk + rng.normal(size=n) for k in range(3)},
    }
    return Cohort(
        name,
        pl.DataFrame({"patient": patients, "sample": samples, **clinical}),
        is_simulated=True,
        survival=pl.DataFrame(
            {
                "patient": patients,
                "endpoint": "os",
                "days": 9.0,
                "event": risk > 0,
                "competing": False,
            }
        ),
        layers={
            "expression": _layer(genes, samples + normals, values, unit),
            "counts": _layer(genes[:120], samples, counts, "counts"),
            "methylation": _layer([f"cg{i}" for i in range(30)], samples, beta, "beta"),
        },
        variables={
            VariableKey(*key): pl.DataFrame({"sample": samples, "value": column})
            for key, column in stored.items()
        },
        frames={
            "samples": pl.DataFrame(
                {
                    "sample": samples + normals,
                    "patient": patients + patients[:5] + patients[:1],
                    "tissue": ["primary"] * n + ["normal"] * 6,
                }
            )
        },
        library=Library(resources={"sets": _sets(), "signed": _sets(signed=True)}),
    )


def _layer(features, samples, values, unit):
    return Layer(Matrix(features, samples, values.astype(np.float32)), unit)


def _sets(signed=False):
    members = {"raised": range(20), "lowered": range(20, 40), "aging": range(40, 60)}
    members |= {f"noise{k}": range(60 + 20 * k, 80 + 20 * k) for k in range(10)}
    members["raised"] = [*members["raised"], 9999]
    rows = pl.DataFrame(
        [(name, f"G{i}") for name, numbers in members.items() for i in numbers],
        ["gene_set", "gene"],
        orient="row",
    )
    return Resource("sets", "", "", "", rows.with_columns(weight=1.0) if signed else rows, True)


@pytest.fixture(scope="session")
def make_cohort():
    return simulate


@pytest.fixture(scope="session")
def cohort():
    return simulate()
