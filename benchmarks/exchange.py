"""Hands arrays, tables and lists to an R script, which finds them by name: see exchange.R."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.harness import run_r, scratch
from vesica.matrix import Matrix


def ask_r(script: str, *arguments: object, **inputs: object) -> Any:
    with scratch() as folder:
        described = {name: _written(value, folder / name) for name, value in inputs.items()}
        (folder / "inputs.json").write_text(json.dumps(described, default=np.ndarray.tolist))
        return run_r(script, Path(__file__).parent, folder, *arguments)


def _written(value: object, path: Path) -> dict[str, object]:
    if isinstance(value, Matrix):
        return _written(value.values, path) | {"rows": value.features, "columns": value.samples}
    if isinstance(value, np.ndarray) and value.ndim == 2:
        value.T.astype(np.float64).tofile(path)
        return {"kind": "matrix", "shape": value.shape}
    if isinstance(value, pl.DataFrame):
        value.write_csv(path)
        return {"kind": "table"}
    return {"kind": "value", "value": value}
