"""--jobs and --scheduler. They change no number, so they are options of no analysis and no run."""

from typing import Annotated, Any

import typer


def _flags(
    jobs: Annotated[
        int, typer.Option(metavar="N", help="Workers on this machine; 0 is one a core.")
    ] = 0,
    scheduler: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Send resampled fits to this Dask scheduler."),
    ] = None,
) -> None:
    pass


def with_worker_flags(command: Any) -> Any:
    declared = typer.Typer(add_completion=False, rich_markup_mode=None)
    declared.command()(_flags)
    taken = {parameter.name for parameter in command.params}
    added = [flag for flag in typer.main.get_command(declared).params if flag.name not in taken]
    callback = command.callback

    def run(**given: Any) -> Any:
        from vesica import workers

        with workers.using(**{str(flag.name): given.pop(str(flag.name)) for flag in added}):
            return callback(**given)

    command.params, command.callback = [*command.params, *added], run
    return command
