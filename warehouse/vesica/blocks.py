"""What a plugin puts in the report. A block holds SQL, so it is drawn from result tables alone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from vesica.tables import Table

Query = Callable[[str], pl.DataFrame]


def literal(value: str | float | bool | None) -> str:
    """A value as SQL. Every name that came from a user goes into a block's SQL through this."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "null" if value is None else str(value).lower()


@dataclass(frozen=True)
class Chart:
    """`draw(figure, *frames)` gets a matplotlib Figure, and one frame per query.

    It is left out where the first query gives no row.
    """

    title: str
    sql: str | Sequence[str]
    draw: Callable[..., None]
    caption: str = ""
    inches: tuple[float, float] = (5.0, 3.8)


@dataclass(frozen=True)
class Listing:
    """A query's rows as a table. It is left out where there are none."""

    title: str
    sql: str
    caption: str = ""
    # Whether it fits half the page.
    is_narrow: bool = False
    # What to print in place of these values of the first column, whose order the rows then take.
    words: Mapping[str, str] = field(default_factory=dict)
    # A column that is not shown, with the `anchor` of the section that each row leads to.
    link: str = ""
    # Values that are printed in bold.
    bold: Sequence[str] = ()


@dataclass(frozen=True)
class Text:
    """A paragraph of plain text."""

    body: str
    title: str = ""
    is_formula: bool = False


Block = Chart | Listing | Text


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    # Lower comes first: claims 0, verdicts 10, the figures of single runs 50, methods 90.
    position: int = 50
    subsections: Sequence["Section"] = ()
    # A name, unique in the report, by which a Listing leads here.
    anchor: str = ""


@dataclass(frozen=True)
class Run:
    """A current run, as its figures see it."""

    run_id: int
    analysis: str
    cohort: str | None
    endpoint: str | None
    name: str
    variant: str
    options: Mapping[str, Any]
    query: Query = field(repr=False)

    def select(
        self,
        table: Table,
        columns: str = "*",
        *,
        where: str = "",
        order_by: str = "",
        limit: int | None = None,
    ) -> str:
        """SQL for this run's rows of a table."""
        clauses = [f"select {columns}", f"from {table.name}", f"where run_id = {self.run_id}"]
        optional = {"  and": where and f"({where})", "order by": order_by, "limit": limit}
        return "\n".join(clauses + [f"{word} {text}" for word, text in optional.items() if text])


Figures = Callable[[Run], Iterable[Block]]
