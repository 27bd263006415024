"""`vesica predict`."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from vesica.cli.load import pairs
from vesica.vocabulary import SCALES

if TYPE_CHECKING:
    from vesica_plugins.portable.prediction import Prediction

app = typer.Typer()
MOST_SAMPLES_IN_DETAIL, MOST_TERMS_IN_DETAIL = 5, 40


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


@app.command()
def predict(
    signature: Annotated[
        str, typer.Argument(help="A signature or classifier: its name, or its file.")
    ],
    expression: Annotated[
        Path | None, Option(help="One sample or many, in any form that `load` reads.")
    ] = None,
    scale: Annotated[str | None, Option(help=", ".join(SCALES[:-1]) + ".")] = None,
    logged: Annotated[bool, Option("--logged", help="The file holds log2(x+1) of that.")] = False,
    expression_sheet: Annotated[str | None, Option(help="The workbook's sheet.")] = None,
    annotation: Annotated[Path | None, Option(help="The platform's probes and genes.")] = None,
    gene_column: Annotated[str | None, Option(help="The column of gene names.")] = None,
    clinical: Annotated[Path | None, Option(help="The covariates: a row a sample.")] = None,
    sheet: Annotated[str | None, Option(help="That workbook's sheet.")] = None,
    id: Annotated[str | None, Option(help="Its column that names the sample.")] = None,
    column: Annotated[
        list[str] | None, Option(metavar="NAME=COL", help="Take its column as that covariate.")
    ] = None,
    covariate: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="For every sample, such as age=67 or tmb=unknown."),
    ] = None,
    partial: Annotated[
        bool, Option("--partial", help="Score without missing genes or covariates.")
    ] = False,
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
            clinical=clinical,
            sheet=sheet,
            id=id,
            columns=dict(pairs("--column age=Alter", column or [])),
            covariates=dict(pairs("--covariate age=67", covariate or [])),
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
    terms, rest = prediction.contributions, "--format csv or json gives each term's contribution"
    if not terms.is_empty() and prediction.samples.height > MOST_SAMPLES_IN_DETAIL:
        typer.echo(f"\n{rest} too.")
    elif not terms.is_empty():
        size = pl.coalesce("above_mean", "contribution").abs().fill_null(0)
        place = size.rank("ordinal", descending=True).over("sample")
        shown = terms.filter(place <= MOST_TERMS_IN_DETAIL)
        print_table(shown, title="\nWhat each term contributes")
        if shown.height < terms.height:
            typer.echo(f"These are the {MOST_TERMS_IN_DETAIL} largest: {rest}.")
    typer.echo(f"\n{prediction.about}\n{prediction.notice}")
