"""The result tables that span cohorts or signatures."""

from vesica.tables import flag, integer, number, text

from .tables import CI_HIGH, CI_LOW, EVENTS, ROLE, N, table

_SETTING = text("nmibc, mibc, metastatic or unknown. A mixed cohort's patients go to their own.")
_SIMULATED = flag("Whether the cohorts are simulated; they never pool with real ones.")
_ANSWERS = "yes, no, too few events to tell, not testable or withheld"
_SUBSET = text("The --where that the signatures share; empty for all patients.")

VERDICTS = table(
    "verdicts",
    "One row per signature, endpoint, setting and variant, apart for simulated cohorts.",
    setting=_SETTING,
    holds=text(f"Does a higher score mean a higher risk elsewhere: reversed, {_ANSWERS}."),
    beats_random=text(f"Is it better than random signatures: {_ANSWERS}."),
    adds_to_clinic=text(f"Does it tell more than the clinical model: {_ANSWERS}."),
    reason=text("The three answers in plain words."),
    is_simulated=_SIMULATED,
    cohorts=integer("Independent external cohorts that were pooled."),
    n=N,
    events=EVENTS,
    effect=text("What the hazard ratio compares."),
    hazard_ratio=number("The pooled hazard ratio."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    c_index=number("The pooled Harrell's C."),
    null_percentile=number("The pooled percentile among random signatures."),
    c_gain=number("The pooled gain in C over the clinical model."),
)
POOLED_ESTIMATES = table(
    "pooled_estimates",
    "One row per verdict and metric: random effects by REML, with Hartung–Knapp intervals.",
    setting=_SETTING,
    is_simulated=_SIMULATED,
    metric=text("hazard_ratio, c_index or c_gain."),
    estimate=number("The pooled value."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Two-sided, against no effect; NULL for c_gain."),
    prediction_low=number("Lower 95% limit for a new cohort; from three cohorts on."),
    prediction_high=number("Upper 95% limit for a new cohort."),
    tau_squared=number("The variance between cohorts, on the log or logit scale for ratio and C."),
    i_squared=number("The share of the variation that lies between cohorts, in percent."),
    heterogeneity_p=number("Cochran's Q test."),
    cohorts=integer("Cohorts with an estimate."),
    n=N,
    events=EVENTS,
)
VERDICT_COHORTS = table(
    "verdict_cohorts",
    "The forest plot: one row per verdict and cohort. One that gave nothing has no setting.",
    setting=_SETTING,
    is_simulated=_SIMULATED,
    role=ROLE,
    n=N,
    events=EVENTS,
    hazard_ratio=number("The hazard ratio, as in `verdicts.effect`."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    c_index=number("Harrell's C."),
    null_percentile=number("The percentile among random signatures."),
    c_gain=number("The gain in C over the clinical model."),
    is_pooled=flag("Whether the cohort counts towards the verdict."),
    weight=number("Its share of the pooled hazard ratio, in percent."),
    reason=text("Why it does not count."),
)
SIGNATURE_RANKS = table(
    "signature_ranks",
    "One row per cohort, endpoint, subset and signature, on the patients that all of them score.",
    subset=_SUBSET,
    role=ROLE,
    n=N,
    events=EVENTS,
    c_index=number("Harrell's C on those patients."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    rank=integer("By C, among the external signatures, or else among the others."),
    best=text("The signature of rank 1 among those."),
    difference=number("This C less the best one's."),
    difference_low=number("Lower 95% limit of the paired difference."),
    difference_high=number("Upper 95% limit of the paired difference."),
    p_value=number("Of the paired difference, not corrected for picking the best."),
)
SIGNATURE_DIFFERENCES = table(
    "signature_differences",
    "One row per cohort, endpoint, subset and ordered pair of signatures, on the same patients.",
    subset=_SUBSET,
    role=ROLE,
    other=text("The signature that it is compared with."),
    other_variant=text("That one's variant."),
    other_role=ROLE,
    n=N,
    events=EVENTS,
    difference=number("This C less the other's."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Of the paired difference."),
)
