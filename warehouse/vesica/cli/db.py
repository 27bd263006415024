"""`vesica db`"""

from typing import TYPE_CHECKING

import typer

from vesica import settings
from vesica.errors import VesicaError
from vesica.progress import say

if TYPE_CHECKING:
    from vesica.db.server import EmbeddedServer

app = typer.Typer(help="The database server: its address, start and stop.", no_args_is_help=True)


def _embedded() -> "EmbeddedServer":
    from vesica.db.server import EmbeddedServer

    if settings.database_url():
        raise VesicaError(
            "VESICA_DATABASE_URL names a server that vesica does not run: unset it to start or stop"
            " the embedded one."
        )
    return EmbeddedServer(settings.home())


@app.command()
def url() -> None:
    """Print the address for psql or a BI tool, with its password."""
    from vesica.db.setup import open_warehouse

    open_warehouse().close()
    print(settings.database_url() or _embedded().url())


@app.command()
def start() -> None:
    """Start the embedded server. Any other command does so too."""
    from vesica.db.setup import open_warehouse

    _embedded()
    with open_warehouse() as db:
        say(f"The database is running on {db.info.host}, port {db.info.port}.")


@app.command()
def stop() -> None:
    """Stop the embedded server."""
    say("The database has stopped." if _embedded().stop() else "The database was not running.")
