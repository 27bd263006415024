"""Learn a grouping with a tanh network that is pre-trained as an autoencoder, and freeze it.

It reads the grouping's marker genes, as `markers` selects them, and gives class probabilities.
`classify` applies it to any cohort.
"""

from collections.abc import Iterator

import numpy as np
from pydantic import Field, PositiveInt

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.progress import track
from vesica_plugins.analyses.markers import FEWEST_IN_CLASS, Thresholds, marker_rows
from vesica_plugins.classifiers.features import (
    Features,
    Standard,
    check_scaling,
    classes_of,
    read_layers,
)
from vesica_plugins.classifiers.frozen import TrainingOptions, freeze, measured_elsewhere, unscaled
from vesica_plugins.classifiers.losses import TRAINING_LOSSES, loss_chart, loss_rows
from vesica_plugins.methods.autoencoder import fit_pretrained_classifier
from vesica_plugins.methods.classifiers import network_arrays

FEWEST_GENES = 20


class Options(Thresholds, TrainingOptions):
    gene_sets: str | None = None
    """Read the genes of this collection of gene sets, in place of the markers."""
    hidden: list[PositiveInt] = Field(default=[600, 300, 100, 300, 600], min_length=1)
    """The size of a hidden layer; repeat it for each."""
    epochs: PositiveInt = 1000
    """Passes over the patients, as an autoencoder and again as a classifier."""
    batch_size: PositiveInt = 128
    """Patients in a step."""


def figures(run: Run) -> Iterator[Block]:
    yield loss_chart(run)


@analysis(tables=[TRAINING_LOSSES], figures=figures)
def network_classifier(cohort: Cohort, options: Options) -> Result:
    name = options.name or f"{options.groups}-network"
    cohort, features = read_layers(cohort, ["expression"], drop_undetected=False)
    classes, codes = classes_of(cohort, options.groups, FEWEST_IN_CLASS)
    labelled = cohort.take(codes >= 0)
    check_scaling(labelled, ["expression"], options.scaling, len(labelled))
    features = _inputs(cohort, features, options).rows(codes >= 0)
    values = unscaled(features, options.scaling)
    standard = Standard.of(values)
    layers, losses = fit_pretrained_classifier(
        standard(values),
        codes[codes >= 0],
        options.hidden,
        epochs=options.epochs,
        batch_size=min(options.batch_size, len(labelled)),
        rng=np.random.default_rng(options.seed),
        track=track,
    )
    # The unclassified patients too had a say in the clusters and their markers.
    model = freeze(
        name, "network", network_arrays(layers), cohort, features, classes, standard, options
    )
    sizes = "-".join(map(str, [len(features.names), *options.hidden, len(classes)]))
    summary = f"A {sizes} network, trained on {len(labelled)} patients, is frozen as {name}."
    return Result(
        {TRAINING_LOSSES: loss_rows(name, losses)}, name=name, summary=summary, models=[model]
    )


def _inputs(cohort: Cohort, features: Features, options: Options) -> Features:
    if options.gene_sets:
        genes = list(cohort.find_genes(cohort.library.genes_in(options.gene_sets)).values())
    else:
        rows = marker_rows(cohort, features, options.groups, options)
        genes = rows.filter("is_marker")["symbol"].to_list()
    chosen = features.columns(np.isin(features.names, genes))
    if len(chosen.names) < FEWEST_GENES:
        raise NotApplicableError(
            f"{cohort.name} has {len(chosen.names)} genes to learn {options.groups} from, and the"
            f" network needs {FEWEST_GENES}: raise --max-p, or give other --gene-sets."
        )
    shared = measured_elsewhere(cohort, chosen, options.measured_in)
    if shared.sum() < FEWEST_GENES:
        raise NotApplicableError(
            f"{options.measured_in} has {shared.sum()} of the {len(shared)} genes, and the network"
            f" needs {FEWEST_GENES}."
        )
    return chosen.columns(shared)
