"""`vesica study`"""

import typer

from vesica import registry
from vesica.cli.registered import group_of

app = typer.Typer(cls=group_of(registry.studies, prefix="study:"), no_args_is_help=True)


@app.callback()
def study() -> None:
    """Run one paper from start to end.

    `vesica study NAME --help` gives its thresholds."""
