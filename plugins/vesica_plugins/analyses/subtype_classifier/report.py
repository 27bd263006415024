"""The figures of a supervised classifier: the algorithms compared, and the test's ROC curves."""

from collections.abc import Iterator

from vesica.blocks import Block, Chart, Listing, Run
from vesica_plugins.figures.survival import roc

from .tables import CLASSIFIER_FEATURES, CLASSIFIER_PERFORMANCE, CLASSIFIER_ROCS


def figures(run: Run) -> Iterator[Block]:
    yield Listing(
        f"{run.name}: the algorithms",
        run.select(
            CLASSIFIER_PERFORMANCE,
            "assessment, algorithm, is_chosen, auc, auc_sd, accuracy, n",
            order_by="assessment, auc desc",
        ),
        "These say how well the grouping can be learned, and nothing of its worth.",
    )
    auc = run.query(run.select(CLASSIFIER_PERFORMANCE, "auc", where="assessment = 'test'")).item()
    yield Chart(
        f"{run.name}: ROC in the test patients",
        run.select(
            CLASSIFIER_ROCS,
            "label, sensitivity, 1 - false_positive_rate as specificity",
            order_by="label, position",
        ),
        roc,
        "Each class against the rest." + (f" AUC {auc:.3f}." if auc is not None else ""),
        inches=(3.8, 3.8),
    )
    yield Listing(
        f"{run.name}: the strongest features",
        run.select(
            CLASSIFIER_FEATURES, "layer, feature, p_value", order_by="p_value, feature", limit=10
        ),
    )
