"""Groups' mean percentiles in many scores, on a circle."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.figures.cell_types import cell_label
from vesica_plugins.figures.style import GREY, LIGHT_GREY, group_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_SPOKES = 28


def draw_radar(figure: "Figure", rows: pl.DataFrame) -> None:
    """name, label, position, n, percentile, fdr."""
    scores = rows.unique("name").sort("fdr", "name", nulls_last=True).head(MOST_SPOKES).sort("name")
    rows = rows.join(scores, on="name", how="semi").with_columns(shift=pl.col("percentile") - 50)
    angles = np.linspace(0, 2 * np.pi, scores.height + 1)
    axes: Any = figure.add_subplot(projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
    groups = rows.sort("position", "name").partition_by("position")
    colours = group_colours(group["label"][0] for group in groups)
    for group, colour in zip(groups, colours.values(), strict=True):
        label, means = group["label"][0], np.resize(group["shift"].to_numpy(), len(angles))
        legend = f"{label} ({group['n'].to_numpy().max()})"
        axes.plot(angles, means, "o-", markersize=3, color=colour, label=legend)
        axes.fill(angles, means, color=colour, alpha=0.1)
    reach = max(np.abs(rows["shift"].fill_null(0).to_numpy()).max(), 5)
    axes.set_ylim(-1.8 * reach, 1.15 * reach)
    step = 5 * max(int(reach / 6), 1)
    axes.set_yticks(
        [-step, 0, step], [str(50 - step), "50", str(50 + step)], color=GREY, size="small"
    )
    axes.set_rlabel_position(np.degrees(angles[1]) / 4)
    axes.set_xticks(angles[:-1], [])
    axes.grid(True, color=LIGHT_GREY, linewidth=0.6)
    for angle, (name, fdr) in zip(angles, scores.select("name", "fdr").iter_rows(), strict=False):
        is_left, degrees = angle > np.pi, 90 - np.degrees(angle)
        axes.text(
            angle,
            1.25 * reach,
            cell_label(name) + (" *" if fdr is not None and fdr < 0.05 else ""),
            rotation=degrees + 180 * is_left,
            rotation_mode="anchor",
            ha="right" if is_left else "left",
            va="center",
            fontsize="small",
        )
    figure.legend(loc="outside upper right")
