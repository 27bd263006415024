"""Scatter plots: samples on a map, pairs of numbers, and ROC curves of two classes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.panels import each_panel
from vesica_plugins.figures.style import BLUE, LIGHT_GREY, VERMILION, group_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAIR_COLUMNS = 3


def draw_points(figure: Figure, rows: pl.DataFrame, legend: str = "") -> None:
    """Columns: x, y, x_title, y_title, label. Classes take their colours in the rows' order."""
    axes = figure.subplots()
    labels = rows["label"].drop_nulls().unique(maintain_order=True).to_list()
    colour_of = group_colours(labels) | {None: LIGHT_GREY if labels else BLUE}
    # Shuffled, so that no class hides the others.
    mixed = rows.sample(fraction=1, shuffle=True, seed=0)
    colours = [colour_of[label] for label in mixed["label"]]
    axes.scatter(mixed["x"], mixed["y"], 14, colours, alpha=0.8, lw=0, rasterized=True)
    axes.set(xlabel=rows["x_title"][0], ylabel=rows["y_title"][0])
    if labels:
        for label, colour in colour_of.items():
            if n := rows["label"].eq_missing(label).sum():
                axes.scatter([], [], 20, colour, label=f"{label or 'no class'} ({n})")
        axes.legend(title=legend, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)


def draw_pairs(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: panel (the name of y), note, x_title, x, y. The line is that of least squares."""
    for axes, panel in each_panel(figure, rows, PAIR_COLUMNS, title_width=36):
        x, y = panel["x"].to_numpy(), panel["y"].to_numpy()
        axes.scatter(x, y, 8, BLUE, alpha=0.5, lw=0, rasterized=True)
        ends = np.array([x.min(), x.max()])
        axes.plot(ends, np.polynomial.Polynomial.fit(x, y, 1)(ends), color=VERMILION, linewidth=1.2)
        axes.set_xlabel(panel["x_title"][0])


def draw_binary_roc(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: curve (its legend), false_positive_rate, true_positive_rate."""
    axes = figure.subplots()
    for curve in rows.partition_by("curve", maintain_order=True):
        points = curve.sort("false_positive_rate", "true_positive_rate")
        axes.plot(
            points["false_positive_rate"], points["true_positive_rate"], label=curve["curve"][0]
        )
    axes.plot([0, 1], [0, 1], ":", color="0.5", linewidth=0.8)
    axes.set(xlabel="1 − specificity", ylabel="Sensitivity", xlim=(0, 1), ylim=(0, 1.01))
    figure.legend(loc="outside lower center", fontsize=7)
