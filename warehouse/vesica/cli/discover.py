"""`vesica discover`."""

from typing import Annotated

import typer
from typer import Option

from vesica.cli.validate import Many
from vesica.commas import listed

app = typer.Typer()


@app.command()
def discover(
    cohort: Annotated[list[str], Option(help="A cohort to train on; repeat for more.")],
    name: Annotated[str, Option(help="The model's name.")] = "discovered",
    endpoint: Annotated[str, Option(help="os, dss, pfs, dfs or rfs.")] = "os",
    genes: Annotated[
        str, Option(help="A collection of gene sets, COLLECTION:SET or biotype:NAME.")
    ] = "all",
    most_variable: Annotated[int, Option(help="Search so many of them; 0 is all.")] = 5000,
    max_genes: Annotated[int | None, Option(help="The most genes that it may need.")] = None,
    platform: Annotated[
        Many, Option("--for", help="Keep to this cohort's genes and default covariates.")
    ] = None,
    holdout: Annotated[Many, Option(help="As --for, and score it once after freezing.")] = None,
    clinical: Annotated[bool, Option(help="Try each learner with the covariates too.")] = True,
    covariate: Annotated[
        Many, Option(help="These baseline columns, in place of all but race.")
    ] = None,
    score: Annotated[Many, Option(help="A stored score, such as tmb, as a covariate.")] = None,
    learner: Annotated[Many, Option(help="Only these learners, such as ridge,forest.")] = None,
    against: Annotated[
        Many, Option(help="Rerun pyroptosis, immune-pairs or lncrna-pairs in the same folds.")
    ] = None,
    where: Annotated[str | None, Option(help="Only patients who meet this SQL condition.")] = None,
    folds: Annotated[int, Option(help="Outer folds, for one cohort.")] = 5,
    repeats: Annotated[int, Option(help="Repeats of them.")] = 5,
    shuffles: Annotated[int, Option(help="Also search in so many shuffles of the outcomes.")] = 0,
    seed: Annotated[int, Option(help="For the folds, trees and shuffles.")] = 0,
) -> None:
    """Build a signature: compare learners by nested cross-validation, and freeze the winner."""
    import polars as pl

    import vesica
    from vesica.cli.output import print_table

    with vesica.connect() as warehouse:
        done = warehouse.discover(
            listed(cohort),
            listed(holdout),
            name=name,
            endpoint=endpoint.lower(),
            genes=genes,
            most_variable=most_variable,
            max_genes=max_genes,
            platform=listed(platform),
            clinical=clinical,
            covariate=listed(covariate),
            score=listed(score),
            learner=listed(learner),
            against=listed(against),
            where=where,
            folds=folds,
            repeats=repeats,
            shuffles=shuffles,
            seed=seed,
        )
    shown = done.candidates["candidate", "c_index", "ci_low", "ci_high", "folds_won", "frozen_as"]
    print_table(shown.with_columns(pl.col(pl.Float64).round(3)), "Harrell's C in the outer folds")
    typer.echo(f"\n{done.search.summary}")
    for held_out, step in done.holdouts.items():
        typer.echo(f"{held_out}: {step.summary or step.skipped}")
