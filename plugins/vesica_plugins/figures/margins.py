"""Axes with margins in inches, for the figures that a report has by the hundred.

Matplotlib's layout would double their time, and give each cohort's panel another size.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Room for the numbers and the title of an axis.
LEFT, BOTTOM = 0.6, 0.48


def inches_of(figure: "Figure") -> tuple[float, float]:
    return figure.bbox.width / figure.dpi, figure.bbox.height / figure.dpi


def axes_within(
    figure: "Figure",
    left: float = LEFT,
    right: float = 0.15,
    bottom: float = BOTTOM,
    top: float = 0.1,
    rulers: str = "xy",
    points: float = 9,
    is_slanted: bool = False,
) -> "Axes":
    """Only the axes named in `rulers` show their ticks and titles, at a size of `points`."""
    from vesica_plugins.figures.ruler import Ruler

    width, height = inches_of(figure)
    across, up = width - left - right, height - bottom - top
    place = (left / width, bottom / height, across / width, up / height)
    axes: Axes = figure.add_axes(place)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        axis.set_visible(False)
        if name in rulers:
            axes.add_artist(Ruler(axis, points, is_slanted))
    return axes


def write_beside(
    axes: "Axes", inches: float, rows: Iterable[tuple[float, str]], **style: Any
) -> None:
    """Each text at its y, so far from the left of the axes. A tick costs five times as much."""
    x, beside = inches * axes.figure.dpi / axes.bbox.width, axes.get_yaxis_transform()
    for y, text in rows:
        axes.text(x, y, text, transform=beside, va="center_baseline", **style)
