"""xCell's enrichment of 64 immune, stromal and other cell types (Aran 2017).

The scores, `xcell:*`, start from the cohort's lowest sample, so they depend on the other samples.
Log ratios and z-scores are refused.
"""

from itertools import chain
from typing import Literal

import numpy as np
import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.vocabulary import LOG2_TPM
from vesica_plugins.immune.charts import score_charts
from vesica_plugins.immune.results import TABLES, immune_result
from vesica_plugins.methods import deconvolution
from vesica_plugins.methods.gene_set_index import index_sets
from vesica_plugins.methods.ssgsea import ssgsea
from vesica_plugins.reference_matrix import (
    ABUNDANCE,
    expression_for,
    reference_genes,
    require_company,
    shared_genes,
)
from vesica_plugins.score_families import member_names

METHOD = "xCell"
FEWEST_GENES = 5_000
IMMUNE = (
    *("B-cells", "CD4+ T-cells", "CD8+ T-cells", "DC", "Eosinophils", "Macrophages"),
    *("Monocytes", "Mast cells", "Neutrophils", "NK cells"),
)
STROMA = ("Adipocytes", "Endothelial cells", "Fibroblasts")


class Options(BaseOptions):
    platform: Literal["auto", "rnaseq", "array"] = "auto"
    """Which calibration to use; auto takes `rnaseq` for TPM and `array` for the other scales."""


@analysis(tables=TABLES, figures=score_charts(METHOD))
def xcell(cohort: Cohort, options: Options) -> Result:
    library, platform = cohort.library, options.platform
    signatures = library.gene_sets("xcell")
    background = reference_genes(library, "xcell-genes")
    needed = list(chain(background, *signatures.values()))
    expression = expression_for(METHOD, cohort, ABUNDANCE, needed)
    require_company(METHOD, expression.samples)
    if platform == "auto":
        platform = "rnaseq" if cohort.layer().unit == LOG2_TPM else "array"
    ranked = expression.rows(shared_genes(METHOD, expression, background, FEWEST_GENES))
    sets = index_sets(signatures, ranked.row_of)
    types = library.table(f"xcell-spillover-{platform}").join(
        library.table(f"xcell-calibration-{platform}"), on="cell_type", maintain_order="left"
    )
    cells, cell_of = types["cell_type"].to_list(), np.array([_cell(name) for name in sets])
    if unmeasured := [cell for cell in cells if cell not in cell_of]:
        raise NotApplicableError(f"{cohort.name} has none of xCell's genes for {unmeasured[0]}.")
    raw = ssgsea(ranked.values, list(sets.values()))
    enrichment = np.array([raw[cell_of == cell].mean(axis=0) for cell in cells])
    power, divisor = types.select("V2", "V3").to_numpy().T
    spillover = types.select(pl.col(cells).cast(pl.Float64)).to_numpy()
    found = dict(
        zip(cells, deconvolution.xcell(enrichment, power, divisor, spillover), strict=True)
    )
    found["immune score"] = np.sum([found[cell] for cell in IMMUNE], axis=0) / 1.5
    found["stroma score"] = np.sum([found[cell] for cell in STROMA], axis=0) / 2
    found["microenvironment score"] = found["immune score"] + found["stroma score"]
    return immune_result(
        METHOD,
        cohort,
        expression,
        dict(zip(member_names("xcell", list(found)), found.values(), strict=True)),
        _markers(signatures),
        only=needed,
        is_cohort_scaled=True,
        note=f"Calibration: {platform}.",
    )


def _cell(signature: str) -> str:
    return signature.partition("%")[0]


def _markers(signatures: dict[str, list[str]]) -> dict[str, list[str]]:
    genes: dict[str, set[str]] = {}
    for name, members in signatures.items():
        genes.setdefault(_cell(name), set()).update(members)
    return {cell: sorted(members) for cell, members in genes.items()}
