"""Find prognostic subtypes in several layers: an autoencoder, a Cox filter, then k-means.

The clusters are chosen with the outcome, so their log-rank test in these patients is circular.
Beside it stand the same recipe inside cross-validation, the same with principal components in
place of the autoencoder, and the agreement between seeds. S1 is the cluster with the lowest risk.
"""

from typing import Any

import numpy as np
import polars as pl

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort, Outcome
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_GROUPS, Table, group_rows
from vesica.vocabulary import LAYERS
from vesica_plugins.classifiers.calls import tally
from vesica_plugins.classifiers.features import Features, read_layers
from vesica_plugins.classifiers.hazards import compare_two
from vesica_plugins.classifiers.losses import TRAINING_LOSSES, loss_rows
from vesica_plugins.methods.agreement import adjusted_rand
from vesica_plugins.methods.autoencoder import Span
from vesica_plugins.methods.networks import Floats
from vesica_plugins.methods.survival.arrays import Ints, Labels
from vesica_plugins.methods.survival.kaplan_meier import log_rank
from vesica_plugins.validation.settings import settings_of

from . import tables
from .fitting import UNPLACED, Options, Training, held_out_clusters, place
from .report import figures

FEWEST_EVENTS = 10
NO_FEATURE = "no feature passed the Cox filter"
TABLES = [
    SAMPLE_GROUPS,
    TRAINING_LOSSES,
    tables.AUTOENCODER_INPUTS,
    tables.AUTOENCODER_FITS,
    tables.CLUSTER_SEPARATION,
    tables.CLUSTER_ASSIGNMENTS,
    tables.BOTTLENECK_MAP,
]


@analysis(tables=TABLES, figures=figures)
def multiomics_clusters(cohort: Cohort, options: Options) -> Result:
    layers: list[str] = [*options.layer] or [layer for layer in LAYERS if layer in cohort.layers]
    cohort, features = read_layers(cohort.analysable(options.endpoint), layers or ["expression"])
    outcome, strata = cohort.outcome(options.endpoint), settings_of(cohort)
    if outcome.event.sum() < FEWEST_EVENTS:
        raise NotApplicableError(
            f"These patients of {cohort.name} have {outcome.event.sum()} {options.endpoint} events,"
            f" and the Cox filter needs {FEWEST_EVENTS}."
        )
    held_out = held_out_clusters(features, outcome, strata, options) if options.folds else {}
    training = Training.of(features, outcome, strata, options)
    grouping, found = _fit_each_seed(cohort, training)
    components = training.components(training.span.samples)
    by_pca = place(training.clusters(components, options.seed), components)
    placings = {("autoencoder", "circular"): grouping, ("pca", "circular"): by_pca}
    placings |= {(encoder, "held-out"): labels for encoder, labels in held_out.items()}
    found |= _assessed(cohort.samples, placings, outcome, strata, options.k)
    found[tables.AUTOENCODER_INPUTS] = _inputs(features)
    named = {table: rows.with_columns(name=pl.lit(options.name)) for table, rows in found.items()}
    return Result(named, name=options.name, summary=_summary(named))


def _fit_each_seed(cohort: Cohort, training: Training) -> tuple[Ints, dict[Table, pl.DataFrame]]:
    options, (days, event, _) = training.options, training.outcome
    found, placings = {}, []
    fits: list[dict[str, Any]] = []
    for seed in range(options.seed, options.seed + options.seeds):
        network = training.autoencoder(seed)
        bottleneck = network.encode(training.span.samples)
        clusters = training.clusters(bottleneck, seed)
        placings.append(labels := place(clusters, bottleneck))
        if seed == options.seed:
            found[TRAINING_LOSSES] = loss_rows(options.name, {"autoencoder": network.losses})
            found |= _grouping(cohort, labels, bottleneck[:, clusters.kept]) if clusters else {}
        fits.append(
            {
                "seed": seed,
                "loss": options.loss,
                "explained": network.explained,
                "has_collapsed": network.has_collapsed,
                "units": bottleneck.shape[1],
                "prognostic_units": int(clusters.kept.sum()) if clusters else 0,
                "adjusted_rand": _agreement(placings[0], labels) if fits else np.nan,
                "circular_p": log_rank(labels, days, event, training.strata).p_value,
            }
        )
    return placings[0], found | {tables.AUTOENCODER_FITS: pl.DataFrame(fits)}


def _grouping(cohort: Cohort, clusters: Ints, units: Floats) -> dict[Table, pl.DataFrame]:
    x, y = Span.of(units - units.mean(axis=0)).own_coordinates[:, :2].T
    labels = _names(clusters)
    places = pl.DataFrame({"sample": cohort.samples, "label": labels, "x": x, "y": y})
    return {SAMPLE_GROUPS: group_rows(cohort.samples, "", labels), tables.BOTTLENECK_MAP: places}


def _assessed(
    samples: list[str],
    placings: dict[tuple[str, str], Ints],
    outcome: Outcome,
    strata: Labels,
    k: int,
) -> dict[Table, pl.DataFrame]:
    days, event, _ = outcome
    patients = pl.DataFrame({"sample": samples, "days": days, "event": event})
    rows, assignments = [], []
    for (encoder, assessment), labels in placings.items():
        key, placed = {"encoder": encoder, "assessment": assessment}, labels != UNPLACED
        row: dict[str, Any] = {"reason": NO_FEATURE, "p_value": np.nan}
        if placed.any():
            ends = (labels == 0) | (labels == k - 1)
            row, _ = compare_two(labels[ends] > 0, days[ends], event[ends], strata[ends])
            row["p_value"] = log_rank(*(v[placed] for v in (labels, days, event, strata))).p_value
        counts = {"n": int(placed.sum()), "events": int(event[placed].sum())}
        agreement = _agreement(placings["autoencoder", "circular"], labels)
        rows.append(key | row | counts | {"adjusted_rand": agreement})
        labelled = pl.DataFrame({**key, "label": _names(labels)}).hstack(patients)
        assignments.append(labelled.filter(placed))
    return {
        tables.CLUSTER_SEPARATION: pl.DataFrame(rows),
        tables.CLUSTER_ASSIGNMENTS: pl.concat(assignments),
    }


def _names(clusters: Ints) -> list[str]:
    return [f"S{cluster + 1}" for cluster in clusters]


def _agreement(first: Ints, second: Ints) -> float:
    both = (first != UNPLACED) & (second != UNPLACED)
    return adjusted_rand(first[both], second[both]) if both.any() else np.nan


def _inputs(features: Features) -> pl.DataFrame:
    sizes = {layer: len(names) for layer, names in features.by_layer().items()}
    rows = pl.DataFrame({"layer": list(sizes), "features": list(sizes.values())})
    return rows.with_columns(n=len(features.values))


def _summary(found: dict[Table, pl.DataFrame]) -> str:
    fit = found[tables.AUTOENCODER_FITS].row(0, named=True)
    inputs = found[tables.AUTOENCODER_INPUTS]["features"].sum()
    learned = "has collapsed" if fit["has_collapsed"] else f"gives back {fit['explained']:.0%}"
    start = f"Of {inputs:,} features, the network {learned}"
    if SAMPLE_GROUPS not in found:
        return f"{start}; {NO_FEATURE}, so there are no clusters."
    tests = found[tables.CLUSTER_SEPARATION].filter(encoder="autoencoder").drop_nans("p_value")
    p_values = ", ".join(f"{p:.2g} {how}" for how, p in tests["assessment", "p_value"].iter_rows())
    return (
        f"{start}; {fit['prognostic_units']} of {fit['units']} units are prognostic."
        f" {tally(found[SAMPLE_GROUPS]['label'])}. Log-rank p: {p_values or 'none'}."
    )
