"""The result tables of the LASSO."""

from vesica.tables import Table, flag, integer, number, text
from vesica_plugins.selection.lists import GENE, OTHER_GENE

_NAME, _ENDPOINT = text("The signature."), text("The endpoint.")
_PENALTY = number("The penalty λ, on glmnet's scale.")

LASSO_CURVES = Table(
    "lasso_curves",
    "One row per LASSO and penalty, as far as the search went.",
    name=_NAME,
    endpoint=_ENDPOINT,
    penalty=_PENALTY,
    terms=integer("Genes or pairs in the model at this penalty."),
    deviance=number(
        "The cross-validated partial-likelihood deviance per event, in the first repeat."
    ),
    se=number("Its standard error over the folds."),
    is_min=flag("Whether this penalty has the lowest deviance."),
    is_1se=flag("Whether it is the largest within one standard error of that."),
    times_chosen=integer("Repeats that chose it."),
    is_frozen=flag("Whether it is the signature's: the median of the repeats' choices."),
)
LASSO_PATHS = Table(
    "lasso_paths",
    "One row per LASSO, penalty and gene or pair whose coefficient there is not 0.",
    name=_NAME,
    endpoint=_ENDPOINT,
    penalty=_PENALTY,
    gene=GENE,
    other_gene=OTHER_GENE,
    coefficient=number("The log hazard ratio per unit."),
)
LASSO_FREQUENCIES = Table(
    "lasso_frequencies",
    "One row per LASSO and gene or pair that any repeat selected.",
    name=_NAME,
    endpoint=_ENDPOINT,
    gene=GENE,
    other_gene=OTHER_GENE,
    times=integer("Repeats that selected it."),
    share=number("Their share of all repeats."),
    is_kept=flag("Whether it is in the list."),
    coefficient=number("Its weight in the signature, which may be 0."),
)
