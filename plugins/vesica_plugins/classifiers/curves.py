"""Kaplan–Meier plots side by side, from rows of patients."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.panels import grid_inches, grid_shape
from vesica_plugins.figures.survival import kaplan_meier as draw_curves
from vesica_plugins.figures.survival import p_label
from vesica_plugins.methods.survival.kaplan_meier import kaplan_meier

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_COLUMNS = 3


def survival_inches(panels: int) -> tuple[float, float]:
    return grid_inches(panels, MOST_COLUMNS, (3.6, 3.5))


def draw_survival_panels(figure: "Figure", patients: pl.DataFrame) -> None:
    """Columns: panel, p_value, endpoint, label, days, event."""
    panels = patients.partition_by("panel", maintain_order=True)
    parts = figure.subfigures(*grid_shape(len(panels), MOST_COLUMNS), squeeze=False).flat
    for part, rows in zip(parts, panels, strict=False):
        first = rows.row(0, named=True)
        curves = pl.concat(map(_steps, rows.sort("label").partition_by("label")))
        note = "" if first["p_value"] is None else f"log-rank {p_label(first['p_value'])}"
        draw_curves(part, curves, first["endpoint"].upper(), note, first["panel"])


def _steps(patients: pl.DataFrame) -> pl.DataFrame:
    curve = kaplan_meier(patients["days"].to_numpy(), patients["event"].to_numpy())
    return pl.DataFrame(
        {
            "label": patients["label"][0],
            "days": np.append(0.0, curve.time),
            "survival": np.append(1.0, curve.survival),
            "ci_low": np.append(1.0, curve.band[0]),
            "ci_high": np.append(1.0, curve.band[1]),
            "at_risk": np.append(curve.at_risk[0], curve.at_risk),
            "censored": np.append(0, curve.censored),
        }
    )
