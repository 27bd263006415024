"""The whole command `vesica validate` on TCGA, against an R script that computes the same.

Both are timed from start to exit. R is handed the six genes and the cleaned clinical table, and
stores nothing; vesica reads its warehouse and writes every result table.
"""

from collections.abc import Iterator

import polars as pl

from benchmarks.harness import Comparison, run_r, run_vesica, scratch, tcga, timed, warehouse
from vesica_plugins.signatures.signature import Signature

SIGNATURE = "pyroptosis-6"


def run() -> Iterator[Comparison]:
    cohort = tcga()
    signature = Signature.from_model(cohort.library.model(SIGNATURE))
    genes, (days, event, _) = cohort.genes(signature.genes), cohort.outcome("os")
    values = map(pl.Series, genes.features, genes.values.astype(float))
    table = cohort.patients.with_columns(*values, days=days, event=event.astype(int))
    command = "validate", SIGNATURE, "--cohort", cohort.name, "--endpoint", "os"
    seconds, _ = timed(lambda: run_vesica(*command))
    with scratch() as folder:
        table.write_csv(folder / "patients.csv")
        weights = [f"{term.gene}={term.weight}" for term in signature.terms]
        arguments = folder / "patients.csv", signature.cutoff and signature.cutoff.value, *weights
        peer_seconds, peer = timed(lambda: run_r("validate.R", *arguments))
    ours = warehouse().query(
        """select metric, estimate from validation
        where (signature, cohort, endpoint, variant) = (%s, %s, 'os', '') order by horizon_days""",
        [SIGNATURE, cohort.name],
    )
    gap = max(
        (ours.filter(metric=m)["estimate"] / pl.Series(v) - 1).abs().max() for m, v in peer.items()
    )
    assert gap < 1e-4, gap
    note = f"{len(peer)} metrics within {gap:.0e}"
    yield Comparison(
        f"vesica validate {SIGNATURE}, TCGA", seconds, "R script", peer_seconds, 2, note
    )
