"""The figures of one validation: the rows behind each, and its caption."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from vesica.blocks import Chart, Run
from vesica_plugins.figures import survival
from vesica_plugins.figures.forest import forest, forest_inches
from vesica_plugins.validation import tables as t
from vesica_plugins.validation_report import drawings
from vesica_plugins.validation_report.risk_plot import draw_risk_plot, risk_plot_inches
from vesica_plugins.validation_report.words import ENDPOINT_NAMES

# The validation's row of `validation_cohorts`.
Head = dict[str, Any]

_SUBGROUPS = """select variable || ' ' || level as label, hazard_ratio, ci_low, ci_high,
    concat(events, '/', n, ', interaction p ' || case when interaction_p < 0.001 then '< 0.001'
        else to_char(interaction_p, 'FM0.000') end) as note
from subgroups
where run_id = {run}
order by position"""


def kaplan_meier(run: Run, head: Head) -> Chart:
    tested = "metric like 'log_rank%' and p_value is not null"
    tests = dict(run.query(run.select(t.VALIDATION, "metric, p_value", where=tested)).rows())
    p_value = tests.get("log_rank_corrected", tests.get("log_rank"))
    kinds = ["corrected" * ("log_rank_corrected" in tests), "stratified" * head["is_stratified"]]
    test = " ".join([*filter(None, kinds), "log-rank"]).capitalize()
    caption = "With 95% bands; ticks are censored patients."
    if head["cutoff"] is not None:
        caption += f" Split at {head['cutoff']:.4g} ({head['cutoff_source']})."
    if head["is_stratified"]:
        caption += " The test compares patients within a setting; the curves mix settings."
    columns = "label, days, survival, ci_low, ci_high, at_risk, censored"
    draw = partial(
        survival.kaplan_meier,
        y_label=ENDPOINT_NAMES[head["endpoint"]].capitalize(),
        note="" if p_value is None else f"{test} {survival.p_label(p_value)}",
    )
    curves = run.select(t.KM_CURVES, columns, order_by="position, days")
    height = 3.8 + 0.2 * run.query(curves)["label"].n_unique()
    return Chart("Kaplan–Meier curves", curves, draw, caption, (5.0, height))


def roc(run: Run, head: Head) -> Chart:
    each = "estimator, horizon_days, setting"
    curves = run.select(
        t.ROC_CURVES, f"{each}, sensitivity, specificity", order_by=f"{each}, position"
    )
    columns = "metric, horizon_days, estimate, ci_low, ci_high"
    areas = run.select(t.VALIDATION, columns, where="metric in ('auc', 'auc_km')")
    caption = "Events by the horizon against patients who outlive it."
    if head["is_stratified"]:
        caption += " The AUC in Estimates is the mean over settings, weighted by their events."
    return Chart(
        "Time-dependent ROC curves", [curves, areas], drawings.roc_by_horizon, caption, (5.0, 4.2)
    )


def incidence(run: Run) -> Chart:
    columns = "label, cause, days, incidence, ci_low, ci_high"
    return Chart(
        "Cumulative incidence",
        run.select(t.INCIDENCE_CURVES, columns, order_by="position, cause desc, days"),
        survival.incidence,
        "Aalen–Johansen estimates, since another event competes; with 95% bands for the event.",
    )


def absolute_risks(run: Run, head: Head) -> Iterator[Chart]:
    source = f" The signature's baseline hazard: {head['risk_source']}."
    if not head["risk_source"]:
        source = " The signature's own risks are not shown: no frozen baseline hazard applies."
    apparent = (
        f"The clinical model and the nomogram are fitted in the {head['n_adjusted']} patients with"
        " every covariate, and tested in the same, which flatters them."
    ) * bool(head["n_adjusted"])
    order = "horizon_days, model desc"
    columns = "model, horizon_days, predicted, observed, ci_low, ci_high"
    points = run.select(t.CALIBRATION_CURVES, columns, order_by=f"{order}, predicted")
    yield Chart(
        "Calibration",
        points,
        drawings.calibration,
        f"Observed risk, with 95% intervals, by quantile of predicted risk.{source} {apparent}",
        drawings.horizons_inches(run.query(points)),
    )
    columns = "model, horizon_days, threshold, net_benefit"
    benefits = run.select(t.DECISION_CURVES, columns, order_by=f"{order}, threshold")
    yield Chart(
        "Decision curves",
        benefits,
        drawings.decision_curves,
        f"A model helps where it lies above treating all, and above treating none (0). {apparent}",
        drawings.horizons_inches(run.query(benefits)),
    )


def risk_plot(run: Run, head: Head) -> Chart:
    patients = run.select(t.VALIDATION_PATIENTS, "score, label, days, event", order_by="position")
    genes = run.select(t.VALIDATION_GENES, "gene, array_agg(z_score order by position) as z_scores")
    genes += "\ngroup by gene\norder by gene"
    caption = "Patients in the order of their scores; the dashed line is the cut-off."
    if head["kind"] == "pairs":
        caption += (
            " The heat map shows the pairs' genes; the score counts only which of two is higher."
        )
    draw = partial(draw_risk_plot, cutoff=head["cutoff"])
    return Chart(
        "Risk plot", [patients, genes], draw, caption, risk_plot_inches(run.query(genes).height)
    )


def chance(run: Run, head: Head) -> Chart:
    random = run.select(t.NULL_DISTRIBUTION, "c_index", order_by="draw")
    own = run.select(
        t.VALIDATION, "metric, estimate", where="metric in ('c_index', 'null_percentile')"
    )
    return Chart(
        "Against random signatures",
        [random, own],
        drawings.chance,
        f"{head['null_method']}.",
        (5.0, 2.8),
    )


def nomogram(run: Run) -> Chart:
    columns = "position, axis, kind, label, points"
    scales = run.select(t.NOMOGRAM_SCALES, columns, order_by="position, points")
    return Chart(
        "Nomogram",
        scales,
        drawings.nomogram,
        "Add each variable's points, then read down from the total. It is fitted in this cohort,"
        " and has not been validated.",
        (7.2, 0.65 + 0.48 * run.query(scales)["position"].n_unique()),
    )


def subgroups(run: Run) -> Chart:
    effect = run.query(run.select(t.VALIDATION_EVIDENCE, "max(effect)")).item()
    rows = _SUBGROUPS.format(run=run.run_id)
    return Chart(
        "Subgroups",
        rows,
        partial(forest, x_label=f"Hazard ratio {effect or ''}".strip()),
        "With 95% intervals, and events/patients. Only the interaction test shows a difference.",
        forest_inches(run.query(rows).height),
    )
