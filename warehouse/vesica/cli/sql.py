"""`vesica sql`"""

import re
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from vesica.errors import VesicaError

app = typer.Typer()


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="One SQL statement, or - for standard input.")],
    csv: Annotated[bool, typer.Option("--csv", help="Print a header and rows as CSV.")] = False,
    output: Annotated[
        Path | None, typer.Option(help="Write the rows to a .csv, .parquet or .xlsx file.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite that file.")] = False,
    write: Annotated[bool, typer.Option("--write", help="Let it change the database.")] = False,
) -> None:
    """Run a query, read-only unless asked."""
    import psycopg

    from vesica.cli.output import print_rows
    from vesica.db.setup import open_warehouse
    from vesica.export import header_of, write_csv, write_file
    from vesica.progress import say

    if output and csv:
        raise VesicaError("--csv prints the rows and --output writes them to a file: give one.")
    statement = sys.stdin.read().removeprefix("\ufeff") if query == "-" else query
    if re.match(r"(?is)\s*\\?copy\b.*\b(to\s+stdout|from\s+stdin)\b", statement):
        raise VesicaError("This COPY needs psql: to export, give the query with --csv or --output.")
    with open_warehouse() as db:
        db.read_only = not write
        try:
            # What is sent at once is one transaction anyway, and VACUUM refuses an explicit one.
            with nullcontext() if write and not output else db.transaction():
                # A prepared statement is a single one, so it cannot end the read-only transaction.
                db.prepare_threshold = None if write else 0
                if output:
                    write_file(output, replace, db, statement)
                    say(f"Wrote {output}.")
                    return
                cursor = db.execute(statement)
        except psycopg.errors.ReadOnlySqlTransaction:
            raise VesicaError("This would change the database: add --write to allow it.") from None
        except psycopg.errors.SyntaxError as error:
            if "multiple commands" in str(error):
                raise VesicaError("Give one statement at a time, or add --write.") from None
            raise
        while cursor.nextset():  # of several statements, the last is shown
            pass
        if not cursor.description:
            say(cursor.statusmessage or "")
        elif csv:
            write_csv(sys.stdout, header_of(cursor), cursor)
        else:
            print_rows(header_of(cursor), cursor)
