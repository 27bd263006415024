"""`vesica run`"""

import typer

from vesica import registry
from vesica.cli.registered import group_of

app = typer.Typer(cls=group_of(registry.analyses), no_args_is_help=True)


@app.callback()
def run() -> None:
    """Run one registered analysis.

    `vesica run ANALYSIS --help` gives its options."""
