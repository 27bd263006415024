"""`vesica drop`."""

from typing import Annotated

import typer

from vesica.errors import VesicaError

app = typer.Typer()


@app.command()
def drop(
    cohort: Annotated[str, typer.Argument(help="The cohort to remove.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Remove a cohort, with its results."""
    from vesica import connect
    from vesica.store.cohorts import drop_cohort, what_goes

    with connect() as warehouse:
        # Asked between two transactions, so that no lock waits for an answer.
        with warehouse.transaction(commit=False) as db:
            counts = what_goes(db, cohort)
        held = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
        typer.echo(
            f"Dropping {cohort} deletes its {held}, and all of their measurements and results."
            " Frozen models stay."
        )
        if not yes and not _is_confirmed():
            raise VesicaError("Nothing was dropped; answer yes, or add --yes.")
        with warehouse.transaction() as db:
            drop_cohort(db, cohort)
    typer.echo(f"Dropped {cohort}.")


def _is_confirmed() -> bool:
    try:
        return typer.confirm("Drop it?", err=True)
    except typer.Abort:
        return False
