"""The immunophenoscore, 0 to 10, and its four parts (Charoentong 2017).

Scores: `ips`, the unrounded `ips:sum`, and `ips:mhc`, `ips:checkpoints`, `ips:effector-cells` and
`ips:suppressor-cells`. It needs genome-wide RNA-seq. TCIA's three variants for checkpoint
inhibitors have no published formula: `vesica scores` loads them from an export.
"""

import numpy as np
import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.immune.charts import ips_charts
from vesica_plugins.immune.linear import NO_EXPRESSION, values_of
from vesica_plugins.immune.results import GENOME_WIDE, TABLES, immune_result, measured_markers
from vesica_plugins.methods.immune_scores import immunophenoscore, ips_classes
from vesica_plugins.reference_matrix import TPM, expression_for, shared_genes

METHOD = "The immunophenoscore"
CLASSES = {"MHC": "mhc", "CP": "checkpoints", "EC": "effector-cells", "SC": "suppressor-cells"}


@analysis(tables=TABLES, figures=ips_charts)
def ips(cohort: Cohort, options: BaseOptions) -> Result:
    table, catalogue = cohort.library.table("ips"), cohort.library.catalogue
    table = table.with_columns(gene=pl.Series(catalogue.symbols(table["gene"])))
    markers = dict(table.group_by("factor", maintain_order=True).agg("gene").iter_rows())
    # The scale was set on about 20,000 genes; 40,000 mostly silent ones more would shift every z.
    coding = catalogue.genes.filter(pl.col("biotype") == "protein_coding")["symbol"]
    needed = [*coding, *table["gene"]]
    expression = expression_for(METHOD, cohort, TPM, needed)
    measured = measured_markers(METHOD, expression, markers)
    if lacking := [factor for factor in markers if factor not in measured]:
        raise NotApplicableError(
            f"{METHOD} needs all its factors, and {cohort.name} lacks {', '.join(lacking)}."
        )
    background = expression.rows(shared_genes(METHOD, expression, coding, GENOME_WIDE)).values
    centre = background.mean(axis=0, dtype=np.float64)
    spread = background.std(axis=0, ddof=1, dtype=np.float64)
    used = table.filter(pl.col("gene").is_in(expression.features))
    z = (values_of(expression, used["gene"].to_list()) - centre) / np.where(spread, spread, np.nan)
    weighted = z * used["weight"].to_numpy()[:, None]
    classes = ips_classes(weighted, used["factor"].to_list(), used["class"].to_list())
    total = np.sum(list(classes.values()), axis=0)
    scores = {"ips": immunophenoscore(total), "ips:sum": total}
    scores |= {f"ips:{CLASSES[name]}": values for name, values in classes.items()}
    return immune_result(
        "IPS", cohort, expression, scores, markers, only=needed, why_null=NO_EXPRESSION
    )
