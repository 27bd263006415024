"""The published classifiers, from the centroids and training data among the reference data."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica_plugins.classifiers.calls import Calls, covered_patients
from vesica_plugins.classifiers.features import (
    Scaling,
    Standard,
    check_scaling,
    is_gene_centred,
    read_named,
)
from vesica_plugins.methods import centroids

# consensusMIBC's and classifyNMIBC's own limit, which is used for TCGA's centroids too
LEAST_CORRELATION = 0.2
LEAST_PROBABILITY = 0.6
ID_COLUMNS = ("gene", "ensembl_id", "entrez_id")


@dataclass(frozen=True)
class Published:
    # The tumours that it was made for; None for any
    setting: str | None
    # Of its genes
    least_share: float


PUBLISHED = {
    "consensus-mibc": Published("mibc", 0.5),
    "uromol-2021": Published("nmibc", 0.6),
    "tcga-2017": Published("mibc", 0.5),
    "base47": Published(None, 0.5),
}


def apply_published(cohort: Cohort, name: str, scaling: Scaling | None = None) -> Calls:
    """Single-sample, as published, unless the cohort holds log ratios or z-scores.

    Cohort-scaled, each gene is centred in the cohort and among the centroids alike.
    """
    table = cohort.library.table(name)
    reference = table.drop(ID_COLUMNS, strict=False)
    scaling = scaling or ("cohort" if is_gene_centred(cohort, ["expression"]) else "single-sample")
    values = _expression(cohort, table)
    present = ~np.isnan(values)
    covered = covered_patients(present, PUBLISHED[name].least_share, name, cohort.name)
    check_scaling(cohort, ["expression"], scaling, int(covered.sum()))
    genes = present.any(axis=0)
    values, known = values[:, genes], reference.to_numpy()[genes]
    values[~covered] = np.nan
    if scaling == "cohort":
        values, known = values - Standard.of(values).mean, known - known.mean(axis=1, keepdims=True)
    counts = {"features": table.height, "found": int(genes.sum())}
    if name == "base47":
        label_of = dict(cohort.library.table("base47-classes")["sample", "class"].iter_rows())
        classes, labels = np.unique([label_of[s] for s in reference.columns], return_inverse=True)
        scores = centroids.pam_probabilities(values.T.astype(np.float64), known, labels)
        surest = scores.max(axis=1)
        return Calls(
            classes.tolist(), scores, "probability", surest, LEAST_PROBABILITY, scaling, **counts
        )
    scores = centroids.centroid_correlations(values.T.astype(np.float64), known)
    lead = np.where(covered, centroids.separation(scores), np.nan)
    return Calls(
        reference.columns, scores, "correlation", lead, LEAST_CORRELATION, scaling, **counts
    )


def _expression(cohort: Cohort, table: pl.DataFrame) -> NDArray[np.float32]:
    """Patients by the table's rows, each found by its symbol or else by one of its ids."""
    columns = [table[c].cast(pl.String).fill_null("") for c in ID_COLUMNS if c in table.columns]
    found = cohort.find_genes({name for column in columns for name in column if name})
    names = [next((n for n in ids if n in found), "") for ids in zip(*columns, strict=True)]
    return read_named(cohort, {"expression": names}).values
