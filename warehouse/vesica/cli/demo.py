"""`vesica demo`"""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

SIGNATURES = ("pyroptosis-6", "immune-pairs-30")
VALIDATED_IN = ("demo-tcga", "demo-geo-a", "demo-geo-b", "demo-geo-c")
QUERY = (
    "select signature, cohort, estimate, ci_low, ci_high from validation"
    " where metric = 'c_index' order by signature, cohort"
)


@app.command()
def demo(
    output: Annotated[
        Path | None, typer.Option(help="The report's file; by default beside the demo's files.")
    ] = None,
) -> None:
    """Load small simulated cohorts, test two published signatures on them, and write a report."""
    import vesica
    from vesica import settings
    from vesica.api.demo import COHORTS, load_demo
    from vesica.api.report import write_report
    from vesica.api.validation import validate
    from vesica.cli.validate import show
    from vesica.progress import say
    from vesica.report.selection import Selection

    folder = settings.home() / "demo"
    with vesica.connect() as warehouse:
        load_demo(warehouse, folder)
        print(
            f"Loaded {len(COHORTS)} simulated cohorts. Their planted risk shows in the genes of"
            " pyroptosis-6 and not in those of\nimmune-pairs-30, so these verdicts test the tool"
            " and say nothing about real patients."
        )
        for signature in SIGNATURES:
            say(f"Validating {signature}")
            done = validate(warehouse, signature, VALIDATED_IN, ["os"])
            print()
            show(done)
        say("Writing the report")
        report = write_report(warehouse, output or folder / "report.html", Selection(COHORTS))
    for problem in report.problems:
        say(problem)
    print(f"\nReport: {report.path}")
    print(f"Files:  {folder} (each cohort has a descriptor to copy for your own data)")
    print(f'Try:    vesica sql "{QUERY}"')
