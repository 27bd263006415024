"""The cells of a run's heat map, stored so that the report can draw it from results alone."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from vesica.blocks import Chart, Run
from vesica.tables import Table, integer, number, text
from vesica_plugins.explain.variables import codes
from vesica_plugins.figures.heatmap import draw_heatmap
from vesica_plugins.methods.row_tests import z_scores

MOST_ROWS = 40

HEATMAP_CELLS = Table(
    "heatmap_cells",
    "One row per cell of a run's heat map: its most telling features, by sample.",
    feature=text("The gene, other feature or score."),
    sample=text("The sample."),
    label=text("The sample's class."),
    y=integer("The feature's place, from the top."),
    x=integer("The sample's place, from the left."),
    value=number("Standard deviations from the feature's mean."),
)


def heatmap_rows(
    features: Sequence[str], samples: Sequence[str], values: ArrayLike, classes: pl.Series
) -> pl.DataFrame:
    """Samples go by class. Features go by the class in which they are highest."""
    code = codes(classes)
    columns = np.argsort(code, kind="stable")[(code < 0).sum() :]
    z = z_scores(np.asarray(values)[:, columns])
    means = [np.nan_to_num(z[:, code[columns] == k]).mean(axis=1) for k in np.unique(code[columns])]
    rows = np.argsort(np.argmax(means, axis=0), kind="stable")
    y, x = np.indices(z.shape).reshape(2, -1)
    return pl.DataFrame(
        {
            "feature": pl.Series(features, dtype=pl.String).gather(rows[y]),
            "sample": pl.Series(samples).gather(columns[x]),
            "label": classes.cast(pl.String).gather(columns[x]),
            "y": y,
            "x": x,
            "value": z[rows].ravel(),
        }
    )


def heatmap_chart(run: Run, title: str) -> Chart:
    return Chart(
        title,
        run.select(HEATMAP_CELLS, "feature, label, x, y, value"),
        draw_heatmap,
        "Rows were chosen for differing between these classes, so the contrast flatters them.",
        inches=(9.0, 6.2),
    )
