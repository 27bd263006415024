"""Compare learners by nested cross-validation, and freeze the winner.

Each learner is tried alone and with the baseline covariates, beside the clinical model. Every
choice, that of the learner too, is made inside the folds. Several cohorts are left out one at a
time. `vesica discover` runs this, and can then score a holdout.
"""

from collections.abc import Sequence

import polars as pl

from vesica import registry
from vesica.analysis import Result, pooled_analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import similar
from vesica_plugins.discovery.covariates import baseline_columns, read_covariates
from vesica_plugins.discovery.freezing import freeze_candidate
from vesica_plugins.discovery.learner import load_learners
from vesica_plugins.discovery.nested import Split, beats_chance, draw_splits, overall, run_splits
from vesica_plugins.discovery.patients import Patients, measured, pooled, usable
from vesica_plugins.discovery.search import DISCOVERED, GENES_ALONE, Plan, search
from vesica_plugins.methods.survival.concordance import Concordance
from vesica_plugins.signatures.signature import Signature

from . import results
from .options import Options
from .report import figures
from .tables import DISCOVERY, DISCOVERY_FITS, DISCOVERY_FOLDS, DISCOVERY_SHUFFLES, TABLES


@pooled_analysis(tables=TABLES, figures=figures)
def discover(cohorts: list[Cohort], options: Options) -> Result:
    names = {DISCOVERED: options.name, GENES_ALONE: f"{options.name}-genes"}
    _check(cohorts, options, list(names.values()))
    learners = load_learners(options.learner)
    plan = Plan(learners, options.most_variable, options.max_genes, options.seed)
    used = usable(cohorts, options.endpoint)
    patients = _patients(used, options)
    found = search(patients, plan)
    splits = draw_splits(patients, options.folds, options.repeats, options.shuffles, options.seed)
    rivals = _rivals(cohorts[0], used[0], [s for s in splits if not s.shuffle], options)
    tested = run_splits(splits, plan)
    folds = [fold for fold in tested if not fold.split.shuffle]
    for name, figures_by_fold in rivals.items():
        for fold, c in zip(folds, figures_by_fold, strict=True):
            fold.c[name] = c
    signatures = {}
    for label, winner in found.winners.items():
        kept = winner if beats_chance(overall(folds, label).estimate) else None
        signatures[label] = freeze_candidate(
            names[label], found, kept, used, patients, options.endpoint
        )
    shuffles = results.shuffle_rows(tested[len(folds) :])
    frozen = {label: signature.name for label, signature in signatures.items() if signature.terms}
    tables = {
        DISCOVERY: results.candidate_rows(folds, found, frozen),
        DISCOVERY_FITS: results.fit_rows(folds),
        DISCOVERY_FOLDS: results.fold_rows(folds, used),
        DISCOVERY_SHUFFLES: shuffles,
    }
    said = [_described(signatures[label], winner) for label, winner in found.winners.items()]
    return Result(
        {table: rows.with_columns(model=pl.lit(options.name)) for table, rows in tables.items()},
        name=options.name,
        summary=" ".join([results.in_words(folds, shuffles), *said]),
        models=[signature.to_model() for signature in signatures.values()],
    )


def _check(cohorts: Sequence[Cohort], options: Options, names: list[str]) -> None:
    if not cohorts:
        raise NotApplicableError("No cohort is loaded: see `vesica load --help`.")
    library = cohorts[0].library
    for name in names:
        if name in registry.signatures():
            raise VesicaError(f"{name} is a published signature: give another --name.")
    if options.against and len(cohorts) > 1:
        raise VesicaError("A paper's recipe is for one cohort: give one, or leave out --against.")
    if not options.clinical and (options.covariate or options.score):
        raise VesicaError("--no-clinical leaves out every covariate and score: give one or other.")
    # A list or signature may have been picked on these outcomes, outside the folds.
    collection = options.genes.partition(":")[0]
    if collection not in ("all", "biotype", *library.resources):
        raise VesicaError(
            f"--genes {options.genes} is no loaded collection of gene sets"
            f"{similar(collection, library.resources)}, and a kept list or signature may have seen"
            " these outcomes: see `vesica load reference --help`."
        )


def _patients(cohorts: Sequence[Cohort], options: Options) -> Patients:
    platforms = [measured(cohorts[0].library.cohort(name)) for name in options.platform]
    columns = options.covariate
    if options.clinical and not columns:
        columns = baseline_columns([*cohorts, *platforms])
    clinical = read_covariates(cohorts, columns, options.score)
    return pooled(cohorts, platforms, options.genes, clinical, options.endpoint)


def _rivals(
    whole: Cohort, used: Cohort, splits: Sequence[Split], options: Options
) -> dict[str, list[Concordance]]:
    if not options.against:
        return {}
    from vesica_plugins.discovery.rivals import rerun

    return {
        f"recipe: {paper}": rerun(paper, whole, used, splits, options.endpoint)
        for paper in dict.fromkeys(options.against)
    }


def _described(signature: Signature, winner: str) -> str:
    if not signature.terms:
        return f"{signature.name} is empty."
    needs = ", ".join([f"{len(signature.genes):,} genes", *signature.covariate_names])
    return f"{signature.name} is frozen: {winner}, with {needs}."
