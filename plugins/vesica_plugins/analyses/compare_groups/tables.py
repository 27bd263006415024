"""The result tables of a grouping across cohorts."""

from vesica.tables import Table, flag, integer, number, text
from vesica_plugins.classifiers.hazards import hazard_columns

GROUPS, LABEL = text("The grouping."), text("The class.")
GROUP_SHARES = Table(
    "group_shares",
    "One row per grouping, endpoint, cohort and class.",
    groups=GROUPS,
    endpoint=text("The endpoint of the comparison; patients without it are counted too."),
    label=LABEL,
    n=integer("Patients."),
    share=number("Their share of the cohort's classified patients."),
)
GROUP_HAZARDS = Table(
    "group_hazards",
    "One row per grouping, endpoint, class and cohort; where the cohort is NULL, pooled.",
    groups=GROUPS,
    endpoint=text("The endpoint."),
    label=LABEL,
    reference=text("The class that it is compared with."),
    is_simulated=flag("Simulated cohorts are pooled apart from real ones."),
    **hazard_columns("The class against the reference, in their patients alone, within settings.")
    | {"p_value": number("The log-rank test; in a pooled row, Hartung and Knapp's.")},
    not_pooled=text("Why a cohort's hazard ratio is left out of the pooled one."),
    cohorts=integer("In a pooled row, the cohorts that count."),
    i_squared=number("In a pooled row, the percentage of the variation that is between cohorts."),
)
