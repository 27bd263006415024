"""`vesica predict`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from vesica.vocabulary import SCALES

if TYPE_CHECKING:
    from vesica_plugins.portable.prediction import Prediction

app = typer.Typer()
MOST_SAMPLES_IN_DETAIL = 5


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@app.command()
def predict(
    signature: Annotated[
        str, typer.Argument(help="A signature or classifier: its name, or its file.")
    ],
    expression: Annotated[Path, Option(help="One sample or many, in any form that `load` reads.")],
    scale: Annotated[str, Option(help=", ".join(SCALES[:-1]) + ".")],
    logged: Annotated[bool, Option("--logged", help="The file holds log2(x+1) of that.")] = False,
    expression_sheet: Annotated[str | None, Option(help="The workbook's sheet.")] = None,
    annotation: Annotated[Path | None, Option(help="The platform's probes and genes.")] = None,
    gene_column: Annotated[str | None, Option(help="The column of gene names.")] = None,
    partial: Annotated[bool, Option("--partial", help="Score without missing genes.")] = False,
    output_format: Annotated[Format, Option("--format", help="How to print it.")] = Format.table,
) -> None:
    """Score new samples, or call their subtypes, and store nothing. For research, not for care."""
    import vesica
    from vesica.export import write_csv
    from vesica.progress import say

    with vesica.connect() as warehouse:
        prediction = warehouse.predict(
            signature,
            expression,
            scale,
            partial=partial,
            logged=logged,
            expression_sheet=expression_sheet,
            annotation=annotation,
            gene_column=gene_column,
        )
    if output_format == Format.json:
        typer.echo(json.dumps(prediction.to_dict(), indent=2, allow_nan=False))
    elif output_format == Format.csv:
        rows = prediction.wide()
        write_csv(sys.stdout, rows.columns, rows.iter_rows())
        say(prediction.about)
    else:
        _show(prediction)


def _show(prediction: "Prediction") -> None:
    import polars as pl

    from vesica.cli.output import print_table

    chances = pl.col("^(survival_|probability:|correlation:|confidence).*$").round(3)
    print_table(prediction.samples.with_columns(chances))
    if not prediction.contributions.is_empty():
        if prediction.samples.height <= MOST_SAMPLES_IN_DETAIL:
            print_table(prediction.contributions, title="\nWhat each term contributes")
        else:
            typer.echo("\n--format csv or json gives each term's contribution too.")
    typer.echo(f"\n{prediction.about}\n{prediction.notice}")
