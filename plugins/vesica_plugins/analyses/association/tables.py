"""The tests, and the summaries from which their figures are drawn."""

from vesica.tables import Table, integer, number, text

_PAIR = {
    "variable": text("The score, grouping, gene or clinical column given by --of."),
    "other": text("The one given by --against."),
}
_ORDER = integer("The class's place among the classes, from 0 for the reference.")

ASSOCIATIONS = Table(
    "associations",
    "One row per pair of variables that a run compared.",
    **_PAIR,
    test=text("spearman, pearson, wilcoxon, kruskal-wallis, chi-square or fisher."),
    effect_name=text("What `effect` is."),
    effect=number("The size of the association; a rank-biserial one is that of `comparison`."),
    comparison=text("For a number in two classes, which is set against which."),
    auc=number("For a number in two classes, the chance that it is higher in the first named."),
    auc_low=number("The lower end of the AUC's 95% interval, by DeLong's method."),
    auc_high=number("Its upper end."),
    p_value=number("Two-sided."),
    fdr=number("Benjamini–Hochberg, over all the pairs of the run."),
    n=integer("Patients with both."),
    reason=text("Why there is no test, where there is none."),
)
ASSOCIATION_BOXES = Table(
    "association_boxes",
    "One row per pair of a number and a grouping, and class: the number's distribution there.",
    **_PAIR,
    measure=text("Which of the two is the number."),
    groups=text("Which of the two is the grouping."),
    label=text("The class."),
    label_order=_ORDER,
    n=integer("Patients."),
    mean=number("The mean."),
    low=number("The lowest value within 1.5 interquartile ranges of the box."),
    q1=number("The first quartile."),
    median=number("The median."),
    q3=number("The third quartile."),
    high=number("The highest value within 1.5 interquartile ranges of the box."),
)
ASSOCIATION_COUNTS = Table(
    "association_counts",
    "One row per pair of groupings and pair of their classes.",
    **_PAIR,
    label=text("The class of `variable`."),
    label_order=_ORDER,
    other_label=text("The class of `other`."),
    other_order=_ORDER,
    n=integer("Patients in both."),
)
ASSOCIATION_POINTS = Table(
    "association_points",
    "One row per sample, for the few pairs of numbers that a run found most correlated.",
    **_PAIR,
    sample=text("The sample."),
    x=number("The value of `variable`."),
    y=number("The value of `other`."),
)
ASSOCIATION_ROC = Table(
    "association_roc",
    "One row per point of the ROC curve of a number against two classes; higher means the second.",
    **_PAIR,
    false_positive_rate=number("1 − specificity."),
    true_positive_rate=number("Sensitivity."),
)
