"""Offers the built-in sources to the warehouse."""

from collections.abc import Iterable
from pathlib import Path

from vesica.hookspecs import hookimpl


@hookimpl
def vesica_sources() -> Iterable[Path]:
    return sorted((Path(__file__).parent / "sources").glob("*.toml"))
