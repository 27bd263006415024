"""`vesica build`"""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from vesica.errors import VesicaError

app = typer.Typer()


@app.command()
def build(
    docs: Annotated[
        Path | None,
        typer.Option(help="Instead, write dbt's docs, with the lineage, to this HTML file."),
    ] = None,
) -> None:
    """Build the marts and run their tests (dbt build)."""
    from vesica.db import setup
    from vesica.db.connection import open_connection, setting_up

    if docs:
        _write_docs(docs)
        return
    with open_connection() as db, setting_up(db):
        print(setup.build(db, with_tests=True))


def _write_docs(path: Path) -> None:
    from vesica.db import dbt
    from vesica.db.setup import open_warehouse

    if path.suffix.lower() != ".html" or not path.parent.is_dir():
        raise VesicaError(f"{path} cannot take the docs: name an .html file in an existing folder.")
    with open_warehouse() as db, TemporaryDirectory(prefix="vesica-dbt-") as scratch:
        dbt.invoke(db, ["docs", "generate", "--static"], Path(scratch))
        shutil.copyfile(Path(scratch) / "static_index.html", path)
    print(path.absolute())
