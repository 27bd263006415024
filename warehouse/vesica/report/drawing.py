"""Turns charts into pictures."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vesica.blocks import Chart
from vesica.progress import track
from vesica.report.style import MATPLOTLIB

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Beyond this many, marks are drawn as pixels, or the page would grow by megabytes.
_MOST_VECTOR_MARKS = 1500
_WORTH_WORKERS = 40
_PAGE_DPI = 150


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    frames: Sequence[pl.DataFrame]
    save_as: Path | None


def draw_all(drawings: Sequence[Drawing]) -> Iterator[bytes | Exception]:
    """The SVG of each, or why it could not be drawn."""
    pictures = map(_try_to_draw, drawings)
    if len(drawings) > _WORTH_WORKERS:
        from joblib import Parallel, delayed

        pictures = Parallel(-1, return_as="generator")(map(delayed(_try_to_draw), drawings))
    return track(pictures, "Drawing figures", len(drawings))


def _try_to_draw(drawing: Drawing) -> bytes | Exception:
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context(MATPLOTLIB):
        figure = Figure(figsize=drawing.chart.inches, layout="constrained")
        try:
            drawing.chart.draw(figure, *drawing.frames)
            _rasterize_crowds(figure)
            page = io.BytesIO()
            figure.savefig(page, format="svg", dpi=_PAGE_DPI, metadata={"Date": None})
        except Exception as error:  # one plugin's figure must not cost the whole report
            return error
        if drawing.save_as:
            figure.savefig(drawing.save_as)
    return page.getvalue()


def _rasterize_crowds(figure: "Figure") -> None:
    for axes in figure.axes:
        for marks in axes.collections:
            values = marks.get_array()
            sizes = (len(marks.get_offsets()), 0 if values is None else values.size)  # type: ignore[arg-type]
            if max(sizes) > _MOST_VECTOR_MARKS:
                marks.set_rasterized(True)
