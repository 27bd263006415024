"""Survival by group: curves, medians, restricted means, the log-rank test and incidence."""

import numpy as np

from vesica_plugins.methods.survival.arrays import Estimate
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.methods.survival.cutoffs import corrected_p
from vesica_plugins.methods.survival.incidence import cumulative_incidence
from vesica_plugins.methods.survival.kaplan_meier import Curve, kaplan_meier, log_rank

from .findings import Findings, Row, plain, ratio, ratio_metric
from .split import SMALLEST_SHARE, Split
from .subject import Analysed
from .tables import INCIDENCE_CURVES, KM_CURVES, KM_GROUPS

_OVERSTATED = "overstated, and without a p-value: the cut-off was chosen on these outcomes"


def compare_groups(
    found: Findings, patients: Analysed, split: Split, horizons: list[float]
) -> None:
    curves = {
        int(code): kaplan_meier(
            patients.days[split.codes == code], patients.event[split.codes == code]
        )
        for code in np.unique(split.codes)
    }
    alone = (
        f"all patients are in the group {split.levels[min(curves)]}" if len(curves) < 2 else None
    )
    _log_rank(found, patients, split, alone)
    followed = min(c.time[-1] if c.survival[-1] else np.inf for c in curves.values())
    reached = [days for days in horizons if days <= min(followed, patients.days.max())]
    fit = fit_cox(split.codes[:, None] == np.array(list(curves)[1:]), *patients.outcome)
    withheld = {"p_value": None} if split.is_chosen_here else {}
    for term, (code, curve) in enumerate(curves.items(), start=-1):
        group = {"label": split.levels[code], "position": code}
        contrast = {"reason": alone or "the reference group"}
        if term >= 0:
            contrast = ratio(fit.term(term)) | withheld | {"reason": fit.why_not(term)}
        found.row(KM_GROUPS, group | _summary(curve, reached) | contrast)
        _steps(found, group, curve)
        if patients.competing.any():
            _incidence(found, group, patients.take(split.codes == code))
    if len(split.levels) > 2:
        return
    note = " against ".join(split.levels[::-1]) + f"; {_OVERSTATED}" * split.is_chosen_here
    estimate = {} if alone else ratio_metric(fit.term(0)) | withheld
    found.metric("hr_group", estimate, reason=alone or fit.why_not(0), note=note)
    for horizon in horizons:
        reason = alone or _why_no_mean(patients, horizon in reached)
        estimate = {} if reason else _mean_difference(*curves.values(), horizon=horizon) | withheld
        found.metric(
            "rmst_difference", estimate, horizon_days=horizon, reason=reason, note=f"days, {note}"
        )


def _log_rank(found: Findings, patients: Analysed, split: Split, alone: str | None) -> None:
    test = log_rank(split.codes, *patients.outcome)
    row: Row = {"estimate": test.statistic, "p_value": test.p_value, "note": split.source}
    row["reason"] = alone or "no event occurs while two groups are at risk"
    corrected = row | {
        "p_value": corrected_p(test.statistic, SMALLEST_SHARE),
        "note": f"{split.source}; p is corrected for that choice, from {test.p_value:.2g}",
    }
    found.metric("log_rank", corrected if split.is_chosen_here else row)
    if split.is_chosen_here or split.was_chosen_here:
        found.metric("log_rank_corrected", corrected)


def _why_no_mean(patients: Analysed, is_reached: bool) -> str | None:
    if patients.is_mixed:
        return "the groups may differ in setting: choose one with --where"
    return None if is_reached else "a group's follow-up ends before this horizon"


def _mean_difference(*curves: Curve, horizon: float) -> Row:
    reference, other = (curve.restricted_mean(horizon) for curve in curves)
    return plain(Estimate(other.value - reference.value, float(np.hypot(other.se, reference.se))))


def _summary(curve: Curve, reached: list[float]) -> Row:
    row: Row = {"n": curve.at_risk[0], "events": curve.events.sum()}
    row["median_days"], row["median_low"], row["median_high"] = curve.median()
    if reached:
        mean = curve.restricted_mean(reached[-1])
        row["rmst_horizon_days"], row["rmst_days"] = reached[-1], mean.value
        row["rmst_low"], row["rmst_high"] = np.clip(mean.interval, 0, reached[-1])
    return row


def _steps(found: Findings, group: Row, curve: Curve) -> None:
    low, high = curve.band
    found.columns(
        KM_CURVES,
        **group,
        days=np.append(0.0, curve.time),
        survival=np.append(1.0, curve.survival),
        ci_low=np.append(1.0, low),
        ci_high=np.append(1.0, high),
        at_risk=np.append(curve.at_risk[0], curve.at_risk),
        events=np.append(0, curve.events),
        censored=np.append(0, curve.censored),
    )


def _incidence(found: Findings, group: Row, patients: Analysed) -> None:
    event, competing = patients.event, patients.competing & ~patients.event
    for cause, causes in {"event": (event, competing), "competing": (competing, event)}.items():
        curve = cumulative_incidence(patients.days, *causes)
        days, value, low, high = (np.append(0.0, x) for x in (curve.time, curve.value, *curve.band))
        found.columns(
            INCIDENCE_CURVES,
            **group,
            cause=cause,
            days=days,
            incidence=value,
            ci_low=low,
            ci_high=high,
        )
