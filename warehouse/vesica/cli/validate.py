"""`vesica validate`."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from vesica.commas import listed

if TYPE_CHECKING:
    from vesica_plugins.validation.flow import Validated

app = typer.Typer()
Many = list[str] | None
_OWN = "Your own signature"


@app.command()
def validate(
    signature: Annotated[
        str,
        typer.Argument(
            help="A signature's name; a table of gene,coefficient or gene_a,gene_b,coefficient;"
            " an exported signature; or any score, grouping, clinical column or gene."
        ),
    ],
    cohort: Annotated[Many, Option(help="Only this cohort; repeat for more.")] = None,
    endpoint: Annotated[
        Many, Option(help="Only os, dss, pfs, dfs or rfs; repeat for more.")
    ] = None,
    where: Annotated[str | None, Option(help="Only patients who meet this SQL condition.")] = None,
    horizon: Annotated[Many, Option(help="Such as 10m or 90d, in place of 1y,3y,5y.")] = None,
    roc: Annotated[str, Option(help="With km, survivalROC's estimator is given too.")] = "ipcw",
    cutoff: Annotated[str, Option(help="frozen, median, youden or a number.")] = "frozen",
    adjust: Annotated[Many, Option(help="The clinical model, such as age,sex,t_stage.")] = None,
    partial: Annotated[bool, Option("--partial", help="Score without missing genes.")] = False,
    random: Annotated[int, Option(help="Random signatures to compare it with.")] = 1000,
    seed: Annotated[int, Option(help="For random signatures, folds and the bootstrap.")] = 0,
    trained_on: Annotated[
        Many,
        Option(
            help="The cohort it was built on, or elsewhere. Needed for a verdict.",
            rich_help_panel=_OWN,
        ),
    ] = None,
    trained_endpoint: Annotated[
        str | None,
        Option(
            help="The endpoint it was built for; by default that cohort's first.",
            rich_help_panel=_OWN,
        ),
    ] = None,
    z_score: Annotated[
        bool,
        Option("--z-score", help="Z-score its genes within each cohort.", rich_help_panel=_OWN),
    ] = False,
    sheet: Annotated[str | None, Option(help="The workbook's sheet.", rich_help_panel=_OWN)] = None,
) -> None:
    """Test a signature on every cohort: does it hold, beat random genes and add to the clinic?"""
    import vesica
    from vesica.api import validation

    lists = {"horizon": horizon, "adjust": adjust}
    done = validation.validate(
        vesica.connect(),
        signature,
        listed(cohort),
        [name.lower() for name in listed(endpoint)],
        where=where,
        trained_on=trained_on or (),
        trained_endpoint=trained_endpoint,
        z_score=z_score,
        sheet=sheet,
        roc=roc,
        cutoff=cutoff,
        partial=partial,
        random=random,
        seed=seed,
        **{name: values for name, values in lists.items() if values},
    )
    show(done)


def show(done: "Validated") -> None:
    """Each cohort, why others gave nothing, and last the verdicts."""
    from vesica.cli.output import print_table
    from vesica_plugins.validation import summary

    print_table(summary.by_cohort(done), title=done.name)
    typer.echo("\n".join([*summary.remarks(done), ""]))
    print_table(summary.verdicts(done), title="Verdict, from external cohorts only")
    for line in summary.reasons(done):
        typer.echo(f"\n{line}")
