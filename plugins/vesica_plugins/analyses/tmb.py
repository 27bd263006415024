"""Tumour mutation burden: non-synonymous mutations per megabase, as the score `tmb`.

A call that is repeated counts once. A sequenced sample without mutations has 0; one that was not
sequenced has NULL.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_SCORES, score_rows
from vesica_plugins.figures.waterfall import draw_burden
from vesica_plugins.genome.calls import count_per_patient, non_synonymous
from vesica_plugins.score_families import UNSCORED, unscored_rows

EXOME_MEGABASES = 38.0
# So many calls from exomes would fall in far more genes than any targeted panel has.
PANEL_GENES, TELLING_CALLS, CALLS_PER_PANEL_GENE = 800, 100, 2


class Options(BaseOptions):
    megabases: float | None = Field(None, gt=0)
    """The size of the sequenced coding region; by default 38, an exome."""


def figures(run: Run) -> Iterator[Block]:
    yield Chart(
        "Tumour mutation burden",
        run.select(SAMPLE_SCORES, "sample, value", where="value is not null", order_by="value"),
        draw_burden,
        "Each sequenced sample, from the lowest burden to the highest.",
    )


@analysis(tables=[SAMPLE_SCORES, UNSCORED], figures=figures)
def tmb(cohort: Cohort, options: Options) -> Result:
    sequenced, calls = non_synonymous(cohort)
    if options.megabases is None:
        _refuse_a_panel(cohort)
    megabases = options.megabases or EXOME_MEGABASES
    burden = count_per_patient(sequenced, calls) / megabases
    burden_of = dict(zip(sequenced.samples, burden, strict=True))
    scores = {"tmb": np.array([burden_of.get(sample, np.nan) for sample in cohort.samples])}
    return Result(
        {
            SAMPLE_SCORES: score_rows(cohort.samples, scores),
            UNSCORED: unscored_rows(cohort.samples, scores, "the sample was not sequenced"),
        },
        name="tmb",
        summary=f"{len(sequenced):,} of {len(cohort):,} patients were sequenced; their median is"
        f" {np.median(burden):.3g} non-synonymous mutations per Mb, over {megabases:g} Mb.",
    )


def _refuse_a_panel(cohort: Cohort) -> None:
    calls = cohort.frame("mutations").filter(pl.col("symbol").is_not_null())
    genes = calls["symbol"].n_unique()
    if genes < PANEL_GENES and calls.height >= max(TELLING_CALLS, CALLS_PER_PANEL_GENE * genes):
        raise NotApplicableError(
            f"The {calls.height:,} mutations of {cohort.name} fall in only {genes} genes, as from a"
            " targeted panel and not an exome: give the panel's coding size with --megabases."
        )
