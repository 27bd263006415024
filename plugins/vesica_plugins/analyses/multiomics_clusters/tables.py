"""The result tables of the multi-omics autoencoder."""

from vesica.tables import Table, flag, integer, number, text
from vesica_plugins.classifiers.hazards import hazard_columns

NAME = text("The grouping.")
ENDPOINT = text("The endpoint that the clusters were chosen with.")
ENCODER = text("autoencoder, or pca with as many components as the bottleneck has units.")
ASSESSMENT = text(
    "circular: the patients whose outcomes chose the clusters. held-out: each patient placed by a"
    " whole fit, scaling and network included, on the other folds."
)

AUTOENCODER_INPUTS = Table(
    "autoencoder_inputs",
    "One row per multi-omics clustering and layer that went into it.",
    name=NAME,
    layer=text("The layer."),
    features=integer("Its features that vary, and are detected in 80% of the patients."),
    n=integer("Patients with every layer and the outcome."),
)
AUTOENCODER_FITS = Table(
    "autoencoder_fits",
    "One row per multi-omics clustering and seed. The first seed's clusters are the grouping.",
    name=NAME,
    endpoint=ENDPOINT,
    seed=integer("The seed."),
    loss=text("squared or as-printed."),
    explained=number("The share of the input's variance that the network gives back."),
    has_collapsed=flag("Whether that share is under 1%."),
    units=integer("Units of the bottleneck."),
    prognostic_units=integer("Of those, the ones that passed the Cox filter."),
    adjusted_rand=number("Agreement with the first seed's clusters; NULL for that seed."),
    circular_p=number("The log-rank test between the clusters, which is circular."),
)
CLUSTER_SEPARATION = Table(
    "cluster_separation",
    "One row per multi-omics clustering, encoder and assessment: how far survival differs.",
    name=NAME,
    endpoint=ENDPOINT,
    encoder=ENCODER,
    assessment=ASSESSMENT,
    **hazard_columns("Of the cluster with the highest risk in training, against the lowest."),
    adjusted_rand=number("Agreement with the grouping."),
)
CLUSTER_ASSIGNMENTS = Table(
    "cluster_assignments",
    "One row per multi-omics clustering, encoder, assessment and patient who was placed.",
    name=NAME,
    endpoint=ENDPOINT,
    encoder=ENCODER,
    assessment=ASSESSMENT,
    sample=text("The sample."),
    label=text("S1 is the cluster with the lowest risk in training."),
    days=number("Days of follow-up."),
    event=flag("Whether it ended in the event."),
)
BOTTLENECK_MAP = Table(
    "bottleneck_map",
    "One row per multi-omics clustering and sample: principal components of the prognostic units.",
    name=NAME,
    sample=text("The sample."),
    label=text("Its cluster."),
    x=number("The first component."),
    y=number("The second."),
)
