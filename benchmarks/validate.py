"""The whole command `vesica validate` on TCGA, against an R script that computes the same.

Both are timed from start to exit. R is handed the genes and the cleaned clinical table, and stores
nothing; vesica reads its warehouse and writes every result table. Random signatures and the gain in
C are computed only in an external cohort, so the second job calls the signature new to TCGA.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import Comparison, run_r, run_vesica, scratch, tcga, timed, warehouse
from vesica.cohort import Cohort
from vesica_plugins.methods.survival.gain import draw_folds
from vesica_plugins.signatures.signature import Signature

SIGNATURE, COPY = "pyroptosis-6", "benchmark-six-genes"
GENES_TO_DRAW_FROM = 5000


def run() -> Iterator[Comparison]:
    cohort = tcga()
    signature = Signature.from_model(cohort.library.model(SIGNATURE))
    weights = [f"{term.gene}={term.weight}" for term in signature.terms]
    where = "--cohort", cohort.name, "--endpoint", "os"
    with scratch() as folder:
        _write_inputs(folder, cohort, signature)
        seconds, _ = timed(lambda: run_vesica("validate", SIGNATURE, *where))
        cutoff = signature.cutoff and signature.cutoff.value
        peer_seconds, peer = timed(lambda: run_r("validate.R", folder, cutoff, *weights))
        job, note = f"vesica validate {SIGNATURE}, TCGA", _agreement(SIGNATURE, peer)
        yield Comparison(job, seconds, "R script", peer_seconds, 2, note)

        command = "validate", folder / f"{COPY}.csv", *where, "--trained-on", "elsewhere"
        seconds, _ = timed(lambda: run_vesica(*command))
        peer_seconds, peer = timed(lambda: run_r("validate.R", folder, "median", *weights))
        _check_random(peer.pop("random_c"))
        note = _agreement(COPY, peer)
        job = "the same as if external: with 1,000 random signatures and the gain in C"
        yield Comparison(job, seconds, "R script", peer_seconds, 2, note)


def _write_inputs(folder: Path, cohort: Cohort, signature: Signature) -> None:
    genes, (days, event, _) = cohort.genes(signature.genes), cohort.outcome("os")
    values = map(pl.Series, genes.features, genes.values.astype(float))
    table = cohort.patients.with_columns(*values, days=days, event=event.astype(int))
    table.write_csv(folder / "patients.csv")
    terms = [{"gene": term.gene, "coefficient": term.weight} for term in signature.terms]
    pl.DataFrame(terms).write_csv(folder / f"{COPY}.csv")
    complete = table.drop_nulls(["age", "stage"])["event"].to_numpy() == 1
    np.savetxt(folder / "folds", draw_folds(complete, 0), "%d")
    drawn = np.random.default_rng(0).permutation(cohort.layer().features)[:GENES_TO_DRAW_FROM]
    cohort.matrix(features=drawn.tolist()).values.tofile(folder / "genes")


def _agreement(name: str, peer: dict[str, list[float]]) -> str:
    ours = warehouse().query(
        """select metric, estimate from validation
        where (signature, cohort, endpoint, variant) = (%s, 'tcga-blca', 'os', '')
        order by horizon_days""",
        [name],
    )
    gap = max(
        np.abs(ours.filter(metric=m)["estimate"].to_numpy() / peer[m] - 1).max() for m in peer
    )
    assert gap < 1e-4, gap
    return f"{len(peer)} metrics within {gap:.0e}"


def _check_random(theirs: list[float]) -> None:
    """Each side draws its own, so only their distributions can agree."""
    query = "select c_index from null_distribution where signature = %s"
    ours = warehouse().query(query, [COPY])["c_index"].to_numpy()
    gap = np.abs(np.subtract(*np.quantile([ours, theirs], [0.25, 0.5, 0.75], axis=1).T)).max()
    assert gap < 0.01, gap
