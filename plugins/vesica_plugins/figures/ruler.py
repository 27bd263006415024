"""An axis drawn with one line and one text, where matplotlib makes five artists for each tick."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.markers import TICKDOWN, TICKLEFT
from matplotlib.text import Text
from matplotlib.transforms import offset_copy

from vesica_plugins.figures.lettering import widest

_GAP, _TITLE_GAP = 7, 4  # points: from the axes to the numbers, and from those to the title
_UNDER = {"ha": "center", "va": "top"}
_SLANTED = {"ha": "right", "va": "center", "rotation": 45, "rotation_mode": "anchor"}
_BESIDE = {"ha": "right", "va": "center_baseline"}
_UPRIGHT = {"ha": "right", "va": "center", "rotation": 90}


class Ruler(Artist):
    """It shows the ticks and the title that its axis has when the figure is drawn."""

    zorder = 2.5

    def __init__(self, axis: Axis, points: float, is_slanted: bool = False) -> None:
        super().__init__()
        self._axis, self._points, self._is_x = axis, points, axis is axis.axes.xaxis
        self._style = _BESIDE if not self._is_x else _SLANTED if is_slanted else _UNDER

    def draw(self, renderer: Any) -> None:
        axis, axes = self._axis, self._axis.axes
        low, high = sorted(axis.get_view_interval())
        slack = 1e-9 * (high - low)
        ticks = [tick for tick in axis.get_majorticklocs() if low - slack <= tick <= high + slack]
        numbers = axis.get_major_formatter().format_ticks(ticks)
        places = [(tick, 0) if self._is_x else (0, tick) for tick in ticks]
        along = axes.get_xaxis_transform() if self._is_x else axes.get_yaxis_transform()
        marks = Line2D([], [], ls="", color="black", ms=3.5, mew=0.8, figure=axes.figure)
        marks.set(marker=TICKDOWN if self._is_x else TICKLEFT, transform=along)
        marks.set_data([x for x, _ in places], [y for _, y in places])
        marks.draw(renderer)
        text = self._text(along, _GAP, self._style)
        for place, number in zip(places, numbers, strict=True):
            text.set_position(place)
            text.set_text(number)
            text.draw(renderer)
        self._title(numbers).draw(renderer)

    def _title(self, numbers: list[str]) -> Text:
        axis = self._axis
        depth = self._points if self._is_x else 72 * widest(numbers, self._points)
        style = _UNDER if self._is_x else _UPRIGHT
        title = self._text(axis.axes.transAxes, _GAP + depth + _TITLE_GAP, style)
        title.set_position((0.5, 0) if self._is_x else (0, 0.5))
        scale = axis.get_major_formatter().get_offset()
        title.set_text(axis.get_label_text() + (f" ({scale})" if scale else ""))
        return title

    def _text(self, transform: Any, points_away: float, style: dict[str, Any]) -> Text:
        figure: Any = self._axis.axes.figure
        x, y = (0, -points_away) if self._is_x else (-points_away, 0)
        moved = offset_copy(transform, figure, x, y, "points")
        return Text(figure=figure, transform=moved, size=self._points, **style)
