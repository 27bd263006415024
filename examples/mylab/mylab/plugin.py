"""What this package offers. Every command imports this module, so it names things and no more."""

from pathlib import Path

from vesica.hookspecs import hookimpl

DATA = Path(__file__).parent / "data"


@hookimpl
def vesica_analyses() -> list[str]:
    return ["mylab.analyses"]


@hookimpl
def vesica_signatures() -> list[Path]:
    return [DATA / "keratins-2.json"]


@hookimpl
def vesica_sources() -> list[Path]:
    return [DATA / "mylab-pilot.toml"]
