"""Classifiers and survival learners, fitted on half of the patients and applied to the rest."""

from dataclasses import replace

import numpy as np

from benchmarks.methods.case import LIBRARY, Case, Data, correlated, size, within
from vesica_plugins.discovery.learners import GENES_FOR_TREES, SMALLEST_LEAF, TIME_BANDS, TREES
from vesica_plugins.methods import classifiers
from vesica_plugins.methods.centroids import centroid_correlations
from vesica_plugins.methods.ridge_cox import ridge_path
from vesica_plugins.reference_matrix import reference_matrix

PENALTIES = 10_000, 3000, 1000, 300


def centroids(data: Data) -> Case:
    published = reference_matrix(data.cohort.library, "consensus-mibc")
    genes = list(data.cohort.find_genes(published.features))
    x, means = (m.values.astype(float) for m in (data.cohort.genes(genes), published.rows(genes)))
    job, given = f"Nearest centroid, {size(x)}", {"x": x, "centroids": means}
    return Case(job, "R's cor", lambda: centroid_correlations(x, means), given, within(1e-10, "r"))


def _halves(data: Data, genes: int) -> tuple[np.ndarray, np.ndarray]:
    x = data.most_variable(genes).T
    return np.ascontiguousarray(x[::2]), np.ascontiguousarray(x[1::2])


def _classifier(data: Data, algorithm: classifiers.Supervised, title: str, peer: str) -> Case:
    (train, test), labels = _halves(data, 500), data.subtypes[::2]

    def ours() -> np.ndarray:
        model = classifiers.fit(algorithm, train, labels, 0)
        return classifiers.probabilities(algorithm, model, test)

    given = {"train": train, "test": test, "labels": labels}
    job, goal = f"{title}, {size(train.T)}", LIBRARY if algorithm == "random-forest" else 2
    return Case(job, peer, ours, given, correlated(0.97, "probabilities"), goal)


def forest(data: Data) -> Case:
    return _classifier(data, "random-forest", "Random forest (scikit-learn)", "ranger")


def naive_bayes(data: Data) -> Case:
    return _classifier(data, "naive-bayes", "Naive Bayes", "e1071")


def neighbours(data: Data) -> Case:
    return _classifier(data, "knn", "Five nearest neighbours", "caret")


def adaboost(data: Data) -> Case:
    from sklearn.ensemble import AdaBoostClassifier

    (train, test), labels = _halves(data, 500), data.subtypes[::2]
    case = _classifier(data, "adaboost", "AdaBoost", "scikit-learn")
    return replace(case, theirs=lambda: AdaBoostClassifier().fit(train, labels).predict_proba(test))


def ridge_cox(data: Data) -> Case:
    (train, test), (days, event, _) = _halves(data, 2000), data.cohort.outcome("os")
    days, event = days[::2], event[::2]
    return Case(
        f"Ridge Cox, {len(PENALTIES)} penalties, {size(train.T)}",
        "glmnet",
        lambda: test @ ridge_path(train.T, days, event, PENALTIES).T,
        {"train": train, "test": test, "days": days, "event": event, "penalties": PENALTIES},
        correlated(0.999, "risks"),
    )


def survival_forest(data: Data) -> Case:
    """With the follow-up cut into bands, as `discover` cuts it."""
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    (train, test), (days, event, _) = _halves(data, GENES_FOR_TREES), data.cohort.outcome("os")
    edges = np.quantile(days[event], np.linspace(0, 1, TIME_BANDS + 1)[1:-1])
    bands, event = np.searchsorted(edges, days[::2]) + 1.0, event[::2]
    model = RandomSurvivalForest(
        TREES, min_samples_leaf=SMALLEST_LEAF, low_memory=True, random_state=0
    )
    given = {"train": train, "test": test, "days": bands, "event": event}
    return Case(
        f"Survival forest (scikit-survival), {size(train.T)}",
        "ranger",
        lambda: model.fit(train, Surv.from_arrays(event, bands)).predict(test),
        given | {"trees": TREES, "leaf": SMALLEST_LEAF},
        correlated(0.7, "risks from other random trees"),
        LIBRARY,
    )


CASES = centroids, forest, naive_bayes, neighbours, adaboost, ridge_cox, survival_forest
