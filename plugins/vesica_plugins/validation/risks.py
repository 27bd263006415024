"""Absolute risks: their calibration, their Brier score and their worth for a decision."""

import numpy as np

from vesica_plugins.methods.survival.arrays import Z95, Estimate, Floats
from vesica_plugins.methods.survival.calibration import (
    brier_score,
    calibration_curve,
    net_benefit,
    observed_risk,
)
from vesica_plugins.methods.survival.censoring import AtHorizon
from vesica_plugins.methods.survival.cox import Baseline, fit_cox
from vesica_plugins.signatures.signature import RiskModel

from .findings import Findings, plain, ratio_metric
from .options import Options
from .subject import Analysed, Subject
from .tables import CALIBRATION_CURVES, DECISION_CURVES

_THRESHOLDS = np.arange(1, 96) / 100
_PATIENTS_PER_GROUP, _MOST_GROUPS = 50, 10
_AT_A_HORIZON = ("observed_expected", "brier", "brier_null")


def frozen_risks(
    found: Findings, subject: Subject, patients: Analysed, options: Options
) -> str | None:
    """Returns where the baseline hazard comes from. Nothing is recalibrated."""
    model = _risk_model(subject, options.endpoint)
    if isinstance(model, str):
        found.metric("calibration_slope", reason=model)
        for horizon in options.horizons:
            for metric in _AT_A_HORIZON:
                found.metric(metric, horizon_days=horizon, reason=model)
        return None
    predictor = model.slope * (patients.score - model.centre)
    fit = fit_cox(predictor, *patients.outcome)
    note = "1 is ideal, and p tests against it"
    found.metric("calibration_slope", plain(fit.term(0), 1.0), reason=fit.why_not(0), note=note)
    baseline = Baseline(np.array(model.days), np.array(model.hazard))
    for horizon in options.horizons:
        state = AtHorizon(patients.days, patients.event, horizon)
        beyond = (
            "the frozen baseline ends before this horizon" if horizon > model.last_day else None
        )
        if reason := beyond or state.why_not():
            for metric in _AT_A_HORIZON:
                found.metric(metric, horizon_days=horizon, reason=reason)
            continue
        risk = 1 - baseline.survival(predictor, horizon)
        _accuracy(found, risk, state)
        risk_curves(found, "signature", risk, patients, horizon)
    return model.source


def _risk_model(subject: Subject, endpoint: str) -> RiskModel | str:
    signature = subject.signature
    if signature is None:
        return "only a signature has a baseline hazard"
    if subject.is_partial:
        return "the baseline hazard does not fit a partial score"
    if signature.risk is None:
        return "it has no baseline hazard, and none can be had from a loaded training cohort"
    if signature.endpoint != endpoint:
        return f"its baseline hazard is for {signature.endpoint}"
    return signature.risk


def _accuracy(found: Findings, risk: Floats, state: AtHorizon) -> None:
    overall = observed_risk(risk, state.time, state.event, state.horizon)
    with np.errstate(divide="ignore"):
        log_ratio = np.log(overall.observed) - np.log(overall.predicted)
    # The lower limit of survival is never clipped, so it gives back Greenwood's standard error.
    survival = 1 - overall.observed
    se = survival * np.log(survival / (1 - overall.high)) / Z95 / overall.observed
    note = f"{overall.observed:.0%} observed, {overall.predicted:.0%} predicted"
    at = {"horizon_days": state.horizon}
    found.metric("observed_expected", ratio_metric(Estimate(log_ratio, se)) | at, note=note)
    found.metric("brier", plain(brier_score(risk, state), None, is_share=True) | at)
    uninformed = plain(
        brier_score(np.full(len(risk), overall.observed), state), None, is_share=True
    )
    found.metric("brier_null", uninformed | at, note="giving everyone this cohort's own risk")


def risk_curves(
    found: Findings, model: str, risk: Floats, patients: Analysed, horizon: float
) -> None:
    outcome = patients.days, patients.event, horizon
    groups = int(np.clip(len(risk) // _PATIENTS_PER_GROUP, 2, _MOST_GROUPS))
    for group in calibration_curve(risk, *outcome, groups):
        row = dict(zip(("n", "predicted", "observed", "ci_low", "ci_high"), group, strict=True))
        found.row(CALIBRATION_CURVES, row, model=model, horizon_days=horizon)
    _decision_curve(found, model, risk, patients, horizon)


def treat_all(found: Findings, patients: Analysed, horizons: list[float]) -> None:
    for horizon in horizons:
        if not AtHorizon(patients.days, patients.event, horizon).why_not():
            _decision_curve(found, "all", np.ones(len(patients.days)), patients, horizon)


def _decision_curve(
    found: Findings, model: str, risk: Floats, patients: Analysed, horizon: float
) -> None:
    benefit = net_benefit(risk, patients.days, patients.event, horizon, _THRESHOLDS)
    found.columns(
        DECISION_CURVES,
        model=model,
        horizon_days=horizon,
        threshold=_THRESHOLDS,
        net_benefit=benefit,
    )
