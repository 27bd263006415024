"""Turns charts into pictures, on as many cores as pay."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vesica import workers
from vesica.blocks import Chart
from vesica.report.style import MATPLOTLIB

# A worker takes as long to start as this many figures take to draw.
_FIGURES_A_WORKER = 40


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    frames: Sequence[pl.DataFrame]
    save_as: Path | None


@dataclass(frozen=True)
class Picture:
    svg: str = ""
    failure: str = ""


def draw_all(drawings: Sequence[Drawing]) -> list[Picture]:
    jobs = min(workers.threads(), len(drawings) // _FIGURES_A_WORKER, workers.MOST_JOBS)
    with workers.using(max(jobs, 1)):
        return workers.spread(draw, zip(drawings), "Drawing figures", on_threads=False)


def draw(drawing: Drawing) -> Picture:
    import matplotlib

    from vesica.report import svg

    with matplotlib.rc_context(MATPLOTLIB):
        figure = svg.new_figure(drawing.chart.inches)
        try:
            drawing.chart.draw(figure, *drawing.frames)
            svg.settle(figure)
            picture = Picture(svg.as_svg(figure))
        except Exception as error:  # one plugin's figure must not cost the whole report
            return Picture(failure=repr(error))
        if drawing.save_as:
            figure.savefig(drawing.save_as)
    return picture
