"""Whether higher scores have their events sooner: C, AUC and hazard ratios."""

import numpy as np

from vesica_plugins.methods.survival.arrays import Estimate
from vesica_plugins.methods.survival.censoring import AtHorizon
from vesica_plugins.methods.survival.concordance import harrell_c, uno_c
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.methods.survival.diagnostics import proportional_hazards
from vesica_plugins.methods.survival.roc import ipcw_roc, km_roc

from .findings import Findings, Row, plain, ratio_metric
from .options import Options
from .subject import Analysed
from .tables import ROC_CURVES

NO_PAIRS = "no patient with the event is outlived by another"
NO_EVENTS = "no patient has the event"
_RESAMPLES = 200
# With fewer cases or controls, the standard error of an AUC or a C is far too small.
_FEWEST_FOR_INTERVAL = 5


def hazard_ratio(patients: Analysed) -> tuple[Estimate, str | None]:
    """The log hazard ratio that is pooled, or why there is none."""
    fit = fit_cox(patients.effect_score, *patients.outcome)
    return fit.term(0), fit.why_not(0) if patients.event.any() else NO_EVENTS


def discrimination(found: Findings, patients: Analysed, options: Options) -> None:
    score, outcome = patients.score, patients.outcome
    c_index = harrell_c(score, *outcome).estimate
    found.metric("c_index", _concordance(c_index, patients.event.sum()), reason=NO_PAIRS)
    reached = [days for days in options.horizons if days < patients.days.max()]
    last = max(reached or options.horizons[:1])
    events = patients.event[patients.days <= last].sum()
    uno = _concordance(uno_c(score, *outcome, horizon=last).estimate, events)
    found.metric("c_uno", uno, horizon_days=last, reason=f"{NO_PAIRS} by this horizon")
    for horizon in options.horizons:
        for estimator in dict.fromkeys(["ipcw", options.roc]):
            _auc(found, patients, horizon, estimator, options.seed)
    fit = fit_cox(score, *outcome)
    (log_hr, se), reason = fit.term(0), fit.why_not(0) if patients.event.any() else NO_EVENTS
    per_sd = Estimate(log_hr * patients.sd, se * patients.sd)
    found.metric("hr_per_sd", ratio_metric(per_sd), reason=reason)
    found.metric("hr_per_unit", ratio_metric(fit.term(0)), reason=reason or "it is out of range")
    chi_square, p = (np.nan, np.nan) if reason else proportional_hazards(score, log_hr, *outcome)
    note = "the hazard ratio changes over time, so it is an average" if p < 0.05 else None
    found.metric("proportional_hazards", estimate=chi_square, p_value=p, reason=reason, note=note)


def _concordance(c: Estimate, events: int) -> Row:
    if events < _FEWEST_FOR_INTERVAL:
        return {"estimate": c.value, "note": "too few events for an interval"}
    return plain(c, 0.5, is_share=True)


def _auc(found: Findings, patients: Analysed, horizon: float, estimator: str, seed: int) -> None:
    """In a mixed cohort, the mean over its settings, weighted by their events by the horizon."""
    areas, cases, controls = [], [], []
    for setting, rows in patients.by_setting():
        data = patients.score[rows], patients.days[rows], patients.event[rows], horizon
        state = AtHorizon(*data[1:])
        if state.why_not():
            continue
        roc = (
            ipcw_roc(*data)
            if estimator == "ipcw"
            else km_roc(*data, resamples=_RESAMPLES, seed=seed)
        )
        found.columns(
            ROC_CURVES,
            estimator=estimator,
            horizon_days=horizon,
            setting=setting,
            position=np.arange(len(roc.thresholds)),
            threshold=roc.thresholds,
            sensitivity=roc.sensitivity,
            specificity=roc.specificity,
        )
        areas.append(roc.auc)
        cases.append(state.cases.sum())
        controls.append(state.controls.sum())
    metric = "auc" if estimator == "ipcw" else "auc_km"
    if not areas:
        reason = AtHorizon(patients.days, patients.event, horizon).why_not()
        found.metric(metric, horizon_days=horizon, reason=reason or "no setting has both outcomes")
        return
    (values, errors), weights = np.transpose(areas), np.divide(cases, sum(cases))
    is_thin = min(sum(cases), np.average(controls, weights=weights)) < _FEWEST_FOR_INTERVAL
    auc = Estimate(weights @ values, np.nan if is_thin else float(np.linalg.norm(weights * errors)))
    note = f"{sum(cases)} events by the horizon, {sum(controls)} patients followed beyond it"
    note += ": too few for an interval" * int(is_thin)
    found.metric(
        metric, plain(auc, 0.5, is_share=estimator == "ipcw"), horizon_days=horizon, note=note
    )
