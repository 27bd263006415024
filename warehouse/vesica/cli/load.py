"""`vesica load`."""
# ruff: noqa: E501  (one flag a line)

from pathlib import Path
from typing import Annotated, Any

import typer

from vesica.errors import VesicaError
from vesica.vocabulary import ENDPOINTS, SCALES

app = typer.Typer()

MATRIX, TABLE, OUTCOME = "Expression", "Clinical table", "Follow-up"
GENOME, COHORT, REFERENCE = "Mutations and segments", "Cohort", "Reference data"
Text = str | None
Texts = list[str] | None
File = Path | None


def _flag(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, metavar=metavar, rich_help_panel=panel)


# fmt: off
@app.command()
def load(
    source: Annotated[str, typer.Argument(help="A built-in source, a GEO accession, a descriptor (.toml), `reference`, or a name for your own files.")],
    folder: Annotated[File, _flag(COHORT, "DIR", "Find the files here; download nothing.", "--from")] = None,
    name: Annotated[Text, _flag(COHORT, "NAME", "Load under another name.", "--name")] = None,
    title: Annotated[Text, _flag(COHORT, "TEXT", "A title for lists and reports.")] = None,
    layers: Annotated[Text, _flag(COHORT, "A,B", "Load these layers only, or `all`.")] = None,
    platform: Annotated[Text, _flag(COHORT, "GPL", "Of a GEO series on several platforms.")] = None,
    cbioportal: Annotated[File, _flag(COHORT, "DIR", "A whole cBioPortal study's folder.")] = None,
    simulated: Annotated[bool, _flag(COHORT, None, "Mark the data as simulated.", "--simulated")] = False,
    replace: Annotated[bool, _flag(COHORT, None, "Replace other data of this name.", "--replace")] = False,
    dry_run: Annotated[bool, _flag(COHORT, None, "Print the account; write nothing.", "--dry-run")] = False,
    expression: Annotated[File, _flag(MATRIX, "FILE", "A table of genes by samples, a series matrix, an R object or a GDC folder.")] = None,
    scale: Annotated[Text, _flag(MATRIX, "SCALE", ", ".join(SCALES[:-1]) + ".", "--scale")] = None,
    logged: Annotated[bool, _flag(MATRIX, None, "The file holds log2(x+1) of that scale, as Xena's do.", "--logged")] = False,
    expression_sheet: Annotated[Text, _flag(MATRIX, "SHEET", "The workbook's sheet, or the R object.")] = None,
    annotation: Annotated[File, _flag(MATRIX, "FILE", "The platform's table of probes and genes.")] = None,
    gene_column: Annotated[Text, _flag(MATRIX, "COL", "The column of gene names.")] = None,
    sample_column: Annotated[Text, _flag(MATRIX, "COL", "The clinical column that has the matrix's names, if not the id.")] = None,
    clinical: Annotated[File, _flag(TABLE, "FILE", "A table with one row a sample.")] = None,
    sheet: Annotated[Text, _flag(TABLE, "SHEET", "The workbook's sheet.", "--sheet")] = None,
    id: Annotated[Text, _flag(TABLE, "COL", "The column that names the sample, if not the first.")] = None,
    where: Annotated[Texts, _flag(TABLE, "COL=VALUE", "Keep only such rows.")] = None,
    column: Annotated[Texts, _flag(TABLE, "FIELD=COL", "Take a column as age, sex, stage, patient…")] = None,
    recode: Annotated[Texts, _flag(TABLE, "FIELD:VALUE=MEANING", "Such as sex:1=male.")] = None,
    setting: Annotated[Text, _flag(TABLE, "TEXT", "nmibc, mibc or metastatic, for every patient.")] = None,
    baseline: Annotated[Texts, _flag(TABLE, "COL", "A column known when follow-up began.")] = None,
    endpoint: Annotated[Text, _flag(OUTCOME, "NAME", ", ".join(ENDPOINTS) + "; os if not given.")] = None,
    time: Annotated[Text, _flag(OUTCOME, "COL", "The time to the event or the last contact.")] = None,
    time_unit: Annotated[Text, _flag(OUTCOME, "UNIT", "days, months or years.")] = None,
    start_date: Annotated[Text, _flag(OUTCOME, "COL", "In place of --time: when follow-up began.")] = None,
    end_date: Annotated[Texts, _flag(OUTCOME, "COL", "When it ended. Of several, the first with a date.")] = None,
    date_order: Annotated[Text, _flag(OUTCOME, "dmy|mdy", "Where the dates do not show it.")] = None,
    time_origin: Annotated[Text, _flag(OUTCOME, "TEXT", "What follow-up is counted from.")] = None,
    event: Annotated[Text, _flag(OUTCOME, "COL", "How follow-up ended.")] = None,
    event_value: Annotated[Texts, _flag(OUTCOME, "VALUE", "A value that means the event.")] = None,
    competing_value: Annotated[Texts, _flag(OUTCOME, "VALUE", "One that means a competing event.")] = None,
    censored_value: Annotated[Texts, _flag(OUTCOME, "VALUE", "One that means neither.")] = None,
    no_survival: Annotated[bool, _flag(OUTCOME, None, "Load without follow-up.", "--no-survival")] = False,
    mutations: Annotated[File, _flag(GENOME, "FILE", "A MAF, or a folder of them.")] = None,
    sequenced: Annotated[File, _flag(GENOME, "FILE", "Every sequenced sample, one a line.")] = None,
    segments: Annotated[File, _flag(GENOME, "FILE", "A SEG file.")] = None,
    genome: Annotated[Text, _flag(GENOME, "hg19|hg38", "The genome of the segments.")] = None,
    only: Annotated[Texts, _flag(REFERENCE, "NAME", "Load this resource alone.")] = None,
    file: Annotated[Texts, _flag(REFERENCE, "NAME=PATH", "A resource that you bring.")] = None,
) -> None:
    # fmt: on
    """Load a cohort, or the reference data, and give an account of it."""
    given = {key: value for key, value in locals().items() if value not in (None, False, [])}
    del given["source"]
    if source == "reference":
        _refuse(given.keys() - {"folder", "only", "file", "dry_run", "replace"}, "a cohort")
        _load_reference(folder, only or [], file or [], dry_run)
    else:
        _refuse(given.keys() & {"only", "file"}, "`vesica load reference`")
        _load_cohort(source, given)


def _load_cohort(source: str, given: dict[str, Any]) -> None:
    from vesica import connect
    from vesica.api.loading import read_source, write

    recoded: dict[str, dict[str, str]] = {}
    for key, meaning in pairs("--recode sex:1=male", given.get("recode", [])):
        field, _, value = key.partition(":")
        recoded.setdefault(field, {})[value] = meaning
    kept: dict[str, list[str]] = {}
    for column, value in pairs("--where centre=Lund", given.get("where", [])):
        kept.setdefault(column, []).append(value)
    columns = dict(pairs("--column age=Alter", given.get("column", [])))
    given |= {"recode": recoded, "where": kept, "column": columns}
    how = {flag: given.pop(flag, False) for flag in ("replace", "dry_run")}
    dataset, notes = read_source(source, **given)  # a mistake in the files needs no database
    with connect() as warehouse:
        typer.echo(write(warehouse, dataset, notes, **how))


def _load_reference(folder: File, only: list[str], brought: list[str], dry_run: bool) -> None:
    from vesica import connect
    from vesica.api.reference import load_reference

    files = {name: Path(path) for name, path in pairs("--file lm22=LM22.txt", brought)}
    with connect() as warehouse:
        account = load_reference(warehouse, folder, only, files, dry_run)
    typer.echo(account)
    if account.failed:
        raise typer.Exit(1)


def pairs(example: str, texts: list[str]) -> list[tuple[str, str]]:
    split = [text.partition("=") for text in texts]
    for text, (key, equals, _) in zip(texts, split, strict=True):
        if not equals or (":" in example and ":" not in key):
            raise VesicaError(f"{text!r} is not in the form of {example}.")
    return [(key.strip(), value.strip()) for key, _, value in split]


def _refuse(flags: set[str], use: str) -> None:
    if flags:
        raise VesicaError(f"--{min(flags).replace('_', '-')} is for {use}; leave it out.")
