"""A methods paragraph that an author can adapt."""

from vesica.blocks import Listing, Query, Section, Text
from vesica_plugins.methods.survival.gain import FOLDS, REPEATS
from vesica_plugins.validation import rules
from vesica_plugins.validation.covariates import LEAST_KNOWN

_CHOICES = """select concat_ws(', ', signature, nullif(variant, '')) as signature, cohort, endpoint,
    definition as event, time_origin, covariates as clinical_model, cutoff_source
from validation_cohorts
left join endpoints using (cohort, endpoint)
order by 1, 2, 3"""


def methods_section(query: Query) -> Section:
    versions = query(
        "select string_agg(distinct versions ->> 'vesica', ', ') from runs"
        " where is_current and analysis = 'validate'"
    ).item()
    paragraphs = {
        "Patients": (
            f"Signatures were validated with vesica {versions}. One tumour sample stood for each"
            " patient. Patients with no status, or with no positive follow-up time, were left out."
            " A cohort that shares a patient with the training data was not counted as external;"
            " for a signature said to be trained elsewhere, that rests on the statement alone."
        ),
        "Each cohort": (
            "Weights, direction and cut-off were applied as frozen, unless a result says otherwise."
            " Discrimination was measured by Harrell's and Uno's C, and by the time-dependent AUC"
            " with inverse probability of censoring weights. Hazard ratios come from Cox models"
            " with Efron's method for ties, stratified by setting where a cohort mixes settings;"
            " proportional hazards were tested on the Schoenfeld residuals. Risk groups were"
            " compared by Kaplan–Meier curves, the log-rank test and restricted mean survival."
            " Competing events were censored, except in the Aalen–Johansen cumulative incidence."
            " Where a signature had a baseline hazard, its own or one estimated in its training"
            " cohort, its risks were assessed by calibration curves and slope, the Brier score and"
            " decision curves."
        ),
        "The clinic and chance": (
            f"A default covariate known for under {LEAST_KNOWN:.0%} of the patients was left out of"
            " the clinical model, and then so were patients who lacked any other; nothing was"
            " imputed. The gain over that model was tested by the likelihood ratio. Except in"
            " cohorts that share patients with the training data, it was also measured as the gain"
            f" in C over {REPEATS} repeats of {FOLDS}-fold cross-validation, with the score's sign"
            " held fixed, and a gene signature's C was ranked among those of at least 1,000 random"
            " ones of its size and kind. These were fitted in the training cohort where that was at"
            " hand, and otherwise given the signature's own weights."
        ),
        "The verdict": (
            "Log hazard ratios of independent external cohorts of one endpoint and setting, each"
            f" with at least {rules.EVENTS_TO_POOL} events, were pooled by random effects (REML,"
            " Hartung–Knapp). A signature holds where the 95% interval, with and without that"
            " adjustment, lies above 1. It beats random signatures from an average percentile of"
            f" {rules.PERCENTILE_TO_BEAT}. It adds to the clinic where the signed roots of the"
            " likelihood ratios, combined by Stouffer's method, are positive with a two-sided"
            f" p < 0.05. No answer is given on fewer than {rules.EVENTS_TO_ANSWER} events. Nothing"
            " is corrected for testing several signatures, endpoints or subgroups."
        ),
    }
    blocks = [Text(body, title) for title, body in paragraphs.items()]
    return Section("Methods", [*blocks, Listing("Endpoints and choices", _CHOICES)], position=90)
