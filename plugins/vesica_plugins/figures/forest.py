"""The forest plot: ratios with their intervals, on a log scale."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.figures.style import BLUE, GREY, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDEST = (1 / 32, 32)


def forest_inches(rows: int) -> tuple[float, float]:
    return 7.0, 0.9 + 0.26 * rows


def forest(figure: "Figure", rows: pl.DataFrame, x_label: str = "Hazard ratio") -> None:
    """Rows have label, hazard_ratio, ci_low and ci_high, top to bottom.

    Optional: `note`, printed beside the estimate; and `kind`: `pooled` is a diamond, `aside` is
    grey and open, `range` is an interval alone.
    """
    axes = figure.subplots()
    limits = rows.select("hazard_ratio", "ci_low", "ci_high").cast(pl.Float64).to_numpy()
    shown = np.clip(limits[np.isfinite(limits)], *_WIDEST)
    low, high = shown.min(initial=0.7) / 1.1, shown.max(initial=1.5) * 1.1
    axes.axvline(1, color=GREY, linewidth=0.7)
    for position, row in enumerate(rows.iter_rows(named=True)):
        if row["ci_low"] is not None and row["ci_high"] is not None:
            _mark(axes, position, row)
        beside = axes.get_yaxis_transform()
        axes.text(1.03, position, _estimate(row), transform=beside, va="center", size="small")
    axes.set(xscale="log", xlim=(low, high), ylim=(rows.height - 0.4, -0.6), xlabel=x_label)
    narrow = high / low < 10
    ticks = (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5) if narrow else (0.05, 0.2, 0.5, 1, 2, 5, 20)
    inside = [tick for tick in ticks if low <= tick <= high]
    axes.set_xticks(inside, [f"{tick:g}" for tick in inside])
    axes.set_yticks(range(rows.height), rows["label"].to_list())
    axes.minorticks_off()
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _mark(axes: "Axes", y: int, row: dict[str, Any]) -> None:
    centre, low, high, kind = row["hazard_ratio"], row["ci_low"], row["ci_high"], row.get("kind")
    if kind == "pooled":
        axes.fill([low, centre, high, centre], [y, y - 0.3, y, y + 0.3], color=VERMILION)
    elif kind == "range":
        axes.plot([low, high], [y, y], color=VERMILION, linestyle=":")
    else:
        colour, face = (GREY, "white") if kind == "aside" else (BLUE, BLUE)
        axes.plot([low, high], [y, y], color=colour)
        axes.plot(centre, y, "s", color=colour, markerfacecolor=face, markersize=5)


def _estimate(row: dict[str, Any]) -> str:
    parts = [] if row["hazard_ratio"] is None else [f"{row['hazard_ratio']:.2f}"]
    if row["ci_low"] is not None and row["ci_high"] is not None:
        parts.append(f"({row['ci_low']:.2f}–{row['ci_high']:.2f})".replace("(0.00", "(<0.01"))
    return "  ".join(filter(None, [" ".join(parts) or "not estimable", row.get("note")]))
