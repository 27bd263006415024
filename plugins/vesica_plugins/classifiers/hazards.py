"""Hazard ratios between classes, as the subtype analyses report them."""

from typing import Any

import numpy as np

from vesica.tables import Column, integer, number, text
from vesica_plugins.methods.survival.arrays import Bools, Estimate, Floats, Labels
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.methods.survival.kaplan_meier import log_rank


def hazard_columns(compares: str) -> dict[str, Column]:
    return {
        "n": integer("Patients."),
        "events": integer("Patients with the event."),
        "hazard_ratio": number(compares),
        "ci_low": number("Lower 95% limit."),
        "ci_high": number("Upper 95% limit."),
        "p_value": number("The log-rank test."),
        "reason": text("Why there is no hazard ratio."),
    }


def ratio_row(value: float, interval: tuple[float, float]) -> dict[str, Any]:
    """From the log scale."""
    with np.errstate(over="ignore"):
        ratios = np.exp([value, *interval]).tolist()
    return dict(zip(("hazard_ratio", "ci_low", "ci_high"), ratios, strict=True))


def compare_two(
    is_exposed: Bools, days: Floats, event: Bools, strata: Labels, covariates: Floats | None = None
) -> tuple[dict[str, Any], Estimate]:
    """A row of `hazard_columns` for the exposed against the others, and the log hazard ratio."""
    row: dict[str, Any] = {"n": len(days), "events": int(event.sum())}
    if is_exposed.all() or not is_exposed.any() or not event.any():
        reason = "one side has no patient" if event.any() else "no patient has the event"
        return row | {"reason": reason}, Estimate(np.nan, np.nan)
    design = is_exposed if covariates is None else np.column_stack([is_exposed, covariates])
    fit = fit_cox(design, days, event, strata)
    row |= {"p_value": log_rank(is_exposed, days, event, strata).p_value, "reason": fit.why_not(0)}
    return row | ratio_row(fit.term(0).value, fit.term(0).interval), fit.term(0)
