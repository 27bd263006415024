"""Writes the report."""

from dataclasses import dataclass
from pathlib import Path

from vesica.api.warehouse import Warehouse
from vesica.db.connection import SEARCH_PATH, scalar
from vesica.errors import VesicaError
from vesica.report.page import Page
from vesica.report.sections import Queries, collect
from vesica.report.selection import Selection, narrow

DEFAULT_PATH = Path("vesica-report.html")


@dataclass(frozen=True)
class Report:
    path: Path
    figures: int
    # Parts that a plugin failed to give. The page lists them too.
    problems: list[str]


def write_report(
    warehouse: Warehouse,
    path: Path = DEFAULT_PATH,
    selection: Selection | None = None,
    figure_folder: Path | None = None,
    figure_format: str = "svg",
) -> Report:
    """One self-contained HTML file, from one snapshot of the current runs."""
    db, problems = warehouse.db, list[str]()
    if path.is_dir():
        raise VesicaError(f"{path} is a folder: name a file, such as {path / DEFAULT_PATH}.")
    with db.transaction(force_rollback=True):
        db.execute("set transaction isolation level repeatable read")
        # Not the reader's own schema, where a table may have the name of a mart.
        db.execute(f"set local search_path = {SEARCH_PATH}")
        if not scalar(db, "select exists (select from core.runs where is_current)"):
            raise VesicaError("There are no results yet: run `vesica validate` or `vesica demo`.")
        narrow(db, selection or Selection())
        for folder in filter(None, [path.parent, figure_folder]):
            folder.mkdir(parents=True, exist_ok=True)
        query = Queries(db)
        page = Page(query, problems, figure_folder, figure_format)
        html = page.render(collect(query, problems))
    path.write_text(html, encoding="utf-8")
    return Report(path.absolute(), page.figures, problems)
