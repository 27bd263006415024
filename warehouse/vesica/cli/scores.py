"""vesica scores"""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def scores(
    file: Annotated[Path, typer.Argument(help="A table with one row, or one column, per sample.")],
    cohort: Annotated[str, typer.Option(help="The cohort whose samples or patients it names.")],
    name: Annotated[
        str | None, typer.Option(help="The NAME of the scores; by default the file's.")
    ] = None,
    column: Annotated[
        list[str] | None, typer.Option(help="A column to load; by default all that are numbers.")
    ] = None,
    skip: Annotated[list[str] | None, typer.Option(help="A column to leave out.")] = None,
    id_column: Annotated[
        str | None,
        typer.Option("--id", help="The column of samples or patients; by default it is found."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet, in a workbook.")] = None,
    citation: Annotated[
        str | None, typer.Option(help="Where the values come from; kept in `runs`.")
    ] = None,
) -> None:
    """Load values computed elsewhere, such as TCIA's or TIMER's, as scores.

    Each column becomes the score imported:NAME:COLUMN, which every analysis takes by name.
    """
    import vesica
    from vesica.api.scores import load_scores

    step = load_scores(
        vesica.connect(),
        file,
        cohort,
        name=name,
        columns=column or (),
        skip=skip or (),
        id_column=id_column,
        sheet=sheet,
        citation=citation,
    )
    typer.echo(step.summary)
