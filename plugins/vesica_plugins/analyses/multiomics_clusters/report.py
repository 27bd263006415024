"""The figures of the multi-omics autoencoder. Held-out separation stands beside the circular."""

from collections.abc import Iterator

from vesica.blocks import Block, Chart, Listing, Run
from vesica_plugins.classifiers.curves import draw_survival_panels, survival_inches
from vesica_plugins.classifiers.losses import loss_chart
from vesica_plugins.figures.scatter import draw_points

from .tables import AUTOENCODER_FITS, AUTOENCODER_INPUTS, BOTTLENECK_MAP, CLUSTER_SEPARATION

ENCODERS = {"autoencoder": "the autoencoder", "pca": "principal components"}
_PATIENTS = """select assessment as panel, s.p_value, s.endpoint, a.label, a.days, a.event
from cluster_assignments as a
join cluster_separation as s using (run_id, encoder, assessment)
where run_id = {run_id} and encoder = '{encoder}'
order by assessment"""
_SEPARATION = (
    "encoder, assessment, n, events, hazard_ratio, ci_low, ci_high, p_value, adjusted_rand, reason"
)
_SEEDS = "seed, loss, explained, has_collapsed, prognostic_units, adjusted_rand, circular_p"


def figures(run: Run) -> Iterator[Block]:
    yield Listing(
        f"{run.name}: held-out separation beside the circular one",
        run.select(CLUSTER_SEPARATION, _SEPARATION, order_by="encoder, assessment"),
        "Circular: in the patients whose outcomes chose the clusters. Held out: each patient is"
        " placed by a whole fit on the other folds; its p is approximate, as the folds share"
        " training patients. The adjusted Rand index is against the grouping itself.",
    )
    for encoder, words in ENCODERS.items():
        patients = _PATIENTS.format(run_id=run.run_id, encoder=encoder)
        inches = survival_inches(run.query(patients)["panel"].n_unique())
        yield Chart(
            f"{run.name}: clusters from {words}", patients, draw_survival_panels, inches=inches
        )
    yield Listing(
        f"{run.name}: stability across seeds",
        run.select(AUTOENCODER_FITS, _SEEDS, order_by="seed"),
        "The adjusted Rand index is against the first seed: 1 is the same clusters, 0 is chance."
        " A network has collapsed if it gives back under 1% of its input's variance.",
    )
    yield Chart(
        f"{run.name}: the prognostic units of the bottleneck",
        run.select(
            BOTTLENECK_MAP, "x, y, label, 'PC 1' as x_title, 'PC 2' as y_title", order_by="label"
        ),
        draw_points,
        "k-means always splits such a cloud, whether or not it has a gap.",
    )
    yield loss_chart(run)
    yield Listing(
        "What went in", run.select(AUTOENCODER_INPUTS, "layer, features, n", order_by="layer")
    )
