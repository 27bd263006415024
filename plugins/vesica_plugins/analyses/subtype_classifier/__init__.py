"""Learn a grouping with a random forest, naive Bayes, kNN or AdaBoost, and freeze the best.

The patients are split once. In the training part the algorithms are compared by repeated
cross-validation, with each layer's top features selected inside every fold. The best is frozen for
`classify`, and tested on the other part, whose calls become the grouping NAME-test.
"""

from typing import get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from scipy.special import chdtrc

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_GROUPS, Table, group_rows
from vesica_plugins.classifiers.calls import call
from vesica_plugins.classifiers.features import (
    Features,
    LayerName,
    Standard,
    check_scaling,
    classes_of,
    read_layers,
)
from vesica_plugins.classifiers.frozen import TrainingOptions, freeze, measured_elsewhere, unscaled
from vesica_plugins.methods import classifiers
from vesica_plugins.methods.stratified_folds import stratified_folds

from .report import figures
from .selection import Indices, cross_validate, performance, rank_statistics, strongest
from .tables import CLASSIFIER_FEATURES, CLASSIFIER_PERFORMANCE, CLASSIFIER_ROCS

FEWEST_IN_CLASS = 5
FEWEST_FEATURES = 5


class Options(TrainingOptions):
    layer: list[LayerName] = Field(default=["expression"], min_length=1)
    """A layer to learn from; may be repeated."""
    algorithm: list[classifiers.Supervised] = Field(
        default=list(get_args(classifiers.Supervised)), min_length=1
    )
    """An algorithm to try; may be repeated."""
    top_genes: PositiveInt = 100
    """How many features to select from expression."""
    top_others: PositiveInt = 50
    """How many from each other layer."""
    split: int = Field(5, ge=2, le=20)
    """One patient in this many is set aside for the test: 5 is a 4:1 split."""
    folds: int = Field(10, ge=2)
    """Folds of the cross-validation; fewer where a class is too small to be in each."""
    repeats: int = Field(10, ge=1, le=100)
    """Its repeats."""


@analysis(
    tables=[SAMPLE_GROUPS, CLASSIFIER_PERFORMANCE, CLASSIFIER_FEATURES, CLASSIFIER_ROCS],
    figures=figures,
)
def subtype_classifier(cohort: Cohort, options: Options) -> Result:
    name = options.name or f"{options.groups}-classifier"
    labelled = cohort.take(classes_of(cohort, options.groups, FEWEST_IN_CLASS)[1] >= 0)
    labelled, features = read_layers(labelled, options.layer)
    check_scaling(labelled, options.layer, options.scaling, len(labelled))
    classes, labels = classes_of(labelled, options.groups, FEWEST_IN_CLASS)
    rng = np.random.default_rng(options.seed)
    seen = stratified_folds(labels, options.split, rng) != 0
    columns, statistics, compared = _compare(
        labelled, features.rows(seen), labels[seen], options, rng
    )
    features, best = features.columns(columns), compared["algorithm"][0]
    values = unscaled(features, options.scaling)
    standard = Standard.of(values[seen])
    arrays = classifiers.fit(best, standard(values[seen]), labels[seen], options.seed)
    predicted = classifiers.probabilities(best, arrays, standard(values[~seen]))
    tested = {"algorithm": best, "assessment": "test", "n": len(predicted)}
    tested |= performance(predicted, labels[~seen])
    p_values = chdtrc(len(classes) - 1, statistics.astype(np.float64))
    tables = {
        CLASSIFIER_PERFORMANCE: pl.concat(
            [compared, pl.DataFrame([tested])], how="diagonal_relaxed"
        ).with_columns(is_chosen=pl.col("algorithm") == best),
        CLASSIFIER_FEATURES: pl.DataFrame(
            {"layer": features.layers, "feature": features.names, "p_value": p_values}
        ),
        CLASSIFIER_ROCS: _roc_rows(predicted, labels[~seen], classes),
    }
    named: dict[Table, pl.DataFrame] = {
        t: rows.with_columns(name=pl.lit(name)) for t, rows in tables.items()
    }
    calls = call(classes, predicted, options.min_probability)
    named[SAMPLE_GROUPS] = group_rows(
        labelled.take(~seen).samples, f"{name}-test", calls, predicted.max(axis=1)
    )
    model = freeze(name, best, arrays, labelled, features, classes, standard, options)
    summary = (
        f"{best} on {len(columns)} features is frozen as {name}: AUC {compared['auc'][0]:.2f}"
        f" cross-validated, {tested['auc']:.2f} in {len(predicted)} test patients."
    )
    return Result(named, name=name, summary=summary, models=[model])


def _compare(
    cohort: Cohort, training: Features, labels: Indices, options: Options, rng: np.random.Generator
) -> tuple[Indices, NDArray[np.float32], pl.DataFrame]:
    """The columns that all training patients select, their statistics, and the algorithms."""
    count = min(options.folds, int(np.bincount(labels).min()))
    dealt = [stratified_folds(labels, count, rng) for _ in range(options.repeats)]
    folds = np.array([fold_of != fold for fold_of in dealt for fold in range(count)])
    statistics = rank_statistics(training, labels, np.vstack([folds, np.ones_like(folds[0])]))
    layers = {str(layer): np.flatnonzero(training.layers == layer) for layer in options.layer}
    top = dict.fromkeys(layers, options.top_others) | {"expression": options.top_genes}
    selected = [strongest(column, layers, top) for column in statistics.T]
    ever = np.unique(np.concatenate(selected))
    usable = ever[measured_elsewhere(cohort, training.columns(ever), options.measured_in)]
    *in_folds, final = (columns[np.isin(columns, usable)] for columns in selected)
    if options.measured_in and len(final) < FEWEST_FEATURES:
        raise NotApplicableError(
            f"{options.measured_in} has {len(final)} of the {len(selected[-1])} selected features,"
            f" and {FEWEST_FEATURES} are needed."
        )
    compared = cross_validate(
        training, labels, folds, in_folds, options.algorithm, options.scaling, options.seed
    )
    rows = compared.with_columns(assessment=pl.lit("cross-validated"), n=len(labels))
    return final, statistics[final, -1], rows


def _roc_rows(predicted: NDArray[np.float64], labels: Indices, classes: list[str]) -> pl.DataFrame:
    from sklearn.metrics import roc_curve

    curves = []
    # Of two classes, the first's curve is the mirror of the second's.
    for label in range(len(classes) == 2, len(classes)):
        x, y, _ = roc_curve(labels == label, predicted[:, label])
        curve = {"label": classes[label], "false_positive_rate": x, "sensitivity": y}
        curves.append(pl.DataFrame(curve).with_row_index("position"))
    return pl.concat(curves)
