"""Simulated patients with tied times and scores, and what R computed on them."""

import json
from pathlib import Path

import numpy as np
import polars as pl

_FOLDER = Path(__file__).parent / "oracle"
R = json.loads((_FOLDER / "survival.json").read_text())
PATIENTS = pl.read_csv(_FOLDER / "patients.csv")
HORIZONS = (360.0, 1095.75)

score, age, stage, setting = (PATIENTS[n].to_numpy() for n in ("score", "age", "stage", "setting"))
days = PATIENTS["days"].to_numpy().astype(float)
event, competing = (PATIENTS["status"].to_numpy() == code for code in (1, 2))
clinical = np.column_stack([age / 10, stage == "III", stage == "IV"])
combined = np.column_stack([clinical, score / score.std(ddof=1)])


def assert_equals_r(ours, theirs, tolerance=1e-6):
    """Relative tolerance. R's NA is NaN here."""
    np.testing.assert_allclose(ours, np.array(theirs, dtype=float), rtol=tolerance, atol=1e-9)
