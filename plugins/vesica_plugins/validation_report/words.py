"""What the report calls endpoints, settings and metrics, in the order that it shows them."""

ENDPOINT_ORDER = "array_position(array['os', 'dss', 'pfs', 'dfs', 'rfs'], endpoint)"
ENDPOINT_NAMES = {
    "os": "overall survival",
    "dss": "disease-specific survival",
    "pfs": "progression-free survival",
    "dfs": "disease-free survival",
    "rfs": "recurrence-free survival",
}
SETTING_NAMES = {
    "nmibc": "non-muscle-invasive disease",
    "mibc": "muscle-invasive disease",
    "metastatic": "metastatic disease",
    "unknown": "patients of unknown setting",
}
METRIC_NAMES = {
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
