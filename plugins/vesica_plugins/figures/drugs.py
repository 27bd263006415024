"""Drug activity in cell lines, and the accuracy of the models fitted on them."""

from typing import TYPE_CHECKING

import polars as pl

from vesica_plugins.figures.lettering import short_names
from vesica_plugins.figures.scatter import draw_pairs
from vesica_plugins.figures.style import BLUE, LIGHT_GREY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREDICTIVE = {True: (BLUE, "predicts held-out lines"), False: (LIGHT_GREY, "does not")}


def draw_accuracy(figure: "Figure", models: pl.DataFrame) -> None:
    """drug, cv_r, is_predictive; the best first."""
    axes, models = figure.subplots(), models.with_row_index("row")
    for is_predictive, (colour, label) in PREDICTIVE.items():
        rows = models.filter(pl.col("is_predictive") == is_predictive)
        if rows.height:
            bars = axes.barh(rows["row"], rows["cv_r"].fill_null(0), color=colour, label=label)
            axes.bar_label(bars, fmt="{:.2f}", padding=2, fontsize="small")
    axes.set_yticks(models["row"], short_names(models["drug"].to_list(), 30))
    lowest = models["cv_r"].fill_null(0).to_numpy().min()
    axes.set(xlabel="Cross-validated r", xlim=(lowest - 0.15 if lowest < 0 else 0, 1))
    axes.set_ylim(models.height - 0.4, -0.6)
    figure.legend(loc="outside upper center", ncols=2)


def draw_activity(figure: "Figure", pairs: pl.DataFrame, points: pl.DataFrame) -> None:
    """`pairs`: subject, drug, r, fdr. `points`: subject, drug, value, activity."""
    notes = [f"r = {r:.2f}, FDR {fdr:.2g}" for r, fdr in pairs.select("r", "fdr").iter_rows()]
    rows = pairs.with_columns(note=pl.Series(notes)).join(
        points, on=["subject", "drug"], maintain_order="left"
    )
    panel = pl.format("{} and {}", "subject", "drug")
    draw_pairs(figure, rows.select("note", panel=panel, x_title="subject", x="value", y="activity"))
    figure.supylabel("Drug activity (higher is more sensitive)", fontsize="medium")
