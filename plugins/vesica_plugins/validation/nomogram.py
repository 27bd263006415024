"""The scales of a nomogram: points for each variable, and survival for their sum."""

from collections.abc import Iterator

import numpy as np

from vesica_plugins.durations import horizon_label
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.methods.survival.cox import baseline_hazard

from .clinic import Adjusted, design
from .covariates import Covariate
from .findings import Findings
from .tables import NOMOGRAM_SCALES

_SURVIVAL_TICKS = np.array([0.99, 0.95, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05])
Axis = tuple[str, str, list[str], Floats]  # title, kind, labels, points


def nomogram(found: Findings, adjusted: Adjusted, horizons: list[float]) -> None:
    if adjusted.combined.infinite.any():
        found.notes.append("there is no nomogram, as a coefficient is infinite")
        return
    for position, (title, kind, labels, points) in enumerate(_axes(adjusted, horizons)):
        for label, place in zip(labels, points, strict=True):
            found.row(
                NOMOGRAM_SCALES, position=position, axis=title, kind=kind, label=label, points=place
            )


def _axes(adjusted: Adjusted, horizons: list[float]) -> Iterator[Axis]:
    variables, patients = adjusted.variables, adjusted.model.patients
    edges = np.cumsum([len(variable.terms) for variable in variables])[:-1]
    weights = np.split(adjusted.combined.weights, edges)
    ticks = [_ticks(variable, weight) for variable, weight in zip(variables, weights, strict=True)]
    widest = max(np.ptp(effects) for _, effects in ticks)
    if not widest:
        return
    scale, floor = 100 / widest, sum(effects.min() for _, effects in ticks)
    for variable, (labels, effects) in zip(variables, ticks, strict=True):
        yield variable.name, "variable", labels, (effects - effects.min()) * scale
    totals = _round_numbers(0, sum(np.ptp(effects) for _, effects in ticks) * scale)
    yield "Total points", "total", [f"{total:g}" for total in totals], totals
    predictor = adjusted.combined.predict(design(variables)) - floor
    for setting, rows in patients.by_setting():
        baseline = baseline_hazard(predictor[rows], patients.days[rows], patients.event[rows])
        for horizon in horizons:
            if horizon <= patients.days[rows].max() and (hazard := baseline.at(horizon)):
                points = np.log(-np.log(_SURVIVAL_TICKS) / hazard) * scale
                shown = (points >= 0) & (points <= totals[-1])
                title = (
                    f"Event-free at {horizon_label(horizon)}" + f", {setting}" * patients.is_mixed
                )
                yield title, "survival", [f"{s:g}" for s in _SURVIVAL_TICKS[shown]], points[shown]


def _ticks(variable: Covariate, weights: Floats) -> tuple[list[str], Floats]:
    """Labels, and what each adds to the linear predictor."""
    if variable.levels is None:
        values = _round_numbers(*np.quantile(variable.columns, [0, 1]) * variable.unit)
        return [f"{value:g}" for value in values], values / variable.unit * weights[0]
    if len(weights) == 1:
        return variable.levels, np.unique(variable.columns) * weights[0]
    return variable.levels, np.append(0.0, weights)


def _round_numbers(low: float, high: float) -> Floats:
    """At most about ten, covering the range."""
    rough = (high - low) / 9 or 1.0
    power = 10.0 ** np.floor(np.log10(rough))
    step = next(power * multiple for multiple in (1, 2, 5, 10) if power * multiple >= rough)
    return np.arange(np.floor(low / step), np.ceil(high / step) + 1) * step + 0.0
