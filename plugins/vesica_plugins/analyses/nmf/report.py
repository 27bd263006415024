"""The figures of consensus NMF: the survey, the consensus maps and the genes by cluster."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from vesica.blocks import Block, Chart, Run
from vesica_plugins.consensus_map import consensus_chart
from vesica_plugins.explain.heat import heatmap_chart

from .tables import NMF_SURVEY

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEASURES = ("cophenetic", "dispersion", "silhouette")


def figures(run: Run) -> Iterator[Block]:
    survey = run.select(NMF_SURVEY, f"rank, is_chosen, {', '.join(MEASURES)}", order_by="rank")
    yield Chart(f"{run.name}: rank survey", survey, _draw_survey, "The chosen rank is dotted.")
    yield consensus_chart(run)
    yield heatmap_chart(run, f"{run.name}: the genes by cluster")


def _draw_survey(figure: "Figure", survey: pl.DataFrame) -> None:
    axes = figure.subplots()
    for measure, marker in zip(MEASURES, "os^", strict=True):
        axes.plot(survey["rank"], survey[measure], marker=marker, label=measure)
    axes.axvline(survey.filter("is_chosen")["rank"][0], color="0.5", linestyle=":")
    axes.set(xlabel="Rank", xticks=survey["rank"].to_list(), ylabel="Stability (1 is best)")
    axes.legend()
