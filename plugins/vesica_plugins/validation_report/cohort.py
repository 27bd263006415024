"""One validation: a signature in one cohort, for one endpoint."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from vesica.blocks import Block, Chart, Listing, Query, Section, Text
from vesica_plugins.figures import survival
from vesica_plugins.figures.forest import forest, forest_inches
from vesica_plugins.signatures.scoring import first_few
from vesica_plugins.validation_report import drawings
from vesica_plugins.validation_report.verdicts import ENDPOINT_NAMES

Head = dict[str, Any]

_METRIC_NAMES = {
    "c_index": "Harrell's C",
    "c_uno": "Uno's C",
    "auc": "AUC",
    "auc_km": "AUC, as survivalROC",
    "hr_per_sd": "Hazard ratio per SD",
    "hr_per_unit": "Hazard ratio per unit",
    "proportional_hazards": "Proportional hazards, χ²",
    "log_rank": "Log-rank, χ²",
    "log_rank_corrected": "Log-rank, corrected for the search",
    "hr_group": "Hazard ratio between groups",
    "rmst_difference": "Restricted mean difference, days",
    "calibration_slope": "Calibration slope",
    "observed_expected": "Observed / expected events",
    "brier": "Brier score",
    "brier_null": "Brier score with no model",
    "hr_adjusted": "Hazard ratio, adjusted",
    "likelihood_ratio": "Likelihood ratio over the clinic, χ²",
    "c_clinical": "C of the clinical model",
    "c_combined": "C of the clinic with the score",
    "c_gain": "Cross-validated gain in C",
    "null_percentile": "Percentile among random signatures",
}
_ESTIMATES = """select metric, round((horizon_days / 365.25)::numeric, 2) as years,
    estimate, ci_low, ci_high, p_value, n, events, note
from validation
where run_id = {run} and estimate is not null
order by metric, horizon_days"""
_NOT_ESTIMATED = """select metric,
    string_agg(round((horizon_days / 365.25)::numeric, 2)::float::text, ', '
        order by horizon_days) as years, reason
from validation
where run_id = {run} and estimate is null
group by metric, reason
order by metric, min(horizon_days)"""
_FLOW = """select step, patients
from validation_cohorts, lateral (values
    ('in the cohort', n_loaded), ('with a tumour sample, and selected', n_selected),
    ('with usable follow-up', n_with_outcome), ('with a score: analysed', n),
    ('with every covariate', n_adjusted)) as flow (step, patients)
where run_id = {run} and patients is not null"""
_GROUPS = """select label as "group", n, events,
    median_days, median_low as median_ci_low, median_high as median_ci_high,
    rmst_days as restricted_mean_days, rmst_horizon_days as up_to_day,
    hazard_ratio, ci_low, ci_high, p_value, reason
from km_groups
where run_id = {run}
order by position"""
_SUBGROUPS = """select variable || ' ' || level as label, hazard_ratio, ci_low, ci_high,
    concat(events, '/', n, ', interaction p ' || case when interaction_p < 0.001 then '< 0.001'
        else to_char(interaction_p, 'FM0.000') end) as note
from subgroups
where run_id = {run}
order by position"""


def cohort_section(head: Head, query: Query) -> Section:
    labels = ["simulated" * head["is_simulated"], head["role"], head["variant"]]
    title = f"{head['signature']} in {head['cohort']}, {ENDPOINT_NAMES[head['endpoint']]}"
    blocks = [*_patients(head), *_curves(head, query), *_risks(head, query), *_clinic(head, query)]
    return Section(f"{title} ({', '.join(filter(None, labels))})", blocks)


def _of(head: Head, table: str, columns: str, order: str) -> str:
    return f"select {columns}\nfrom {table}\nwhere run_id = {head['run_id']}\norder by {order}"


def _patients(head: Head) -> Iterator[Block]:
    summary = f"{head['n']:,} patients ({head['setting']}), {head['events']:,} events."
    if head["missing_genes"]:
        summary += f" A partial score, without {first_few(head['missing_genes'].split(', '))}."
    if head["note"]:
        summary += f" Note that {head['note']}."
    yield Text(summary)
    yield Listing("Patient flow", _FLOW.format(run=head["run_id"]), is_narrow=True)
    yield Listing(
        "Table 1: included and excluded patients",
        _of(
            head, "patient_characteristics", "characteristic, level, included, excluded", "position"
        ),
        "Follow-up is by reverse Kaplan–Meier.",
        is_narrow=True,
    )
    yield Listing(
        "Estimates, with 95% intervals",
        _ESTIMATES.format(run=head["run_id"]),
        words=_METRIC_NAMES,
    )
    yield Listing("Not estimated", _NOT_ESTIMATED.format(run=head["run_id"]), words=_METRIC_NAMES)


def _curves(head: Head, query: Query) -> Iterator[Block]:
    run = head["run_id"]
    tests = dict(
        query(
            f"select metric, p_value from validation where run_id = {run}"
            " and metric like 'log_rank%' and p_value is not null"
        ).rows()
    )
    p_value = tests.get("log_rank_corrected", tests.get("log_rank"))
    kinds = ["corrected" * ("log_rank_corrected" in tests), "stratified" * head["is_stratified"]]
    test = " ".join([*filter(None, kinds), "log-rank"]).capitalize()
    mixed = " The test compares patients within a setting; the curves mix settings."
    split = (
        ""
        if head["cutoff"] is None
        else f" Split at {head['cutoff']:.4g} ({head['cutoff_source']})."
    )
    columns = "label, days, survival, ci_low, ci_high, at_risk, censored"
    yield Chart(
        "Kaplan–Meier curves",
        _of(head, "km_curves", columns, "position, days"),
        partial(
            survival.kaplan_meier,
            y_label=ENDPOINT_NAMES[head["endpoint"]].capitalize(),
            note="" if p_value is None else f"{test} {survival.p_label(p_value)}",
        ),
        f"With 95% bands; ticks are censored patients.{split}{mixed * head['is_stratified']}",
        (5.0, 4.2),
    )
    yield Chart(
        "Time-dependent ROC curves",
        [
            _of(
                head,
                "roc_curves",
                "estimator, horizon_days, setting, sensitivity, specificity",
                "estimator, horizon_days, setting, position",
            ),
            f"select metric, horizon_days, estimate, ci_low, ci_high\nfrom validation\n"
            f"where run_id = {run} and metric in ('auc', 'auc_km')",
        ],
        drawings.roc_by_horizon,
        "Events by the horizon against patients who outlive it."
        + " The AUC in Estimates is the mean over settings, weighted by their events."
        * head["is_stratified"],
        (5.0, 4.2),
    )
    yield Chart(
        "Cumulative incidence",
        _of(
            head,
            "incidence_curves",
            "label, cause, days, incidence, ci_low, ci_high",
            "position, cause desc, days",
        ),
        survival.incidence,
        "Aalen–Johansen estimates, since another event competes; with 95% bands for the event.",
    )
    caption = (
        f"Hazard ratios are against {head['reference_group']}. An empty median, or limit of one,"
        " is not reached."
    )
    yield Listing("Groups", _GROUPS.format(run=run), caption)


def _width_by_horizon(head: Head, query: Query) -> float:
    horizons = query(_of(head, "decision_curves", "distinct horizon_days", "1")).height
    return max(4.2, 3.0 * horizons)


def _risks(head: Head, query: Query) -> Iterator[Block]:
    width = _width_by_horizon(head, query)
    source = f" The signature's baseline hazard: {head['risk_source']}."
    if not head["risk_source"]:
        source = " The signature's own risks are not shown: no frozen baseline hazard applies."
    apparent = (
        f"The clinical model and the nomogram are fitted in the {head['n_adjusted']} patients with"
        " every covariate, and tested in the same, which flatters them."
    ) * bool(head["n_adjusted"])
    yield Chart(
        "Calibration",
        _of(
            head,
            "calibration_curves",
            "model, horizon_days, predicted, observed, ci_low, ci_high",
            "horizon_days, model desc, predicted",
        ),
        drawings.calibration,
        f"Observed risk, with 95% intervals, by quantile of predicted risk.{source} {apparent}",
        (width, 3.1),
    )
    yield Chart(
        "Decision curves",
        _of(
            head,
            "decision_curves",
            "model, horizon_days, threshold, net_benefit",
            "horizon_days, model desc, threshold",
        ),
        drawings.decision_curves,
        f"A model helps where it lies above treating all, and above treating none (0). {apparent}",
        (width, 3.1),
    )
    genes = query(
        f"select count(distinct gene) from validation_genes where run_id = {head['run_id']}"
    ).item()
    if head["kind"] != "grouping":
        yield Chart(
            "Risk plot",
            [
                _of(head, "validation_patients", "position, score, label, days, event", "position"),
                _of(head, "validation_genes", "gene, position, z_score", "gene, position"),
            ],
            partial(drawings.risk_plot, cutoff=head["cutoff"]),
            "Patients in the order of their scores; the dashed line is the cut-off."
            + " The heat map shows the pairs' genes; the score counts only which of two is higher."
            * (head["kind"] == "pairs"),
            (8.0, 3.4 + 0.12 * genes),
        )
    yield Chart(
        "Against random signatures",
        [
            _of(head, "null_distribution", "c_index", "draw"),
            f"select metric, estimate\nfrom validation\nwhere run_id = {head['run_id']}"
            " and metric in ('c_index', 'null_percentile')",
        ],
        drawings.chance,
        f"{head['null_method']}.",
        (5.0, 2.8),
    )


def _clinic(head: Head, query: Query) -> Iterator[Block]:
    columns = (
        "model, variable, term, hazard_ratio, ci_low, ci_high, p_value, vif, n, events, reason"
    )
    yield Listing("Cox models", _of(head, "cox_terms", columns, "model desc, position"))
    scales = _of(head, "nomogram_scales", "position, axis, kind, label, points", "position, points")
    yield Chart(
        "Nomogram",
        scales,
        drawings.nomogram,
        "Add each variable's points, then read down from the total. It is fitted in this cohort,"
        " and has not been validated.",
        (8.0, 0.8 + 0.45 * query(scales)["position"].n_unique()),
    )
    effect = query(_of(head, "validation_evidence", "max(effect)", "1")).item()
    subgroups = _SUBGROUPS.format(run=head["run_id"])
    yield Chart(
        "Subgroups",
        subgroups,
        partial(forest, x_label=f"Hazard ratio {effect or ''}".strip()),
        "With 95% intervals, and events/patients. Only the interaction test shows a difference.",
        forest_inches(query(subgroups).height),
    )
