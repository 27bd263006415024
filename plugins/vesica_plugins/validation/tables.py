"""The result tables of `validate`. Rows of one validation share a `run_id`."""

from vesica.tables import Column, Table, flag, integer, number, text

SIGNATURE = text("The signature, score, gene, clinical column or grouping that was validated.")
ENDPOINT = text("The endpoint.")
ROLE = text("training, overlapping or external; unknown until it is said what it was built on.")
N, EVENTS = integer("Patients."), integer("Patients with the event.")
CI_LOW, CI_HIGH = number("Lower 95% limit."), number("Upper 95% limit.")
REASON = text("Why there is no estimate.")
_GROUP = text("The risk group, or the level of a grouping.")
_DAYS = number("Days from the endpoint's origin.")
_HORIZON = number("The horizon, in days.")
_SETTING = text("nmibc, mibc, metastatic or unknown.")
_POSITION = integer("The order in which to show the rows, from 0.")
_MODEL = text(
    "signature: its frozen risks. clinical and nomogram: Cox models without and with the score,"
    " fitted in this cohort, so apparent."
)


def table(name: str, description: str, /, **columns: Column) -> Table:
    return Table(name, description, signature=SIGNATURE, endpoint=ENDPOINT, **columns)


VALIDATION = table(
    "validation",
    "One row per signature, cohort, endpoint, variant, metric and horizon.",
    role=ROLE,
    metric=text(
        "c_index, c_uno, auc, auc_km, hr_per_sd, hr_per_unit, proportional_hazards, log_rank,"
        " log_rank_corrected, hr_group, rmst_difference, calibration_slope, observed_expected,"
        " brier, brier_null, hr_adjusted, likelihood_ratio, c_clinical, c_combined, c_gain or"
        " null_percentile. A test's estimate is its chi-square."
    ),
    horizon_days=number("The horizon; NULL for a metric without one."),
    estimate=number("The value; NULL where it cannot be estimated."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Two-sided, against no effect; one-sided for null_percentile."),
    n=N,
    events=EVENTS,
    se=number("The standard error; of the logarithm, for a ratio."),
    reason=REASON,
    note=text("What a reader must know about the estimate."),
)
VALIDATION_COHORTS = table(
    "validation_cohorts",
    "One row per validation: the flow of patients, and every choice that was made.",
    role=ROLE,
    kind=text("linear, pairs, gene, score or grouping."),
    title=text("The signature's title."),
    formula=text("The signature's formula."),
    citation=text("Where the signature was published."),
    trained_on=text("The training cohorts, or elsewhere; NULL where nobody has said."),
    is_simulated=flag("Whether the cohort is simulated."),
    setting=text("The settings of its patients, joined by +."),
    is_stratified=flag("Whether it mixes settings, so that patients are compared within one."),
    n_loaded=integer("Patients in the cohort."),
    n_selected=integer("Of those, with a tumour sample, and meeting --where."),
    n_with_outcome=integer("Of those, with usable follow-up."),
    n=integer("Of those, with a score: the patients analysed."),
    events=EVENTS,
    n_adjusted=integer("Of those, with every covariate of the clinical model."),
    follow_up_days=number("Median follow-up, by reverse Kaplan–Meier."),
    missing_genes=text("The genes that a partial score lacks."),
    cutoff=number("Scores above it are high risk; NULL for a grouping."),
    cutoff_source=text("Where the cut-off comes from."),
    reference_group=text("The group that the others are compared with."),
    risk_source=text("Where the baseline hazard comes from; NULL without one."),
    covariates=text("The covariates of the clinical model."),
    null_method=text("How the random signatures were made."),
    note=text("Cautions, such as another unit than in training, or a covariate left out."),
)
VALIDATION_EVIDENCE = table(
    "validation_evidence",
    "One row per validation and setting of its patients: what the verdict pools.",
    role=ROLE,
    setting=_SETTING,
    n=N,
    events=EVENTS,
    effect=text("What the hazard ratio compares: per SD, per level, or one group with another."),
    is_two_sided=flag("Whether it is two classes of which neither was claimed to fare worse."),
    log_hr=number("The log hazard ratio."),
    log_hr_se=number("Its standard error."),
    c_index=number("Harrell's C."),
    c_index_se=number("Its standard error."),
    null_percentile=number("The percentile of C among random signatures."),
    null_is_fitted=flag("Whether they were fitted in the training cohort: the harder test."),
    covariates=text("The covariates of the clinical model."),
    events_adjusted=integer("Events among the patients with every covariate."),
    adjusted_z=number("Root of the likelihood ratio over the clinic, with the coefficient's sign."),
    c_gain=number("The cross-validated gain in C."),
    c_gain_se=number("Its standard error."),
    reason=REASON,
    null_reason=text("Why there is no percentile."),
    clinic_reason=text("Why there is no test against the clinic."),
    basis=text("Identifies the signature's version and training; only equal ones are pooled."),
)
VALIDATION_PATIENTS = table(
    "validation_patients",
    "One row per validation and analysed patient, for the risk plot.",
    patient=text("The patient."),
    sample=text("The sample that was scored."),
    position=integer("The rank by score, from 0."),
    score=number("The score; NULL for a grouping without an order."),
    label=_GROUP,
    setting=_SETTING,
    days=_DAYS,
    event=flag("Whether follow-up ended in the event."),
)
VALIDATION_GENES = table(
    "validation_genes",
    "One row per validation, analysed patient and gene (the 60 weightiest), for the heat map.",
    patient=text("The patient."),
    position=integer("The patient's rank by score, from 0."),
    gene=text("The gene, as the signature names it."),
    value=number("Its expression."),
    z_score=number("Its z-score among the analysed patients."),
)
PATIENT_CHARACTERISTICS = table(
    "patient_characteristics",
    "Table 1: one row per validation, characteristic and level.",
    position=_POSITION,
    characteristic=text("patients, events, follow-up, age or a clinical column."),
    level=text("The level, or the statistic that is shown."),
    included=text("Among the analysed patients, such as 105 (26%)."),
    excluded=text("Among the cohort's other patients."),
)
KM_CURVES = table(
    "km_curves",
    "One row per validation, group and step of its Kaplan–Meier curve, from day 0.",
    label=_GROUP,
    position=integer("The group's order; 0 is the reference."),
    days=_DAYS,
    survival=number("The share free of the event."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    at_risk=integer("Patients followed for at least this long."),
    events=integer("Events at this time."),
    censored=integer("Patients censored at this time."),
)
KM_GROUPS = table(
    "km_groups",
    "One row per validation and group.",
    label=_GROUP,
    position=integer("The group's order; 0 is the reference."),
    n=N,
    events=EVENTS,
    median_days=number("Median survival; NULL where it is not reached."),
    median_low=CI_LOW,
    median_high=CI_HIGH,
    rmst_horizon_days=number("The last horizon to which every group is followed."),
    rmst_days=number("Mean event-free time up to that horizon."),
    rmst_low=CI_LOW,
    rmst_high=CI_HIGH,
    hazard_ratio=number("Against the reference group."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Wald's test."),
    reason=text("Why there is no hazard ratio."),
)
INCIDENCE_CURVES = table(
    "incidence_curves",
    "One row per validation, group, cause and step. Only where another event competes.",
    label=_GROUP,
    position=integer("The group's order; 0 is the reference."),
    cause=text("event or competing."),
    days=_DAYS,
    incidence=number("The Aalen–Johansen cumulative incidence."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
)
ROC_CURVES = table(
    "roc_curves",
    "One row per validation, estimator, horizon, setting and threshold.",
    estimator=text("ipcw or km."),
    horizon_days=_HORIZON,
    setting=_SETTING,
    position=_POSITION,
    threshold=number("Scores above it are called positive; NULL where all are."),
    sensitivity=number("The share of events by the horizon that are called."),
    specificity=number("The share of those who outlive it that are not."),
)
CALIBRATION_CURVES = table(
    "calibration_curves",
    "One row per validation, model, horizon and quantile group of predicted risk.",
    model=_MODEL,
    horizon_days=_HORIZON,
    n=N,
    predicted=number("The mean predicted risk of the event by the horizon."),
    observed=number("One minus Kaplan–Meier; NULL where follow-up ends earlier."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
)
DECISION_CURVES = table(
    "decision_curves",
    "One row per validation, model, horizon and threshold. Treating nobody has a benefit of 0.",
    model=text(f"all: treat everyone. {_MODEL.description}"),
    horizon_days=_HORIZON,
    threshold=number("The risk at which one would treat."),
    net_benefit=number("True positives per patient, less the weighted false ones."),
)
COX_TERMS = table(
    "cox_terms",
    "One row per validation, model and term, all on the patients with every covariate.",
    model=text("univariable or multivariable."),
    position=_POSITION,
    variable=text("The signature or the covariate."),
    term=text("What the hazard ratio compares, such as per SD, or IV against I/II."),
    hazard_ratio=number("The hazard ratio."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Wald's test."),
    vif=number("The variance inflation factor, in the multivariable model."),
    n=N,
    events=EVENTS,
    reason=REASON,
)
NOMOGRAM_SCALES = table(
    "nomogram_scales",
    "One row per validation, axis and tick of the multivariable model's nomogram.",
    position=integer("The axis's order, from 0."),
    axis=text("The axis's title."),
    kind=text("variable: on the 0–100 scale of points. total and survival: on that of their sum."),
    label=text("The tick's label."),
    points=number("Where the tick stands."),
)
SUBGROUPS = table(
    "subgroups",
    "One row per validation, clinical variable and level.",
    position=_POSITION,
    variable=text("The clinical variable."),
    level=text("The subgroup."),
    n=N,
    events=EVENTS,
    hazard_ratio=number("Per SD of the whole cohort's score, or between the groups."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Wald's test within the subgroup, which is no evidence of a difference."),
    interaction_p=number("The likelihood-ratio test that the variable's subgroups differ."),
    reason=REASON,
)
NULL_DISTRIBUTION = table(
    "null_distribution",
    "One row per validation and random signature.",
    draw=integer("The random signature's number."),
    c_index=number("Its Harrell's C on the same patients."),
)

TABLES = (
    VALIDATION,
    VALIDATION_COHORTS,
    VALIDATION_EVIDENCE,
    VALIDATION_PATIENTS,
    VALIDATION_GENES,
    PATIENT_CHARACTERISTICS,
    KM_CURVES,
    KM_GROUPS,
    INCIDENCE_CURVES,
    ROC_CURVES,
    CALIBRATION_CURVES,
    DECISION_CURVES,
    COX_TERMS,
    NOMOGRAM_SCALES,
    SUBGROUPS,
    NULL_DISTRIBUTION,
)
