"""The figures of a grouping across cohorts: its proportions, and a forest plot for each class."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica.blocks import Block, Chart, Listing, Run, literal
from vesica_plugins.figures.forest import forest, forest_inches
from vesica_plugins.figures.style import group_colours

from .tables import GROUP_HAZARDS, GROUP_SHARES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FOREST = """coalesce(cohort, 'Pooled')
    || case when is_simulated then ' (simulated)' else '' end as label,
  hazard_ratio, ci_low, ci_high, concat(events, ' events') as note,
  case when cohort is null then 'pooled' when not_pooled is not null then 'aside' end as kind"""


def figures(run: Run) -> Iterator[Block]:
    shares = run.select(GROUP_SHARES, "cohort, label, n, share", order_by="label, cohort")
    height = 1.3 + 0.32 * run.query(shares)["cohort"].n_unique()
    yield Chart(
        f"{run.name}: its classes in each cohort", shares, _draw_shares, inches=(7.0, height)
    )
    for label in run.query(run.select(GROUP_HAZARDS, "distinct label", order_by="1"))["label"]:
        order = "is_simulated, cohort nulls last"
        rows = run.select(GROUP_HAZARDS, _FOREST, where=f"label = {literal(label)}", order_by=order)
        yield Chart(
            f"{run.name}: {label} against {run.options['reference']}, {run.endpoint}",
            rows,
            forest,
            "A cohort with an open mark is not pooled.",
            inches=forest_inches(run.query(rows).height),
        )
    left_out = run.select(
        GROUP_HAZARDS, "label, cohort, not_pooled", where="not_pooled is not null", order_by="1, 2"
    )
    yield Listing("What is not pooled", left_out)


def _draw_shares(figure: "Figure", shares: pl.DataFrame) -> None:
    sizes = shares.group_by("cohort").agg(pl.sum("n")).sort("cohort")
    axes, left = figure.subplots(), np.zeros(sizes.height)
    for label, colour in group_colours(shares["label"]).items():
        rows = sizes.join(
            shares.filter(label=label), on="cohort", how="left", maintain_order="left"
        )
        width = rows["share"].fill_null(0).to_numpy()
        axes.barh(range(sizes.height), width, 0.7, left, color=colour, label=label)
        left = left + width
    axes.set_yticks(range(sizes.height), [f"{cohort} ({n})" for cohort, n in sizes.iter_rows()])
    axes.set(
        xlim=(0, 1), ylim=(sizes.height - 0.5, -0.5), xlabel="Share of the classified patients"
    )
    figure.legend(loc="outside upper center", ncols=6)
