"""The figures of consensus clustering: the survey of k, the consensus maps and the silhouettes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from vesica.blocks import Block, Chart, Listing, Run
from vesica_plugins.consensus_map import consensus_chart
from vesica_plugins.figures.style import GREY, group_colours

from .tables import CLUSTER_SILHOUETTES, CLUSTER_SURVEY, CONSENSUS_CDFS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEASURES = {"delta_area": "Delta area", "pac": "PAC", "silhouette": "Silhouette"}


def figures(run: Run) -> Iterator[Block]:
    survey = run.select(
        CLUSTER_SURVEY, f"k, is_chosen, {', '.join(MEASURES)}, smallest", order_by="k"
    )
    yield Chart(
        f"{run.name}: the number of clusters",
        [run.select(CONSENSUS_CDFS, "k, consensus, share", order_by="k, consensus"), survey],
        _draw_survey,
        "Clean clusters have a flat CDF, so a low PAC, and a high silhouette. The chosen k is"
        " bold or dotted.",
        inches=(8.0, 3.6),
    )
    yield consensus_chart(run)
    yield Listing(f"{run.name}: the survey", survey)
    yield Chart(
        f"{run.name}: silhouettes",
        run.select(CLUSTER_SILHOUETTES, "label, width", order_by="label, width desc"),
        _draw_silhouettes,
        "One bar a patient. Below 0, the patient is nearer to another cluster.",
    )


def _draw_survey(figure: "Figure", cdfs: pl.DataFrame, survey: pl.DataFrame) -> None:
    from matplotlib import colormaps

    left, right = figure.subplots(1, 2)
    chosen = survey.filter("is_chosen")["k"][0]
    for place, curve in enumerate(cdfs.partition_by("k")):
        k, colour = curve["k"][0], colormaps["viridis"](place / survey.height)
        width = 2.6 if k == chosen else 1.0
        left.plot(curve["consensus"], curve["share"], color=colour, linewidth=width, label=str(k))
    left.set(xlabel="Consensus", ylabel="Share of pairs (CDF)", xlim=(0, 1), ylim=(0, 1.01))
    left.legend(
        title="k", ncols=5, loc="lower right", fontsize=7, columnspacing=0.8, handlelength=1
    )
    for (measure, label), marker in zip(MEASURES.items(), "os^", strict=True):
        right.plot(survey["k"], survey[measure], marker=marker, label=label)
    right.axvline(chosen, color=GREY, linestyle=":")
    right.set(xlabel="k", xticks=survey["k"].to_list())
    right.legend()


def _draw_silhouettes(figure: "Figure", widths: pl.DataFrame) -> None:
    axes, start = figure.subplots(), 0
    for label, colour in group_colours(widths["label"]).items():
        own = widths.filter(label=label)["width"].to_numpy()
        name = f"{label} ({len(own)}), mean {own.mean():.2f}"
        axes.stairs(own, range(start, start + len(own) + 1), fill=True, color=colour, label=name)
        start += len(own)
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.set(xlabel="Patients", ylabel="Silhouette width", xlim=(0, start))
    figure.legend(loc="outside upper center", ncols=2, fontsize=8)
