"""Registers the built-in analyses, studies and signatures, through the hooks that anyone uses."""

from collections.abc import Iterable
from pathlib import Path

from vesica.hookspecs import hookimpl


@hookimpl
def vesica_analyses() -> Iterable[str]:
    return ["vesica_plugins.analyses"]


@hookimpl
def vesica_studies() -> Iterable[str]:
    return ["vesica_plugins.studies"]


@hookimpl
def vesica_signatures() -> Iterable[Path]:
    return (Path(__file__).parent / "signatures").glob("*.json")
