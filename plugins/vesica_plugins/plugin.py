"""Registers the built-in analyses, studies and signatures, through the hooks that anyone uses."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from vesica.hookspecs import hookimpl

if TYPE_CHECKING:
    from vesica.blocks import Query, Section


@hookimpl
def vesica_analyses() -> Iterable[str]:
    return ["vesica_plugins.analyses"]


@hookimpl
def vesica_studies() -> Iterable[str]:
    return ["vesica_plugins.studies"]


@hookimpl
def vesica_signatures() -> Iterable[Path]:
    return (Path(__file__).parent / "signatures").glob("*.json")


@hookimpl
def vesica_learners() -> Iterable[tuple[str, str]]:
    for function in ("ridge", "lasso", "elastic_net", "pairs", "forest", "boosting"):
        yield function.replace("_", "-"), f"vesica_plugins.discovery.learners:{function}"


@hookimpl
def vesica_report_sections(query: "Query") -> Iterable["Section"]:
    from vesica_plugins.recipes.section import claim_sections
    from vesica_plugins.validation_report.sections import validation_sections

    return [*claim_sections(query), *validation_sections(query)]
