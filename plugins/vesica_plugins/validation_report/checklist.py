"""Where each item of two reporting guidelines is met, or left to the author."""

from vesica.blocks import Listing, Section, literal

_AUTHOR = "The author."
_TRIPOD = {
    "1, 2": ("Title and abstract", _AUTHOR),
    "3a, 3b": ("Background and objectives", _AUTHOR),
    "4a": ("Source of data", "Provenance: Cohorts. The study's design: the author."),
    "4b": ("Study dates", _AUTHOR),
    "5a": ("Setting", "Each cohort's first line. The centres: the author."),
    "5b": ("Eligibility", "Methods: Patients; Patient flow."),
    "5c": ("Treatments", "Table 1, where recorded. Otherwise the author."),
    "6a": ("Outcome", "Methods: Endpoints and choices."),
    "6b, 7b": ("Blind assessment of outcome and predictors", _AUTHOR),
    "7a": ("Predictors", "The formula; the units in Provenance. The assay: the author."),
    "8": ("Sample size", "Every eligible patient is used. Its justification: the author."),
    "9": ("Missing data", "Methods; Patient flow; Table 1."),
    "10a, 10b, 14a, 14b": ("Model development", "The signature's source, or the author."),
    "10c": ("How predictions were calculated", "The formula; the caption of Calibration."),
    "10d": ("Performance measures", "Methods: Each cohort; The clinic and chance."),
    "10e, 17": ("Model updating", "The signature is not updated. The nomogram is a new model."),
    "11": ("Risk groups", "The caption of the Kaplan–Meier curves."),
    "12": ("Differences from the development data", "Each cohort's notes; the rest: the author."),
    "13a": ("Flow of participants", "Patient flow."),
    "13b": ("Their characteristics", "Table 1."),
    "13c": ("Compared with the development data", "Table 1 of the training cohort, if loaded."),
    "15a, 15b": ("The full model and its use", "The formula. Its baseline survival: the author."),
    "16": ("Performance, with intervals", "Estimates; Calibration; Verdict."),
    "18, 19a, 19b, 20": ("Limitations, interpretation and implications", _AUTHOR),
    "21": ("Supplementary resources", "Provenance; the SQL under each figure and table."),
    "22": ("Funding", _AUTHOR),
}
_REMARK = {
    "1": ("Marker, objectives and hypotheses", _AUTHOR),
    "2": ("Patients, their source and eligibility", "Table 1; Provenance; Methods: Patients."),
    "3": ("Treatments, and how they were chosen", "Table 1, where recorded. Otherwise the author."),
    "4": ("Specimens", _AUTHOR),
    "5": ("Assay methods", _AUTHOR),
    "6": ("Case selection and follow-up", "Follow-up in Table 1. The design: the author."),
    "7": ("Endpoints", "Methods: Endpoints and choices."),
    "8": ("Candidate variables", "Methods: Endpoints and choices. Any others tried: the author."),
    "9": ("Rationale for the sample size", _AUTHOR),
    "10": ("Statistical methods", "Methods."),
    "11": ("Handling of marker values and cut-points", "Methods; the Kaplan–Meier caption."),
    "12": ("Flow of patients", "Patient flow."),
    "13": ("Distribution of characteristics and marker", "Table 1; Risk plot."),
    "14": ("The marker against standard variables", "`vesica run association`; else the author."),
    "15": ("Univariable analyses", "Cox models; Kaplan–Meier curves."),
    "16": ("Multivariable effects, with intervals", "Cox models."),
    "17": ("Effects beside standard variables", "Cox models; the gain in C, in Estimates."),
    "18": ("Assumptions and sensitivity", "Proportional hazards, in Estimates; Subgroups."),
    "19, 20": ("Interpretation and implications", _AUTHOR),
}


def checklist_section() -> Section:
    return Section(
        "For reviewers",
        [
            _listing("TRIPOD", _TRIPOD, "Collins and others, Ann Intern Med 2015; 162: 55."),
            _listing("REMARK", _REMARK, "McShane and others, J Natl Cancer Inst 2005; 97: 1180."),
        ],
        position=95,
    )


def _listing(title: str, items: dict[str, tuple[str, str]], citation: str) -> Listing:
    rows = ",\n".join(
        f"    ({', '.join(map(literal, (item, *texts)))})" for item, texts in items.items()
    )
    sql = f"select * from (values\n{rows}\n) as items (item, topic, met_in_or_left_to)"
    return Listing(title, sql, f"The items are numbered as in {citation}")
