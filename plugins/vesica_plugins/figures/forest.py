"""The forest plot: ratios with their intervals, on a log scale."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.figures.lettering import cut, widest
from vesica_plugins.figures.margins import axes_within, write_beside
from vesica_plugins.figures.style import BLUE, DARK_GREY, GREY, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINE = 26  # letters of a label
_WIDEST = (1 / 32, 32)
# By the ratio that the axis spans.
_TICKS = {
    8: (0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5),
    60: (0.05, 0.2, 0.5, 1, 2, 5, 20),
    np.inf: (0.05, 0.2, 1, 5, 20),
}


def forest_inches(rows: int) -> tuple[float, float]:
    return 5.2, 0.68 + 0.32 * rows


def forest(figure: "Figure", rows: pl.DataFrame, x_label: str = "Hazard ratio") -> None:
    """Rows have label, hazard_ratio, ci_low and ci_high, top to bottom.

    Optional: `note`, printed beside the estimate; and `kind`: `pooled` is a diamond, `aside` is
    grey and open, `range` is an interval alone.
    """
    from matplotlib.ticker import FixedLocator

    labels = [_two_lines(str(label)) for label in rows["label"]]
    estimates = [_estimate(row) for row in rows.iter_rows(named=True)]
    notes = [note or "" for note in rows.get_column("note", default=[None] * rows.height)]
    right = max(widest(estimates, 8), widest(notes, 7.5))
    axes = axes_within(figure, widest(labels, 8) + 0.2, right + 0.2, rulers="x")
    limits = rows.select("hazard_ratio", "ci_low", "ci_high").cast(pl.Float64).to_numpy()
    shown = np.clip(limits[np.isfinite(limits)], *_WIDEST)
    low, high = shown.min(initial=0.7) / 1.1, shown.max(initial=1.5) * 1.1
    axes.axvline(1, color=GREY, linewidth=0.7)
    for position, row in enumerate(rows.iter_rows(named=True)):
        if row["ci_low"] is not None and row["ci_high"] is not None:
            _mark(axes, position, row)
    write_beside(axes, -0.1, enumerate(labels), ha="right", size=8, linespacing=1.0)
    # A note goes under its estimate, so that the figure fits a phone, or one column of a paper.
    beyond = axes.bbox.width / figure.dpi + 0.1
    places = [y - 0.2 * bool(note) for y, note in enumerate(notes)]
    write_beside(axes, beyond, zip(places, estimates, strict=True), size=8)
    write_beside(
        axes, beyond, ((y + 0.22, n) for y, n in enumerate(notes)), size=7.5, color=DARK_GREY
    )
    axes.set(xscale="log", xlim=(low, high), ylim=(rows.height - 0.4, -0.6), xlabel=x_label)
    ticks = next(ticks for span, ticks in _TICKS.items() if high / low < span)
    axes.xaxis.set_major_locator(FixedLocator(ticks))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines["left"].set_visible(False)


def _two_lines(label: str) -> str:
    lines = label.split("\n") if "\n" in label else textwrap.wrap(label, _LINE)
    return "\n".join(cut(line, _LINE) for line in (*lines[:1], " ".join(lines[1:])) if line)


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
    return " ".join(parts) or "not estimable"
