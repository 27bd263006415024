"""The figures that only a validation has."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.durations import horizon_label
from vesica_plugins.figures import survival
from vesica_plugins.figures.lettering import cut, widest
from vesica_plugins.figures.margins import LEFT, axes_within, inches_of, write_beside
from vesica_plugins.figures.style import (
    BLUE,
    GREEN,
    GREY,
    LIGHT_GREY,
    VERMILION,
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
        name = horizon_label(days) + ", survivalROC" * (estimator == "km")
        area, low, high = area_of.get(("auc_km" if estimator == "km" else "auc", days), [None] * 3)
        if is_mixed or area is None:
            return name + f", {setting}" * is_mixed
        return f"{name}: AUC {area:.2f}" + ("" if low is None else f" ({low:.2f}–{high:.2f})")

    labels = [label(*key) for key in curves.select("estimator", "horizon_days", "setting").rows()]
    survival.roc(figure, curves.with_columns(label=pl.Series(labels)))


def horizons_inches(rows: pl.DataFrame) -> tuple[float, float]:
    return max(4.2, 0.6 + 2.7 * rows["horizon_days"].n_unique()), 3.2


def _by_horizon(figure: "Figure", rows: pl.DataFrame) -> Iterator[tuple["Axes", pl.DataFrame]]:
    """A panel a horizon, under one legend. They have one scale, which the first one shows."""
    horizons = rows.partition_by("horizon_days", maintain_order=True)
    each = (inches_of(figure)[0] - LEFT) / len(horizons)
    for number, part in enumerate(horizons):
        after = len(horizons) - 1 - number
        axes = axes_within(
            figure,
            LEFT + each * number,
            0.3 + each * after,
            top=0.6,
            rulers="x" if number else "xy",
        )
        axes.set_title(horizon_label(part["horizon_days"][0]), y=1)
        yield axes, part
    lines = {
        line.get_label(): line
        for axes in figure.axes
        for line in axes.get_legend_handles_labels()[0]
    }
    figure.legend(handles=list(lines.values()), loc="upper left", ncols=len(horizons) + 1)


def calibration(figure: "Figure", rows: pl.DataFrame) -> None:
    for axes, part in _by_horizon(figure, rows):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        for (model,), points in part.drop_nulls("observed").group_by("model", maintain_order=True):
            name, colour, line, marker = _MODELS[model]
            x, y, low, high = (
                points.select("predicted", "observed", "ci_low", "ci_high").to_numpy().T
            )
            # The signature is what is on trial, so the apparent models stay behind it.
            look: dict[str, Any] = {"zorder": 3} if model == "signature" else {"alpha": 0.55}
            axes.vlines(x, low, high, linewidth=0.6, color=colour, **look)
            axes.plot(
                x, y, line + marker, label=name, markersize=3.5, linewidth=1, color=colour, **look
            )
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


def chance(figure: "Figure", random: pl.DataFrame, own: pl.DataFrame) -> None:
    axes, estimates = axes_within(figure, top=0.35), dict(own.rows())
    values = random["c_index"].drop_nulls().to_numpy()
    heights, edges = np.histogram(values, 40)
    axes.stairs(heights, edges, fill=True, color=LIGHT_GREY)
    if estimates.get("null_percentile") is not None:
        label = f"This signature: percentile {estimates['null_percentile']:.1f}"
        axes.axvline(estimates["c_index"], color=VERMILION, label=label)
        figure.legend(loc="upper center")
    axes.set(xlabel="Harrell's C", ylabel="Random signatures")


def nomogram(figure: "Figure", ticks: pl.DataFrame) -> None:
    most = ticks.filter(pl.col("kind") == "total")["points"].to_numpy().max()
    scales = [("Points", [str(points) for points in range(0, 101, 10)], np.linspace(0, 1, 11))]
    for rows in ticks.partition_by("position", maintain_order=True):
        places = rows["points"].to_numpy() / (100 if rows["kind"][0] == "variable" else most)
        scales.append((rows["axis"][0], rows["label"].to_list(), places))
    titles = [cut(title, 40) for title, _, _ in scales]
    axes = axes_within(figure, widest(titles, 9) + 0.15, bottom=0.05, top=0.05, rulers="")
    a_letter = 0.065 * figure.dpi / axes.bbox.width * 1.08
    for y, (_, labels, places) in enumerate(scales):
        axes.plot(places, np.full(len(places), y), "-|", color="black", lw=0.8, mew=0.8, ms=5)
        free_from = [-1.0, -1.0]  # above the line, and below it
        for label, x in zip(labels, places, strict=True):
            half = a_letter * (len(label) + 0.5) / 2
            side = next((side for side in (0, 1) if x - half > free_from[side]), None)
            if side is not None:
                axes.text(x, y + (-0.24, 0.28)[side], label, ha="center", va="center", size=7.5)
                free_from[side] = x + half
    write_beside(axes, -0.05, enumerate(titles), ha="right")
    axes.set(xlim=(-0.04, 1.04), ylim=(len(scales) - 0.4, -0.7))
    axes.set_axis_off()
