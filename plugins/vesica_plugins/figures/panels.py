"""Small multiples."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from vesica_plugins.figures.lettering import cut, short_names, widest
from vesica_plugins.figures.margins import axes_within, inches_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POINTS = 7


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
    figure: Figure,
    rows: pl.DataFrame,
    most_columns: int,
    title_width: int = 20,
    classes: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    beside: float = 0.12,
) -> Iterator[tuple[Axes, pl.DataFrame]]:
    """An axes for each value of the column `panel`, with its rows and `beside` inches on its right.

    The columns `note` and `y_title`, where there are such, go under its title and on its left.
    `classes` gives the name and the size of each class along a panel's x axis.
    """
    parts = rows.partition_by("panel", maintain_order=True)
    titles = short_names([part["panel"][0] for part in parts], 3 * title_width)
    panels = [
        _Panel(
            part,
            [*textwrap.wrap(title, title_width), *_first(part, "note")],
            *_ticks(classes(part) if classes else None),
        )
        for part, title in zip(parts, titles, strict=True)
    ]
    n_rows, n_columns = grid_shape(len(panels), most_columns)
    width, height = inches_of(figure)
    start = max(0.25, *(panel.depth - 0.75 for panel in panels[::n_columns]))
    across, up = (width - start) / n_columns, height / n_rows
    for place, panel in enumerate(panels):
        row, column = divmod(place, n_columns)
        in_row = panels[row * n_columns : (row + 1) * n_columns]
        top = up * row + 0.15 + 0.14 * max(len(other.title) for other in in_row)
        bottom = up * (n_rows - 1 - row) + max(other.depth for other in in_row)
        left, right = start + across * column + 0.52, across * (n_columns - 1 - column) + beside
        axes = axes_within(
            figure, left, right, bottom, top, points=_POINTS, is_slanted=panel.is_slanted
        )
        panel.name(axes)
        yield axes, panel.rows


class _Panel(NamedTuple):
    rows: pl.DataFrame
    title: list[str]
    ticks: list[str]
    is_slanted: bool

    @property
    def depth(self) -> float:
        """The inches that it needs under its axes."""
        return 0.2 + 0.71 * widest(self.ticks, _POINTS) if self.is_slanted else 0.42

    def name(self, axes: Axes) -> None:
        from matplotlib.ticker import FixedFormatter, FixedLocator

        axes.set_title("\n".join(self.title), fontsize=8, y=1)
        axes.set_ylabel(cut("".join(_first(self.rows, "y_title")), 28))
        if self.ticks:
            axes.xaxis.set_major_locator(FixedLocator(range(len(self.ticks))))
            axes.xaxis.set_major_formatter(FixedFormatter(self.ticks))


def _first(rows: pl.DataFrame, column: str) -> list[str]:
    return [rows[column][0]] if column in rows and rows[column][0] else []


def _ticks(classes: pl.DataFrame | None) -> tuple[list[str], bool]:
    """Each class with its size, and whether they must be slanted so as not to collide."""
    named = [] if classes is None else [(cut(name, 20), size) for name, size in classes.rows()]
    if max([4, *(len(name) for name, _ in named)]) * len(named) <= 20:
        return [f"{name}\n{size}" for name, size in named], False
    return [f"{name} ({size})" for name, size in named], True
