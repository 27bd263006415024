"""`vesica report`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


class Format(StrEnum):
    svg = "svg"
    pdf = "pdf"
    png = "png"


@app.command()
def report(
    output: Annotated[Path, typer.Option(help="The HTML file.")] = Path("vesica-report.html"),
    signature: Annotated[
        list[str] | None, typer.Option(help="Only the runs about this signature or grouping.")
    ] = None,
    cohort: Annotated[list[str] | None, typer.Option(help="Only this cohort's runs.")] = None,
    analysis: Annotated[list[str] | None, typer.Option(help="Only this analysis's runs.")] = None,
    study: Annotated[list[str] | None, typer.Option(help="Only this study and its steps.")] = None,
    figures: Annotated[Path | None, typer.Option(help="Also save each figure here.")] = None,
    figure_format: Annotated[
        Format, typer.Option("--format", help="Of saved figures.")
    ] = Format.svg,
    jobs: Annotated[int, typer.Option(metavar="N", help="Most workers; 0 is one a core.")] = 0,
) -> None:
    """Write the results as one self-contained HTML file.

    Each choice may be repeated. With none, the report holds every current run.
    """
    import vesica
    from vesica import workers
    from vesica.api.report import write_report
    from vesica.progress import say
    from vesica.report.selection import Selection

    selection = Selection(cohort or (), signature or (), analysis or (), study or ())
    with workers.using(jobs), vesica.connect() as warehouse:
        written = write_report(warehouse, output, selection, figures, figure_format.value)
    for problem in written.problems:
        say(problem)
    print(written.path)
