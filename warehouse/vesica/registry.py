"""What the installed plugins offer. Listing it imports none of the analyses."""

import ast
import importlib
import importlib.metadata
import importlib.util
import pkgutil
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pluggy

from vesica import hookspecs
from vesica.errors import VesicaError
from vesica.progress import say

if TYPE_CHECKING:
    from vesica.analysis import Analysis
    from vesica.tables import Table


_left_out: dict[str, None] = {}


def _leave_out(plugin: str, error: Exception) -> None:
    """Said once, however often the registry is asked."""
    message = f"The plugin {plugin} is left out ({error!r}): mend or uninstall it."
    if message not in _left_out:
        _left_out[message] = None
        say(message)


@cache
def plugin_manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("vesica")
    manager.add_hookspecs(hookspecs)
    for entry in importlib.metadata.entry_points(group="vesica"):
        try:
            manager.register(entry.load(), entry.value)
        except Exception as error:
            _leave_out(entry.value, error)
    return manager


def offered(hook: str, on_failure: Callable[[str], None] = say, **arguments: Any) -> Iterator[Any]:
    """What each plugin's hook returns, built-in plugins last. One that fails is named."""
    implementations = getattr(plugin_manager().hook, hook).get_hookimpls()
    for found in sorted(implementations, key=lambda i: i.plugin_name.startswith("vesica_")):
        try:
            yield from list(found.function(*(arguments[name] for name in found.argnames)))
        except Exception as error:
            on_failure(f"The plugin {found.plugin_name} failed in {hook}: {error!r}")


def _modules(hook: str) -> dict[str, str]:
    found = {}
    for package in offered(hook):
        try:
            folders = importlib.import_module(package).__path__
        except Exception as error:
            _leave_out(package, error)
            continue
        for module in pkgutil.iter_modules(folders):
            if not module.name.startswith("_"):
                found[module.name.replace("_", "-")] = f"{package}.{module.name}"
    return dict(sorted(found.items()))


def analyses() -> dict[str, str]:
    """The module of each analysis."""
    return _modules("vesica_analyses")


def studies() -> dict[str, str]:
    return _modules("vesica_studies")


def signatures() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in offered("vesica_signatures")))


def sources() -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in offered("vesica_sources")))


def summary(module: str) -> str:
    """The first line of a module's docstring, read without importing it."""
    spec = importlib.util.find_spec(module)
    try:
        docstring = ast.get_docstring(ast.parse(Path(spec.origin).read_bytes()))  # type: ignore[union-attr, arg-type]
    except SyntaxError as error:
        return f"Cannot be imported: {error}"
    return (docstring or "").partition("\n")[0]


def load_analysis(name: str) -> "Analysis":
    """An analysis or a study. A study's runs are called `study:NAME`."""
    from vesica.analysis import Analysis
    from vesica.library import similar

    is_study = name.startswith("study:")
    bare, known = name.removeprefix("study:"), studies() if is_study else analyses()
    if bare not in known:
        kind, kinds = ("study", "studies") if is_study else ("analysis", "analyses")
        raise VesicaError(
            f"There is no {kind} {bare!r}{similar(bare, known)}: see `vesica list {kinds}`."
        )
    try:
        module = importlib.import_module(known[bare])
    except Exception as error:
        raise VesicaError(
            f"The plugin module {known[bare]} fails on import ({type(error).__name__}: {error}):"
            " mend or uninstall it."
        ) from error
    for value in vars(module).values():
        if isinstance(value, Analysis) and f"{value.function.__module__}.".startswith(
            f"{module.__name__}."
        ):
            return value
    raise VesicaError(
        f"The plugin module {known[bare]} declares no analysis: add one, or start its name with _."
    )


def result_tables() -> list["Table"]:
    """The tables of every analysis and study that can be imported."""
    from vesica.tables import SAMPLE_GROUPS, SAMPLE_SCORES

    declared = (table for analysis in _importable(say) for table in analysis.tables)
    return list({id(table): table for table in (SAMPLE_SCORES, SAMPLE_GROUPS, *declared)}.values())


def failures() -> list[str]:
    """Imports everything, and says what could not be."""
    found: list[str] = []
    list(_importable(found.append))
    return [*_left_out, *found]


def _importable(on_failure: Callable[[str], None]) -> Iterator["Analysis"]:
    for name in [*analyses(), *(f"study:{study}" for study in studies())]:
        try:
            yield load_analysis(name)
        except VesicaError as error:
            on_failure(str(error))
