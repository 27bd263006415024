"""The result tables of the supervised classifiers."""

from vesica.tables import Table, flag, integer, number, text

NAME = text("The classifier.")
ALGORITHM = text("random-forest, naive-bayes, knn or adaboost.")

CLASSIFIER_PERFORMANCE = Table(
    "classifier_performance",
    "One row per classifier, algorithm that was tried and assessment.",
    name=NAME,
    algorithm=ALGORITHM,
    assessment=text(
        "cross-validated: in the training patients, with features selected inside each fold."
        " test: the chosen algorithm, in the patients who were set aside."
    ),
    is_chosen=flag("Whether this algorithm had the best cross-validated AUC, and was frozen."),
    auc=number("Each class against the rest, averaged; a mean over folds where there are folds."),
    auc_sd=number("Its standard deviation over the folds."),
    accuracy=number("The share of patients whose likeliest class is their own."),
    n=integer("Patients."),
)
CLASSIFIER_FEATURES = Table(
    "classifier_features",
    "One row per classifier and feature that it reads.",
    name=NAME,
    layer=text("The layer."),
    feature=text("The gene, miRNA or probe."),
    p_value=number("Kruskal–Wallis (for two classes, Wilcoxon) in the training patients."),
)
CLASSIFIER_ROCS = Table(
    "classifier_rocs",
    "One row per classifier, class and point of its ROC curve in the test patients.",
    name=NAME,
    label=text("The class that counts as positive."),
    position=integer("The point's order, from 0."),
    false_positive_rate=number("One minus the specificity."),
    sensitivity=number("The share of the class that is called."),
)
