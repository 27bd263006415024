"""`vesica build`"""

import typer

app = typer.Typer()


@app.command()
def build() -> None:
    """Build the marts and run their tests (dbt build)."""
    from vesica.db import setup
    from vesica.db.connection import open_connection, setting_up

    with open_connection() as db, setting_up(db):
        print(setup.build(db, with_tests=True))
