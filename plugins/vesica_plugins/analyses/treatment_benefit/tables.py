"""The result tables of treatment benefit."""

from vesica.tables import Table, flag, integer, number, text
from vesica_plugins.classifiers.hazards import hazard_columns

KEY = {
    "groups": text("The grouping."),
    "treatment": text("The treatment's column."),
    "endpoint": text("The endpoint."),
    "label": text("The class."),
}
TREATMENT_EFFECTS = Table(
    "treatment_effects",
    "One row per grouping, treatment, endpoint and class: the treated against the untreated.",
    **KEY,
    position=integer("The class's order, from 0."),
    treated=integer("Patients who had the treatment."),
    **hazard_columns("Treated against untreated, adjusted where that was asked for."),
    interaction_p=number("The likelihood-ratio test that the effect differs between the classes."),
)
TREATMENT_PATIENTS = Table(
    "treatment_patients",
    "One row per grouping, treatment, endpoint and analysed patient, for the curves.",
    **KEY,
    sample=text("The sample."),
    is_treated=flag("Whether the patient had the treatment."),
    days=number("Days of follow-up."),
    event=flag("Whether it ended in the event."),
)
