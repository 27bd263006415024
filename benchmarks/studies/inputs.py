"""What R is handed: the loaded data, vesica's folds, and vesica's answer where R runs a share."""

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.matrix import Matrix
from vesica_plugins.drugs.panels import read_panel
from vesica_plugins.genome.calls import non_synonymous
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.recipes.honest import Resampling, resamples
from vesica_plugins.recipes.replay import bare, run_calls
from vesica_plugins.reference_matrix import reference_genes, reference_matrix
from vesica_plugins.selection.lists import Feature, find_list
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.studies import immune_pairs, lncrna_pairs, pyroptosis

Inputs = dict[str, object]
FOLDS, REPEATS_TIMED, REPEATS_TIMED_IN_A_RERUN = 10, 10, 2


def of_pyroptosis(cohort: Cohort) -> Inputs:
    library, panel = cohort.library, read_panel(cohort.library, "nci60")
    calls = list(pyroptosis.recipe(pyroptosis.Options()).values())
    rerun, _ = run_calls(calls[:2], _first_fold(cohort)[0])
    subtypes = [
        each.patients.select("patient", each.groups("pyroptosis-subtype").alias(name))
        for name, each in (("subtype", cohort), ("rerun_subtype", rerun))
    ]
    ips = library.table("ips")
    sets = "pyroptosis", "checkpoints", "immune-cells", "kegg", "go-bp", "go-cc", "go-mf"
    return _shared(cohort, "pyroptosis-6", sets, *subtypes) | {
        "immune_ssgsea": _scores(cohort, "immune-ssgsea:"),
        "ips": ips.with_columns(gene=pl.Series(library.catalogue.symbols(ips["gene"]))),
        "cell_lines": panel.expression,
        "drugs": panel.response,
    }


def of_immune_pairs(cohort: Cohort) -> Inputs:
    sets = "immport", "estimate", "kegg", "go-bp", "go-cc", "go-mf"
    return _shared(cohort, "immune-pairs-30", sets) | {
        "estimate_genes": reference_genes(cohort.library, "estimate-genes"),
        "rivals": {name: _weights(cohort, name) for name in immune_pairs.RIVALS},
    }


def of_lncrna_pairs(cohort: Cohort) -> Inputs:
    library, panel, options = (
        cohort.library,
        read_panel(cohort.library, "nci60"),
        lncrna_pairs.Options(),
    )
    calls = list(lncrna_pairs.recipe(options, options.resampled_repeats).values())
    rerun, _ = run_calls(calls, _first_fold(cohort)[0])
    return _shared(cohort, "lncrna-pairs-15", ("immport", "xcell")) | {
        "lncrnas": _listed(cohort, options.lncrnas),
        "kept": _listed(cohort, "lncrna-pairs-rebuilt"),
        "rerun_kept": _listed(rerun, "lncrna-pairs-rebuilt"),
        "rerun_folds": _folds(rerun, REPEATS_TIMED_IN_A_RERUN),
        "xcell_genes": reference_genes(library, "xcell-genes"),
        "til10": reference_matrix(library, "quantiseq"),
        "mcp_counter": library.table("mcp-counter"),
        "immune_estimates": _scores(cohort, "xcell:", "quantiseq:", "mcp-counter:"),
        "cell_lines": panel.expression,
        "drugs": panel.response,
    }


def _shared(
    cohort: Cohort, published: str, collections: tuple[str, ...], *columns: pl.DataFrame
) -> Inputs:
    (train, test), (sequenced, calls) = _first_fold(cohort), non_synonymous(cohort)
    patients = cohort.patients.with_columns(
        held_out=pl.col("patient").is_in(test.patients["patient"].implode()),
        is_sequenced=pl.col("patient").is_in(sequenced.patients["patient"].implode()),
    )
    outcomes = [
        rows.select("patient", pl.col("days", "event").name.prefix(f"{endpoint}_"))
        for (endpoint,), rows in cohort.survival.group_by("endpoint")
    ]
    for more in (*outcomes, *columns):
        patients = patients.join(more, on="patient", how="left", maintain_order="left")
    cutoff = Signature.from_model(cohort.library.model(published)).cutoff
    return {name.replace("-", "_"): cohort.library.gene_sets(name) for name in collections} | {
        "x": cohort.matrix(),
        "normals": _normals(cohort),
        "patients": patients,
        "mutations": calls.drop_nulls("symbol"),
        "imported": _scores(cohort, "imported:"),
        "protein_coding": _listed(cohort, "biotype:protein_coding"),
        "published": {"weights": _weights(cohort, published), "cutoff": cutoff and cutoff.value},
        "folds": _folds(cohort, REPEATS_TIMED),
        "rerun_folds": _folds(train, 1)[:, 0],
    }


def _first_fold(cohort: Cohort) -> tuple[Cohort, Cohort]:
    _, train, test = next(resamples(bare(cohort), "os", Resampling()))
    return train, test


def _folds(cohort: Cohort, draws: int) -> np.ndarray:
    """The first of those that `lasso` draws."""
    event, rng = cohort.analysable("os").outcome("os").event, np.random.default_rng(0)
    return np.column_stack([stratified_folds(event, FOLDS, rng) for _ in range(draws)])


def _normals(cohort: Cohort) -> Matrix:
    layer, normal = cohort.layer(), cohort.frame("samples").filter(tissue="normal")
    return layer.read().columns(sorted(set(normal["sample"]) & set(layer.samples)))


def _scores(cohort: Cohort, *prefixes: str) -> Matrix:
    names = [name for name in cohort.names("score") if name.startswith(prefixes)]
    return Matrix(names, cohort.samples, np.array([cohort.score(name) for name in names]))


def _listed(cohort: Cohort, name: str) -> list[str]:
    return list(map(str, find_list(cohort, name)))


def _weights(cohort: Cohort, name: str) -> dict[str, float]:
    signature = Signature.from_model(cohort.library.model(name))
    row = cohort.find_genes(signature.genes)
    return {
        str(Feature(row[term.gene], row.get(term.other or ""))): term.weight
        for term in signature.terms
    }
