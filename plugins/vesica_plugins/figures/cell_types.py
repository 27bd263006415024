"""Estimates of cell types, sample by sample. Rows are those of `sample_scores`."""

import re
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica.report.style import PALETTE
from vesica_plugins.figures.heatmap import draw_heatmap

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CAPITALS = re.compile(r"\bcd(?=\d)|(dc|\b([btm]\d?|nkt?|mdsc|clp|cmp|gmp|hsc|mep|mpp|msc))\b")
_T_CELLS = re.compile(r"\bt(?=(regs|h\d|cm|em|gd)\b)")


def cell_label(name: str) -> str:
    """`cibersort:t-cells-cd8` is "T cells CD8"."""
    words = name.rpartition(":")[2].replace("-", " ")
    return _CAPITALS.sub(lambda word: word[0].upper(), _T_CELLS.sub("T", words))


def _wide(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort("name", "sample").pivot("name", index="sample", values="value").drop("sample")


def draw_fractions(figure: "Figure", rows: pl.DataFrame) -> None:
    """Stacked bars. Cells of no known type are the space above them."""
    wide = _wide(rows).drop_nulls()
    cells = [name for name in wide.columns if not name.endswith(":other")]
    cells.sort(key=lambda name: -wide[name].sum())
    fractions = wide.select(cells).to_numpy().T
    order = np.lexsort([-fractions[0], -fractions.sum(axis=0).round(6)])
    tops = np.vstack([np.zeros(len(order)), fractions[:, order].cumsum(axis=0)])
    colours = [(colour, alpha) for alpha in (1.0, 0.5, 0.25) for colour in PALETTE]
    axes = figure.subplots()
    for row, name in enumerate(cells):
        colour, label = colours[row % len(colours)], cell_label(name)
        axes.stairs(tops[row + 1], baseline=tops[row], fill=True, color=colour, label=label)
    axes.margins(0)
    axes.set(xlabel="Samples", ylabel="Fraction")
    figure.legend(loc="outside right upper", reverse=True, fontsize="small")


def draw_estimate(figure: "Figure", rows: pl.DataFrame) -> None:
    wide, axes = _wide(rows), figure.subplots()
    stromal, immune, purity = (
        wide[f"estimate:{name}"].cast(pl.Float64).to_numpy()
        for name in ("stromal", "immune", "purity")
    )
    points = axes.scatter(stromal, immune, c=np.nan_to_num(purity), s=12, linewidths=0)
    axes.set(xlabel="Stromal score", ylabel="Immune score")
    figure.colorbar(points, label="Tumour purity")


def draw_ips(figure: "Figure", rows: pl.DataFrame) -> None:
    axes, scale = figure.subplots(), range(11)
    counts = np.bincount(rows["value"].drop_nulls().cast(pl.Int64), minlength=len(scale))
    axes.bar_label(axes.bar(scale, counts), [str(count or "") for count in counts])
    axes.set(xlabel="Immunophenoscore", ylabel="Samples", xticks=scale)


def draw_scores(figure: "Figure", rows: pl.DataFrame) -> None:
    """A heat map of z-scores, with the samples in order of their mean."""
    value = pl.col("value")
    scaled = rows.drop_nulls("value").with_columns(
        ((value - value.mean()) / value.std()).over("name").fill_nan(0).fill_null(0)
    )
    cells = scaled.select(
        "value",
        feature=pl.col("name").replace({name: cell_label(name) for name in rows["name"].unique()}),
        x=pl.struct(value.mean().over("sample"), "sample").rank("dense") - 1,
        y=pl.col("name").rank("dense") - 1,
        label=pl.lit("all"),
    )
    draw_heatmap(figure, cells)
    figure.axes[0].set_visible(False)  # the strip of classes: here there is only one
