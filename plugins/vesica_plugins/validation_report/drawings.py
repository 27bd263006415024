"""The figures that only a validation has."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures import survival
from vesica_plugins.figures.style import (
    BLUE,
    DIVERGING,
    GREEN,
    GREY,
    LIGHT_GREY,
    VERMILION,
    group_colours,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MODELS = {
    "signature": ("Signature, frozen", VERMILION, "-", "o"),
    "clinical": ("Clinical model, apparent", BLUE, "--", "s"),
    "nomogram": ("Nomogram, apparent", GREEN, "-.", "^"),
    "all": ("Treat all", GREY, ":", ""),
}


def roc_by_horizon(figure: "Figure", curves: pl.DataFrame, areas: pl.DataFrame) -> None:
    area_of = {(metric, days): rest for metric, days, *rest in areas.iter_rows()}
    is_mixed = curves["setting"].n_unique() > 1

    def label(estimator: str, days: float, setting: str) -> str:
        name = survival.horizon_label(days) + ", survivalROC" * (estimator == "km")
        area, low, high = area_of.get(("auc_km" if estimator == "km" else "auc", days), [None] * 3)
        if is_mixed or area is None:
            return name + f", {setting}" * is_mixed
        return f"{name}: AUC {area:.2f}" + ("" if low is None else f" ({low:.2f}–{high:.2f})")

    labels = [label(*key) for key in curves.select("estimator", "horizon_days", "setting").rows()]
    survival.roc(figure, curves.with_columns(label=pl.Series(labels)))


def _by_horizon(figure: "Figure", rows: pl.DataFrame) -> Iterator[tuple["Axes", pl.DataFrame]]:
    """A panel a horizon, with one legend beside them all."""
    horizons = rows.partition_by("horizon_days", maintain_order=True)
    [panels] = figure.subplots(1, len(horizons), sharey=True, squeeze=False)
    for axes, part in zip(panels, horizons, strict=True):
        axes.set_title(survival.horizon_label(part["horizon_days"][0]))
        yield axes, part
    lines = {
        line.get_label(): line for axes in panels for line in axes.get_legend_handles_labels()[0]
    }
    figure.legend(handles=list(lines.values()), loc="outside upper center", ncols=len(panels) + 1)


def calibration(figure: "Figure", rows: pl.DataFrame) -> None:
    for axes, part in _by_horizon(figure, rows):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        for (model,), points in part.drop_nulls("observed").group_by("model", maintain_order=True):
            name, colour, line, marker = _MODELS[model]
            x, y, low, high = (
                points.select("predicted", "observed", "ci_low", "ci_high").to_numpy().T
            )
            axes.vlines(x, low, high, color=colour, linewidth=0.7, alpha=0.7)
            axes.plot(x, y, line + marker, color=colour, label=name, markersize=3.5, linewidth=1)
        axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Predicted risk")
    figure.axes[0].set_ylabel("Observed risk")


def decision_curves(figure: "Figure", rows: pl.DataFrame) -> None:
    top = np.nanmax(rows["net_benefit"].to_numpy(), initial=0.05)
    for axes, part in _by_horizon(figure, rows):
        axes.axhline(0, color="black", linewidth=0.6)
        for (model,), points in part.group_by("model", maintain_order=True):
            name, colour, line, _ = _MODELS[model]
            x, y = points.select("threshold", "net_benefit").to_numpy().T
            axes.plot(x, y, line, color=colour, label=name, linewidth=1.1)
        axes.set(xlim=(0, 1), ylim=(-0.15 * top, 1.05 * top), xlabel="Threshold risk")
    figure.axes[0].set_ylabel("Net benefit")


def risk_plot(
    figure: "Figure", patients: pl.DataFrame, genes: pl.DataFrame, cutoff: float | None
) -> None:
    names = genes["gene"].unique(maintain_order=True).to_list()
    heights = [1.2, 1.5, 0.25 + 0.12 * len(names)][: 3 if names else 2]
    scores, times, *heat = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    colours = group_colours(patients["label"])
    for (label,), group in patients.group_by("label", maintain_order=True):
        x, y = group.select("position", "score").to_numpy().T
        scores.plot(x, y, ".", color=colours[label], label=label, markersize=3)
    if cutoff is not None:
        scores.axhline(cutoff, color=GREY, linewidth=0.6, linestyle="--")
    unit, days_per = survival.time_unit(patients["days"].to_numpy().max())
    for label, marker, colour in (("censored", "o", GREY), ("event", "x", "black")):
        chosen = patients.filter(pl.col("event") == (label == "event"))
        x, y = chosen.select("position", pl.col("days") / days_per).to_numpy().T
        times.plot(x, y, marker, color=colour, label=label, markersize=2.8, mew=0.6, mfc="none")
    for axes, label in ((scores, "Score"), (times, unit)):
        axes.set_ylabel(label)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, markerscale=1.6)
    for axes in heat:
        cells = genes["z_score"].to_numpy().reshape(len(names), -1)
        image = axes.imshow(
            cells, DIVERGING, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none"
        )
        axes.set_yticks(range(len(names)), names, size=7)
        scale = axes.inset_axes((1.02, 0.05, 0.015, min(0.9, 8 / len(names))))
        figure.colorbar(image, cax=scale, label="z-score", ticks=[-2, 0, 2])
    (heat or [times])[0].set_xlabel("Patients, by score")


def chance(figure: "Figure", random: pl.DataFrame, own: pl.DataFrame) -> None:
    axes, estimates = figure.subplots(), dict(own.rows())
    values = random["c_index"].drop_nulls().to_numpy()
    heights, edges = np.histogram(values, 40)
    axes.stairs(heights, edges, fill=True, color=LIGHT_GREY)
    if estimates.get("null_percentile") is not None:
        label = f"This signature: percentile {estimates['null_percentile']:.1f}"
        axes.axvline(estimates["c_index"], color=VERMILION, label=label)
        figure.legend(loc="outside upper center")
    axes.set(xlabel="Harrell's C", ylabel="Random signatures")


def nomogram(figure: "Figure", ticks: pl.DataFrame) -> None:
    axes = figure.subplots()
    most = ticks.filter(pl.col("kind") == "total")["points"].to_numpy().max()
    scales = [("Points", [str(points) for points in range(0, 101, 10)], np.linspace(0, 1, 11))]
    for rows in ticks.partition_by("position", maintain_order=True):
        places = rows["points"].to_numpy() / (100 if rows["kind"][0] == "variable" else most)
        scales.append((rows["axis"][0], rows["label"].to_list(), places))
    for y, (_, labels, places) in enumerate(scales):
        axes.plot(places, np.full(len(places), y), "-|", color="black", lw=0.8, mew=0.8, ms=5)
        free_from = [-1.0, -1.0]  # above the line, and below it
        for label, x in zip(labels, places, strict=True):
            half = 0.006 * len(label) + 0.003
            side = next((side for side in (0, 1) if x - half > free_from[side]), None)
            if side is not None:
                axes.text(x, y + (-0.3, 0.34)[side], label, ha="center", va="center", size=7.5)
                free_from[side] = x + half
    axes.set_yticks(range(len(scales)), [title for title, _, _ in scales])
    axes.set(xlim=(-0.04, 1.04), ylim=(len(scales) - 0.4, -0.7), xticks=[], frame_on=False)
    axes.tick_params(length=0)
