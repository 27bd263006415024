"""Small multiples, and names that fit beside an axis."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from math import ceil
from typing import TYPE_CHECKING

import polars as pl

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def grid_shape(n_panels: int, most_columns: int) -> tuple[int, int]:
    """Rows and columns, with the last row as full as it can be."""
    n_rows = ceil(max(n_panels, 1) / most_columns)
    return n_rows, ceil(max(n_panels, 1) / n_rows)


def grid_inches(
    n_panels: int, most_columns: int, panel: tuple[float, float]
) -> tuple[float, float]:
    n_rows, n_columns = grid_shape(n_panels, most_columns)
    return n_columns * panel[0] + 0.6, n_rows * panel[1] + 0.3


def each_panel(
    figure: Figure, rows: pl.DataFrame, most_columns: int, title_width: int = 20
) -> Iterator[tuple[Axes, pl.DataFrame]]:
    """An axes for each value of the column `panel`, with its rows.

    The columns `note` and `y_title`, where there are such, go under its title and beside it.
    """
    panels = rows.partition_by("panel", maintain_order=True)
    shape = grid_shape(len(panels), most_columns)
    titles = short_names([panel["panel"][0] for panel in panels], 3 * title_width)
    for place, (panel, title) in enumerate(zip(panels, titles, strict=True), 1):
        axes = figure.add_subplot(*shape, place)
        note = [panel["note"][0]] if "note" in panel.columns and panel["note"][0] else []
        lines = [*textwrap.wrap(title, title_width), *note]
        axes.set_title("\n".join(lines), fontsize=8, fontweight="normal", loc="center")
        axes.tick_params(labelsize=7)
        if "y_title" in panel.columns and panel["y_title"][0]:
            axes.set_ylabel(cut(panel["y_title"][0], 28), fontsize=7)
        yield axes, panel


def short_names(names: Sequence[str], width: int = 48) -> list[str]:
    """Without the family that all the names begin with, and cut to a width."""
    for family in (r"[^:,]+:", r"[A-Z]+_(MEDICUS_)?"):
        found = re.match(family, names[0]) if len(set(names)) > 1 else None
        if found and all(name.startswith(found[0]) for name in names):
            names = [name.removeprefix(found[0]) for name in names]
    return [cut(name.replace("_", " "), width) for name in names]


def cut(name: str, width: int) -> str:
    # Names that begin alike often differ at the end.
    end = width // 3
    return name if len(name) <= width else f"{name[: width - end - 1]}…{name[-end:]}"


def class_ticks(axes: Axes, labels: Sequence[str], sizes: Sequence[int]) -> None:
    """Name the classes along the x axis, slanted where they would collide."""
    names = [cut(label, 24) for label in labels]
    if max(4, *map(len, names)) * len(names) <= 24:
        texts = [f"{name}\n{size}" for name, size in zip(names, sizes, strict=True)]
        axes.set_xticks(range(len(names)), texts)
    else:
        texts = [f"{name} ({size})" for name, size in zip(names, sizes, strict=True)]
        axes.set_xticks(range(len(names)), texts, rotation=45, ha="right", rotation_mode="anchor")
