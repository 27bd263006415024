"""The report blocks that the filters share."""

from typing import TYPE_CHECKING

import polars as pl

from vesica.blocks import Chart, Listing, Run
from vesica_plugins.figures.forest import forest as draw_forest
from vesica_plugins.figures.forest import forest_inches
from vesica_plugins.figures.survival import p_label
from vesica_plugins.selection.hazards import FEATURE_HAZARDS
from vesica_plugins.selection.lists import FEATURE_COUNTS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LABEL = "concat_ws(' > ', gene, other_gene) as label"
FOREST_ROWS = 30


def funnel(run: Run) -> Listing:
    counts = run.select(FEATURE_COUNTS, "stage, features", order_by="position")
    return Listing(f"{run.name}: what was left at each stage", counts)


def forest(run: Run, title: str, where: str = "") -> Chart:
    columns = f"{LABEL}, hazard_ratio, ci_low, ci_high, p_value"
    sql = run.select(FEATURE_HAZARDS, columns, where=where, order_by="p_value", limit=FOREST_ROWS)
    return Chart(
        f"{run.name}: {title[0].lower()}{title[1:]}",
        sql,
        draw_hazards,
        f"The {FOREST_ROWS} smallest p-values at most. What was chosen on these outcomes looks"
        " stronger here than it is.",
        inches=forest_inches(run.query(sql).height),
    )


def draw_hazards(figure: "Figure", rows: pl.DataFrame) -> None:
    """Rows as for `forest`, with a p_value to print beside each."""
    notes = [None if p is None else p_label(p) for p in rows["p_value"]]
    draw_forest(figure, rows.with_columns(note=pl.Series(notes, dtype=pl.String)))
