"""`vesica signature`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import vesica

app = typer.Typer(help="Show, export and import signatures and classifiers.", no_args_is_help=True)
Model = Annotated[str, Argument(help="A name from `vesica list signatures`, or a file.")]


@app.command()
def show(signature: Model) -> None:
    """Print the formula in plain text."""
    from vesica.api import signatures

    with vesica.connect() as warehouse:
        typer.echo(signatures.show(warehouse, signature))


@app.command()
def export(
    signature: Model,
    output: Annotated[
        Path | None, Option(help="The file to write; by default standard output.")
    ] = None,
) -> None:
    """Write one JSON file that gives the same scores anywhere, with no patient's values or ids."""
    from vesica.api import signatures
    from vesica.errors import VesicaError

    if output and output.suffix.lower() != ".json":
        raise VesicaError(f"An exported signature is known by its ending: name it {output}.json.")
    with vesica.connect() as warehouse:
        text = signatures.export(warehouse, signature)
    if output:
        output.write_text(text, encoding="utf-8")
    typer.echo(f"Wrote {output}." if output else text.rstrip())


@app.command("import")
def import_file(
    file: Annotated[Path, Argument(help="An exported file, or a table of coefficients.")],
    name: Annotated[str | None, Option(help="Its name here; by default its own.")] = None,
    replace: Annotated[bool, Option("--replace", help="Replace another of that name.")] = False,
) -> None:
    """Add a signature or classifier to this warehouse."""
    from vesica.api import signatures

    with vesica.connect() as warehouse:
        name = signatures.import_file(warehouse, file, name=name, replacing=replace)
    typer.echo(f"Imported {name}.")


@app.command()
def schema() -> None:
    """Print the JSON Schema of an exported file."""
    from vesica_plugins.portable.document import json_schema

    typer.echo(json_schema(), nl=False)
