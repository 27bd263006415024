"""The tables of one validation."""

from collections.abc import Iterator

from vesica.blocks import Listing, Run
from vesica_plugins.validation.tables import COX_TERMS, PATIENT_CHARACTERISTICS
from vesica_plugins.validation_report.words import METRIC_NAMES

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


def patients(run: Run) -> Iterator[Listing]:
    yield Listing("Patient flow", _FLOW.format(run=run.run_id), is_narrow=True)
    columns = "characteristic, level, included, excluded"
    yield Listing(
        "Table 1: included and excluded patients",
        run.select(PATIENT_CHARACTERISTICS, columns, order_by="position"),
        "Follow-up is by reverse Kaplan–Meier.",
        is_narrow=True,
    )


def estimates(run: Run) -> Iterator[Listing]:
    for title, sql in (
        ("Estimates, with 95% intervals", _ESTIMATES),
        ("Not estimated", _NOT_ESTIMATED),
    ):
        yield Listing(title, sql.format(run=run.run_id), words=METRIC_NAMES)


def groups(run: Run, reference: str) -> Listing:
    caption = f"Hazard ratios are against {reference}. An empty median"
    caption += " is not reached, nor is a limit shown as dots."
    return Listing("Groups", _GROUPS.format(run=run.run_id), caption)


def cox_models(run: Run) -> Listing:
    columns = (
        "model, variable, term, hazard_ratio, ci_low, ci_high, p_value, vif, n, events, reason"
    )
    return Listing("Cox models", run.select(COX_TERMS, columns, order_by="model desc, position"))
