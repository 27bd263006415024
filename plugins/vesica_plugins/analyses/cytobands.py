"""Copy-number gains and losses per cytoband, from segments, and their differences between groups.

A band is gained or lost where its length-weighted mean log2 ratio passes the threshold. A patient
whose segments cover less than half of a band does not count for it.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, text
from vesica_plugins.figures.cytobands import draw_cytobands
from vesica_plugins.genome.copy_number import cytobands_of, mean_log_ratios, segments_of
from vesica_plugins.genome.frequencies import FREQUENCY_COLUMNS, TEST_COLUMNS, Frequencies, in_words
from vesica_plugins.genome.grouping import GROUPS, ByGroups, grouping_of, with_grouping

THRESHOLD = 0.2
BAND_COLUMNS = {
    "cytoband": text("The band, such as 9p21.3."),
    "chromosome": text("Its chromosome."),
    "arm": text("Its arm, such as 9p."),
    "start_position": integer("Its first base, on the genome build of the cohort's segments."),
    "end_position": integer("Its last base."),
    "change": text("`gain` or `loss`."),
}
CYTOBAND_FREQUENCIES = Table(
    "cytoband_frequencies",
    "One row per grouping, group, cytoband and direction of change.",
    groups=GROUPS,
    **BAND_COLUMNS,
    **FREQUENCY_COLUMNS,
)
CYTOBAND_TESTS = Table(
    "cytoband_tests",
    "One row per grouping, cytoband and direction: whether it changes more often in some groups.",
    groups=GROUPS,
    **BAND_COLUMNS,
    **TEST_COLUMNS,
)


class Options(ByGroups):
    threshold: float = Field(THRESHOLD, gt=0)
    """A gain is a mean log2 ratio above this, and a loss one below its negative."""
    sex_chromosomes: bool = False
    """Include X and Y, whose ratios may reflect a patient's sex."""
    min_altered: int = Field(5, ge=1)
    """Test only the changes that at least this many patients have."""


def figures(run: Run) -> Iterator[Block]:
    place = "chromosome, start_position, end_position, change"
    frequencies = run.select(CYTOBAND_FREQUENCIES, f"{place}, label, position, tested, frequency")
    panels = run.query(frequencies)["label"].n_unique() + bool(run.name)
    yield Chart(
        "Gains and losses along the genome" + (f", by {run.name}" if run.name else ""),
        [frequencies, run.select(CYTOBAND_TESTS, f"{place}, fdr")],
        draw_cytobands,
        f"A change is a band's mean log2 ratio beyond ±{run.options['threshold']:g}.",
        inches=(10.0, 0.8 + 1.6 * panels),
    )
    yield Listing(
        f"Chromosome arms that differ by {run.name}",
        run.select(
            CYTOBAND_TESTS,
            "arm, change, most_in, count(*) as bands, max(difference) as largest_difference,"
            " min(fdr) as smallest_fdr",
            where="fdr < 0.05",
        )
        + "\ngroup by arm, change, most_in\norder by smallest_fdr, bands desc, arm\nlimit 15",
        "Bands at FDR < 0.05. Neighbouring bands change together, so they are not separate finds.",
    )


@analysis(tables=[CYTOBAND_FREQUENCIES, CYTOBAND_TESTS], figures=figures)
def cytobands(cohort: Cohort, options: Options) -> Result:
    tested, segments, genome = segments_of(cohort)
    groups = grouping_of(cohort, tested, options.groups)
    bands = cytobands_of(cohort.library, genome)
    if not options.sex_chromosomes:
        bands = bands.filter(~pl.col("chromosome").is_in(["X", "Y"]))
    values = mean_log_ratios(tested, segments, *bands.select("start", "end").to_numpy().T)
    is_covered = np.isfinite(values).sum(axis=1) > 0
    if not is_covered.any():
        raise NotApplicableError(f"The segments of {cohort.name} cover half of no cytoband.")
    bands, values = bands.filter(is_covered), values[is_covered]
    arm = pl.col("chromosome") + pl.col("band").str.head(1)
    changes = pl.concat(
        bands.with_columns(arm=arm, change=pl.lit(change)).select(*BAND_COLUMNS)
        for change in ("gain", "loss")
    )
    signed = np.vstack([values, -values])
    frequencies = Frequencies.count(changes, signed > options.threshold, ~np.isnan(signed), groups)
    tests = frequencies.tests(options.min_altered, options.seed)
    name = options.groups or ""
    tables = {CYTOBAND_FREQUENCIES: frequencies.rows(), CYTOBAND_TESTS: tests}
    summary = f"{bands.height} cytobands ({genome}) in {groups.count():,} patients."
    return Result(
        with_grouping(tables, name),
        name=name,
        variant="" if options.threshold == THRESHOLD else f"threshold {options.threshold:g}",
        summary=f"{summary} {in_words(tests, 'gains and losses')}" if name else summary,
    )
