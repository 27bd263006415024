"""The hooks of a plugin. A module named by a `vesica` entry point implements any of them.

They return names and paths, not code, so that a command imports only what it runs.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from vesica.blocks import Query, Section

hookspec = pluggy.HookspecMarker("vesica")
hookimpl = pluggy.HookimplMarker("vesica")


@hookspec
def vesica_analyses() -> Iterable[str]:
    """Packages in which each public module holds one analysis, named after the module."""
    return ()


@hookspec
def vesica_studies() -> Iterable[str]:
    """Packages in which each public module holds one workflow, for `vesica study`."""
    return ()


@hookspec
def vesica_signatures() -> Iterable[Path]:
    """JSON files of frozen models, each named after its stem."""
    return ()


@hookspec
def vesica_sources() -> Iterable[Path]:
    """TOML descriptors of cohorts, each named after its stem."""
    return ()


@hookspec
def vesica_learners() -> Iterable[tuple[str, str]]:
    """Learners for `vesica discover`: each one's name, and its function as `module:function`."""
    return ()


@hookspec
def vesica_report_sections(query: "Query") -> Iterable["Section"]:
    """Sections of the report that span several runs."""
    return ()
