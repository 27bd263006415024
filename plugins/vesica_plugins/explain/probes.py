"""The genes that methylation probes lie in."""

from collections.abc import Sequence

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError

PROBE_MAP = "methylation-probes"


def genes_of_probes(cohort: Cohort, probes: Sequence[str]) -> pl.DataFrame:
    """One `row` of these probes and `gene` at a time. A layer may already be named by gene."""
    library = cohort.library
    rows = pl.DataFrame({"probe": list(probes)}).with_row_index("row")
    named = cohort.find_genes(probes) if "expression" in cohort.layers else {}
    if 2 * len(named) > len(probes):
        return rows.select(
            "row", gene=pl.col("probe").replace_strict(named, default=None)
        ).drop_nulls()
    way_out = f"bring the probes' genes with `vesica load reference --file {PROBE_MAP}=FILE`"
    found = (
        rows.join(library.table(PROBE_MAP, way_out), on="probe", maintain_order="left")
        .select("row", pl.col("gene").str.extract_all(r"[^,;\s]+"))
        .explode("gene")
        .filter(pl.col("gene") != ".")
    )
    if found.is_empty():
        raise NotApplicableError(f"{PROBE_MAP} has no probe of {cohort.name}: {way_out}.")
    return found.with_columns(gene=pl.Series(library.catalogue.symbols(found["gene"])))
