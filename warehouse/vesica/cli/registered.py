"""Makes a command of each registered analysis or study, with a flag for each typed option."""

import inspect
import types
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

import typer
from typer.core import TyperCommand, TyperGroup

from vesica.cli.worker_flags import with_worker_flags
from vesica.commas import listed
from vesica.errors import NotApplicableError, VesicaError

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from vesica.analysis import Analysis

_COHORT_HELP = {
    "cohort": "The cohort; repeat the flag to run on each of several.",
    "pooled": "A cohort to take; repeat the flag for more. All, by default.",
    "workflow": "The cohort; repeat the flag for more.",
    "reference": "Has no effect: this reads no cohort.",
}
_WHERE_HELP = "Only the patients who meet this SQL condition, such as \"setting = 'mibc'\"."


def group_of(modules: Callable[[], dict[str, str]], prefix: str = "") -> type[TyperGroup]:
    class Registered(TyperGroup):
        def list_commands(self, ctx: Any) -> list[str]:
            return list(modules())

        def get_command(self, ctx: Any, cmd_name: str) -> Any:
            """For the list in --help, which imports no analysis."""
            from vesica import registry

            return TyperCommand(cmd_name, help=registry.summary(modules()[cmd_name]))

        def resolve_command(self, ctx: Any, args: list[str]) -> Any:
            return args[0], _command(prefix + args[0]), args[1:]

    return Registered


def _command(name: str) -> Any:
    from vesica import registry

    analysis = registry.load_analysis(name)
    fields = analysis.options.model_fields

    def callback(cohort: list[str] | None, where: str | None, **flags: Any) -> None:
        given = {
            option: listed(value) if isinstance(value, list) else value
            for option, value in flags.items()
            if value not in (None, [])
        }
        _run(name, analysis, listed(cohort), where, given)

    parameters = {
        "cohort": Annotated[
            list[str] | None, typer.Option(metavar="NAME", help=_COHORT_HELP[analysis.kind])
        ],
        **{option: _flag(option, field) for option, field in fields.items()},
        "where": Annotated[str | None, typer.Option(metavar="SQL", help=_WHERE_HELP)],
    }
    callback.__annotations__ = parameters
    callback.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [
            inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
            for key, kind in parameters.items()
        ]
    )
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, help=analysis.description)(callback)
    return with_worker_flags(typer.main.get_command(app))


def _flag(option: str, field: "FieldInfo") -> Any:
    """Values stay text here. The options' own types convert and check them."""
    kinds = _alternatives(field.annotation)
    default = None if field.is_required() else field.get_default(call_default_factory=True)
    shown = ", ".join(map(str, default)) if isinstance(default, list | tuple) else default
    note = "[required]" if field.is_required() else f"[default: {shown}]"
    described = " ".join((field.description or "").split())
    help_text = (
        described if shown in (None, "") and not field.is_required() else f"{described} {note}"
    )
    flag = "--" + option.replace("_", "-")
    if kinds == [bool]:
        return Annotated[bool | None, typer.Option(f"{flag}/--no-{flag[2:]}", help=help_text)]
    is_list = any(get_origin(kind) in (list, tuple) for kind in kinds)
    if is_list:
        kinds = [get_args(kind)[0] if get_origin(kind) in (list, tuple) else kind for kind in kinds]
    metavar = "|".join(dict.fromkeys(map(_metavar, kinds))) + (",…" if is_list else "")
    text: Any = list[str] if is_list else str
    return Annotated[text | None, typer.Option(flag, metavar=metavar, help=help_text)]


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) in (Union, types.UnionType):
        return [kind for kind in get_args(annotation) if kind is not types.NoneType]
    return [annotation]


def _metavar(kind: Any) -> str:
    if get_origin(kind) is Annotated:
        return _metavar(get_args(kind)[0])
    if get_origin(kind) is Literal:
        return "|".join(map(str, get_args(kind)))
    return {int: "INTEGER", float: "NUMBER"}.get(kind, "TEXT")


def _run(
    name: str, analysis: "Analysis", cohorts: list[str], where: str | None, given: dict[str, Any]
) -> None:
    import vesica

    analysis.parse(given)
    if analysis.kind == "cohort" and not cohorts:
        raise VesicaError(f"{name} needs a cohort: add --cohort NAME (see `vesica list cohorts`).")
    with vesica.connect() as warehouse:
        if analysis.kind == "cohort" and len(cohorts) > 1:
            library = warehouse.library
            for cohort in set(cohorts) - set(library.cohorts):
                library.cohort(cohort)  # a misspelt name is a mistake, not a cohort to skip
            steps = (warehouse.attempt(name, cohort, where, **given) for cohort in cohorts)
        else:
            steps = (warehouse.run(name, each, where, **given) for each in [cohorts])
        ran = False
        for step in steps:
            ran |= bool(step)
            subject = f"{step.cohort}: " if step.cohort else ""
            label = f" [{step.variant}]" if step.variant else ""
            print(
                f"{subject}{step.summary or 'Done.'}{label}" if step else f"{subject}{step.skipped}"
            )
            if tables := [table for table, rows in step.tables.items() if rows.height]:
                print(f"Run {step.run_id} is in: {', '.join(tables)}.")
    if not ran:
        raise NotApplicableError(f"None of these cohorts can take {name}.")
