"""Where each item of two reporting guidelines is met, or left to the author."""

from collections.abc import Sequence

from vesica.blocks import Listing, Section, literal

_AUTHOR = "The author."
# By the numbers of TRIPOD+AI (2024), then of TRIPOD (2015).
_TRIPOD = [
    ("1, 2", "1, 2", "Title and abstract", _AUTHOR),
    ("3a, 3b, 3c, 4", "3a, 3b", "Background and objectives", _AUTHOR),
    ("5a", "4a", "Source of data", "Provenance: Cohorts. The study's design: the author."),
    ("5b", "4b", "Study dates", _AUTHOR),
    ("6a", "5a", "Setting", "Each cohort's first line. The centres: the author."),
    ("6b", "5b", "Eligibility", "Methods: Patients; Patient flow."),
    ("6c", "5c", "Treatments", "Table 1, where recorded. Otherwise the author."),
    ("7", "", "Data preparation", "The units in Provenance; the view `exclusions`; the author."),
    ("8a", "6a", "Outcome", "Methods: Endpoints and choices."),
    ("8b, 8c, 9c", "6b, 7b", "Assessors, and their blinding", _AUTHOR),
    ("9b", "7a", "Predictors", "The formula; Provenance. The assay and its blinding: the author."),
    ("10", "8", "Sample size", "Every eligible patient is used. Its justification: the author."),
    ("11", "9", "Missing data", "Methods; Patient flow; Table 1."),
    ("9a, 12a, 12b, 12c", "10a, 10b, 14b", "Model development", "Its source, or the author."),
    ("12d, 23b", "", "Differences between cohorts", "Methods: The verdict; each forest plot."),
    ("12e", "10d", "Performance measures", "Methods: Each cohort; The clinic and chance."),
    ("12f, 24", "10e, 17", "Model updating", "None is made. The nomogram is a new model."),
    ("12g", "10c", "How predictions were calculated", "The formula; the caption of Calibration."),
    ("13, 14", "", "Class imbalance and fairness", "Nothing is resampled. Fairness: the author."),
    ("15", "11", "Output and risk groups", "The caption of the Kaplan–Meier curves."),
    ("16", "12", "Differences from the training data", "Each cohort's notes; then the author."),
    ("17, 19", "", "Ethics; involvement of patients", _AUTHOR),
    ("18a, 18b", "22", "Funding and interests", _AUTHOR),
    ("18c, 18d, 18e, 18f", "21", "Protocol, data and code", "Provenance; the SQL; the author."),
    ("20a", "13a", "Flow of participants", "Patient flow."),
    ("20b", "13b", "Their characteristics", "Table 1."),
    ("20c", "13c", "Compared with the training data", "Table 1 of the training cohort, if loaded."),
    ("21", "14a", "Patients and events of each analysis", "Estimates; Cox models; Subgroups."),
    ("22", "15a, 15b", "The full model", "The formula. Its baseline survival: the author."),
    ("23a", "16", "Performance, with intervals", "Estimates; Calibration; Subgroups; Verdict."),
    ("25, 26, 27a, 27b, 27c", "18, 19a, 19b, 20", "Discussion", _AUTHOR),
]
_REMARK = [
    ("1", "Marker, objectives and hypotheses", _AUTHOR),
    ("2", "Patients, their source and eligibility", "Table 1; Provenance; Methods: Patients."),
    ("3", "Treatments, and how they were chosen", "Table 1, where recorded. Otherwise the author."),
    ("4", "Specimens", _AUTHOR),
    ("5", "Assay methods", _AUTHOR),
    ("6", "Case selection and follow-up", "Follow-up in Table 1. The design: the author."),
    ("7", "Endpoints", "Methods: Endpoints and choices."),
    ("8", "Candidate variables", "Methods: Endpoints and choices. Any others tried: the author."),
    ("9", "Rationale for the sample size", _AUTHOR),
    ("10", "Statistical methods", "Methods."),
    ("11", "Handling of marker values and cut-points", "Methods; the Kaplan–Meier caption."),
    ("12", "Flow of patients", "Patient flow."),
    ("13", "Distribution of characteristics and marker", "Table 1; Risk plot."),
    ("14", "The marker against standard variables", "`vesica run association`; else the author."),
    ("15", "Univariable analyses", "Cox models; Kaplan–Meier curves."),
    ("16", "Multivariable effects, with intervals", "Cox models."),
    (
        "17",
        "Effects beside standard variables",
        "Cox models; the adjusted hazard ratio in Estimates.",
    ),
    ("18", "Assumptions and sensitivity", "Proportional hazards, in Estimates; Subgroups."),
    ("19, 20", "Interpretation and implications", _AUTHOR),
]


def checklist_section() -> Section:
    tripod = _listing(
        "TRIPOD",
        '"TRIPOD+AI", "TRIPOD 2015"',
        _TRIPOD,
        "TRIPOD+AI (Collins and others, BMJ 2024; 385: e078378) is the newer edition of TRIPOD"
        " (Collins and others, Ann Intern Med 2015; 162: 55).",
    )
    edition = "As in McShane and others, J Natl Cancer Inst 2005; 97: 1180; unchanged in 2012."
    return Section("For reviewers", [tripod, _listing("REMARK", "item", _REMARK, edition)], 95)


def _listing(title: str, numbers: str, items: Sequence[Sequence[str]], caption: str) -> Listing:
    rows = ",\n".join(f"    ({', '.join(map(literal, item))})" for item in items)
    sql = f"select * from (values\n{rows}\n) as items ({numbers}, topic, met_in_or_left_to)"
    return Listing(title, sql, caption)
