"""Sets R's answer for each step beside the rows that vesica stored for it."""

from collections.abc import Mapping

from benchmarks.harness import warehouse

_FEATURE = "concat_ws(' > ', gene, other_gene)"
_STATISTICS = "select feature, statistic from differences where direction is not null and {run}"
# Rounding breaks the ties of a score of pairs differently, which moves its ranks a little.
_ASSOCIATIONS = (
    """select regexp_replace(other, '^kegg-gsva:', ''), ln(p_value) from associations
    where variable not like 'groups:%%' and p_value > 0 and {run}""",
    0.02,
)
_VALIDATION = "select metric, estimate from validation where horizon_days is null and {run}", 1e-3
_LOG_P = "select " + _FEATURE + ", ln(p_value) from feature_hazards where {run}", 1e-5

# By the start of a step's label: the query of its keys and values, and how far R's may lie.
CHECKS = {
    "against normal": (_STATISTICS, 1e-5),
    "DEGs": (_STATISTICS, 1e-5),
    "Cox filter": _LOG_P,
    "each pair": _LOG_P,
    "co-expression": ("select gene, r from coexpression where {run}", 1e-5),
    "pairs": ("select " + _FEATURE + ", share from feature_hazards where {run}", 1e-6),
    # What all of R's few repeats chose was chosen by most of vesica's.
    "LASSO, share": ("select " + _FEATURE + ", share from lasso_frequencies where {run}", 0.5),
    "LASSO": (
        "select " + _FEATURE + ", nullif(coefficient, 0) from lasso_frequencies where {run}",
        5e-3,
    ),
    "refit": (
        "select " + _FEATURE + ", hazard_ratio from feature_hazards"
        " where model = 'multivariable' and {run}",
        1e-5,
    ),
    "honest figure": (
        "select 'c_index', c_index from honest_fits where (repetition, fold) = (1, 1) and {run}",
        5e-3,
    ),
    "Cox": (
        """select 'hazard_ratio', hazard_ratio from cox_models
        where (model, position) = ('multivariable', 0) and {run}""",
        1e-3,
    ),
    # GSVA orders genes of equal standing by rounding noise.
    "GSVA": ("select name, value from sample_scores where sample = %(first)s and {run}", 0.02),
    "subtypes, pathways": (_ASSOCIATIONS[0], 0.1),
    "subtypes, immune cells": _ASSOCIATIONS,
    "GO": (
        "select gene_set, ln(p_value) from over_representation where direction = 'both' and {run}",
        1e-6,
    ),
    "GSEA": ("select gene_set, es from gsea where {run}", 1e-3),
    "waterfall": ("select symbol, ln(p_value) from mutation_tests where {run}", 1e-6),
    **dict.fromkeys(
        ("published", "rebuilt", "subtypes,", "subgroups", "survival by", "joint"), _VALIDATION
    ),
    "": _ASSOCIATIONS,
}
# R must find every row of these, and no other.
WHOLE = {"Cox filter", "DEGs", "LASSO", "pairs", "co-expression", "waterfall", "GSEA, KEGG"}
_RUN = """run_id = (select step_run_id from study_steps
    where (study, step, cohort) = (%(study)s, %(step)s, 'tcga-blca'))"""


def disagreements(study: str, answers: Mapping[str, Mapping[str, float]], first: str) -> list[str]:
    """`first` is the sample whose GSVA scores R gives."""
    found = []
    for label, theirs in answers.items():
        query, tolerance = next(CHECKS[start] for start in CHECKS if label.startswith(start))
        given = {"study": study, "step": label.removesuffix(", share"), "first": first}
        ours = dict(warehouse().query(query.format(run=_RUN), given).drop_nulls().rows())
        gaps = [
            abs(ours[key] - value) / max(abs(value), 1)
            for key, value in theirs.items()
            if key in ours and value is not None
        ]
        apart = ours.keys() ^ theirs.keys() if label in WHOLE else set()
        if not gaps or max(gaps) > tolerance or apart:
            found.append(f"{label}: {max(gaps, default=None)} apart; one lacks {sorted(apart)[:5]}")
    return found
