"""`vesica db`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vesica import settings
from vesica.errors import VesicaError
from vesica.progress import say

if TYPE_CHECKING:
    from vesica.db.server import EmbeddedServer

app = typer.Typer(help="The database: its address, users and backups.", no_args_is_help=True)


def _embedded() -> "EmbeddedServer":
    from vesica.db.server import EmbeddedServer

    if settings.database_url():
        raise VesicaError(
            "VESICA_DATABASE_URL names a server that vesica does not run: unset it to start or stop"
            " the embedded one."
        )
    return EmbeddedServer(settings.home())


@app.command()
def url(
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Of a login for BI tools, which can only read.")
    ] = False,
) -> None:
    """Print the address for psql or a BI tool, with its password."""
    from vesica.db.roles import read_only_address
    from vesica.db.setup import open_warehouse

    with open_warehouse() as db:
        print(read_only_address(db) if read_only else settings.database_url() or _embedded().url())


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


@app.command()
def backup(
    file: Path,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file.")] = False,
) -> None:
    """Write the whole warehouse to one file."""
    from vesica.db.backup import back_up
    from vesica.db.connection import open_connection
    from vesica.db.setup import has_schema
    from vesica.files import check_destination

    check_destination(file, replace)
    with open_connection() as db:
        if not has_schema(db):
            raise VesicaError("There is no warehouse here to back up: check VESICA_HOME.")
        back_up(db, file)
    print(file.absolute())


@app.command()
def restore(
    file: Path,
    replace: Annotated[
        bool, typer.Option("--replace", help="Put it in the place of what the warehouse holds.")
    ] = False,
) -> None:
    """Bring a backup back, whole or not at all."""
    from vesica.db.connection import open_connection
    from vesica.db.restore import restore as restore_backup

    with open_connection() as db:
        restore_backup(db, file, replace)
    say(f"Restored {file}.")


@app.command()
def add_user(
    name: str,
    role: Annotated[
        Literal["analyst", "writer"],
        typer.Option(help="An analyst reads; a writer also loads and runs."),
    ] = "analyst",
) -> None:
    """Give someone a login and a schema of their own.

    It prints their address. For an existing user, it sets the role and a new password.
    """
    from vesica.db import roles
    from vesica.db.setup import open_warehouse

    with open_warehouse() as db:
        print(roles.add_user(db, name, role))


@app.command()
def remove_user(name: str) -> None:
    """Take a login away. The user's tables stay."""
    from vesica.db import roles
    from vesica.db.setup import open_warehouse

    with open_warehouse() as db:
        roles.remove_user(db, name)
    say(f"{name} can no longer log in.")


@app.command()
def users() -> None:
    """List the users and their roles."""
    from vesica.cli.output import print_rows
    from vesica.db import roles
    from vesica.db.setup import open_warehouse

    with open_warehouse() as db:
        print_rows(["user", "role"], roles.users(db))
