"""Mutations: the waterfall plot of genes by patients, and the burden per patient."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica_plugins.figures import style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SEVERAL = "several"
COLOURS = {
    "missense": style.GREEN,
    "nonsense": style.VERMILION,
    "frameshift": style.BLUE,
    "in-frame indel": style.PURPLE,
    "splice site": style.ORANGE,
    "start or stop lost": style.SKY,
    SEVERAL: style.BLACK,
}
UNMUTATED = "#eeeeee"
# A narrower panel has no room for its title and its percentages.
NARROWEST = 0.08


def draw_waterfall(figure: "Figure", calls: pl.DataFrame, samples: pl.DataFrame) -> None:
    """`calls`: rank, symbol, sample, kind. `samples`: sample, label, position, mutations."""
    from matplotlib.patches import Patch

    genes = calls.unique("rank").sort("rank")["symbol"].to_list()
    groups = samples.sort("position", maintain_order=True).partition_by("position")
    widths = [max(group.height / samples.height, NARROWEST) for group in groups]
    axes = figure.subplots(
        2, len(groups), squeeze=False, width_ratios=widths, height_ratios=[4, len(genes) + 1]
    )
    # One hypermutated tumour would flatten every other bar.
    ceiling = max(np.quantile(samples["mutations"].to_numpy(), 0.99), 1)
    for (top, grid), group in zip(axes.T, groups, strict=True):
        cells = _cells(calls, group, len(genes))
        burden = group["mutations"].to_numpy()
        order = np.lexsort([-burden, *(cells[::-1] == 0)])
        _draw_grid(grid, cells[:, order])
        grid.set_yticks(range(len(genes)), genes if grid is axes[1, 0] else [], style="italic")
        top.stairs(burden[order], fill=True, color=style.GREY)
        top.set(xlim=(0, group.height), ylim=(0, ceiling), xticks=[])
        top.set_title(f"{group['label'][0]} ({group.height})", fontsize="medium")
        top.tick_params(labelleft=top is axes[0, 0])
    axes[0, 0].set_ylabel("Mutations")
    kinds = [kind for kind in COLOURS if kind in calls["kind"]]
    handles = [Patch(color=COLOURS[kind], label=kind) for kind in kinds]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(kinds))


def _cells(calls: pl.DataFrame, group: pl.DataFrame, genes: int) -> NDArray[np.int64]:
    """Genes × patients: 0, or the kind's place among the colours."""
    own = calls.join(group.with_row_index("column"), on="sample")
    codes = {kind: code for code, kind in enumerate(COLOURS, 1)}
    cells = np.zeros((genes, group.height), dtype=np.int64)
    cells[own["rank"].to_numpy(), own["column"].to_numpy()] = [codes[kind] for kind in own["kind"]]
    return cells


def _draw_grid(axes: "Axes", cells: NDArray[np.int64]) -> None:
    from matplotlib.colors import to_rgba_array

    palette = to_rgba_array([UNMUTATED, *COLOURS.values()])
    axes.imshow(palette[cells], aspect="auto", interpolation="none")
    axes.hlines(np.arange(len(cells) - 1) + 0.5, *axes.get_xlim(), color="white", linewidth=1.5)
    shares = axes.secondary_yaxis("right")
    shares.set_yticks(range(len(cells)), [f"{share:.0%}" for share in (cells > 0).mean(axis=1)])
    for part in (axes, shares):
        part.tick_params(length=0)
        part.spines[:].set_visible(False)
    axes.set_xticks([])
    axes.grid(False)


def draw_burden(figure: "Figure", rows: pl.DataFrame) -> None:
    """`value`, in rising order."""
    axes, values = figure.subplots(), rows["value"].to_numpy()
    axes.scatter(np.arange(1, len(values) + 1), values, s=8, linewidths=0, clip_on=False)
    median = float(np.median(values))
    axes.axhline(
        median, color=style.GREY, linestyle="--", linewidth=1, label=f"median {median:.3g}"
    )
    axes.set_yscale("symlog", linthresh=1)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="Samples", ylabel="Non-synonymous mutations per Mb")
    axes.set_ylim(0, 1.5 * max(values.max(), 1))
    axes.legend(loc="upper left")
