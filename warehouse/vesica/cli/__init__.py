"""The command line. Each command is a module here, imported only when it is called."""

import atexit
import gc
import importlib
import io
import os
import signal
import sys
from typing import Any

import typer
from typer.core import TyperGroup

from vesica.cli.worker_flags import with_worker_flags
from vesica.errors import VesicaError

COMMANDS = (
    *("demo", "load", "scores", "drop", "list", "validate", "run", "study"),
    *("discover", "predict", "signature", "report", "sql", "build", "db", "doctor"),
)
# Beside each analysis of `run` and `study`.
_RESAMPLING = ("validate", "discover")


class Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        app: typer.Typer = importlib.import_module(f"vesica.cli.{cmd_name}").app
        app._add_completion = False
        app.rich_markup_mode = None
        command = typer.main.get_command(app)
        command.name = cmd_name
        return with_worker_flags(command) if cmd_name in _RESAMPLING else command

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except Exception as error:
            message = _for_the_user(error)
            if message is None or os.environ.get("VESICA_DEBUG"):
                raise
            print(f"Error: {message}", file=sys.stderr)
            raise typer.Exit(1) from None


def _for_the_user(error: Exception) -> str | None:
    """What to say, where the cause lies outside vesica. A bug keeps its traceback."""
    import psycopg

    if isinstance(error, VesicaError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}."
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return (
            f"Your database user may not do this ({error.diag.message_primary}): ask the"
            " warehouse's owner, who can make you a writer."
        )
    if not isinstance(error, psycopg.Error):
        return None
    cause = error.diag.message_primary or " ".join(str(error).partition("\n")[0].split())
    if isinstance(error, psycopg.errors.DiskFull):
        return f"The database's disk is full ({cause}): free some space, and run this again."
    is_lost = error.sqlstate is None or error.sqlstate.startswith(("08", "57P"))
    if isinstance(error, psycopg.OperationalError) and is_lost:
        return (
            f"The connection to the database was lost ({cause}), and nothing is stored by halves:"
            " run this again, or see `vesica doctor`."
        )
    return f"PostgreSQL says: {cause}. {error.diag.message_hint or ''}".strip()


app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"vesica {version('vesica')}")
        raise typer.Exit


@app.callback()
def vesica(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Print the version."
    ),
) -> None:
    """A warehouse of bladder-cancer cohorts that tests prognostic signatures honestly.

    Start with `vesica demo`.
    """


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Imports make 300,000 objects and little garbage, so collecting, at exit too, is wasted time.
    gc.set_threshold(400_000, 20, 20)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal's encoding may lack "×" or "–"
        sys.stdout.reconfigure(errors="backslashreplace")
    app(prog_name="vesica")
