"""Keep the genes of a list that differ between classes, by limma's moderated t.

It is `differences` on those genes alone, so the false discovery rate is among them. `--groups
tissue` is tumour against normal. With several classes, a gene is kept if any differs from the rest.
"""

from collections import ChainMap
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Run
from vesica.cohort import Cohort
from vesica.dataset import Resource
from vesica_plugins.analyses import differences
from vesica_plugins.explain.heat import HEATMAP_CELLS
from vesica_plugins.explain.options import CallOptions
from vesica_plugins.selection.figures import funnel
from vesica_plugins.selection.lists import LIST_TABLES, Feature, Name, Source, list_tables, named

_LISTED = "the listed"
_DEFAULTS = differences.Options(groups="").model_dump()


class Options(CallOptions, Source):
    name: Name = "differing"
    """The name of the list that is kept."""


def figures(run: Run) -> Iterator[Block]:
    yield funnel(run)
    yield from differences.figures(replace(run, options=_DEFAULTS | dict(run.options)))


@analysis(tables=[*LIST_TABLES, differences.DIFFERENCES, HEATMAP_CELLS], figures=figures)
def differential_filter(cohort: Cohort, options: Options) -> Result:
    wanted, calling = (
        options.wanted(cohort),
        options.model_dump(include=set(CallOptions.model_fields)),
    )
    if options.genes == "all":
        found = differences.differences(cohort, **calling)
    else:
        found = differences.differences(_with_list(cohort, wanted), genes=_LISTED, **calling)
    rows = found.tables[differences.DIFFERENCES]
    kept = [Feature(gene) for gene in rows.drop_nulls("direction")["feature"].unique().sort()]
    stages = {"listed": len(wanted), "tested": rows["feature"].n_unique()}
    tables = named(options.name, list_tables(kept, stages)) | {
        # Labelled, so that `differences` never holds one comparison twice.
        differences.DIFFERENCES: rows.with_columns(variant=pl.lit(f"for the list {options.name}")),
        HEATMAP_CELLS: found.tables[HEATMAP_CELLS],
    }
    return Result(tables, name=options.name, summary=found.summary)


def _with_list(cohort: Cohort, genes: list[Feature]) -> Cohort:
    members = pl.DataFrame({"gene_set": _LISTED, "gene": [str(gene) for gene in genes]})
    listed = {_LISTED: Resource(_LISTED, "", "", "", members, is_gene_sets=True)}
    resources = ChainMap(listed, cohort.library.resources)  # type: ignore[arg-type]
    return replace(cohort, library=replace(cohort.library, resources=resources))
