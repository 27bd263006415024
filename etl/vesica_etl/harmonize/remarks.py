"""What a load has to tell: items that were left out, and notes for the closing account."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import polars as pl


@dataclass
class Remarks:
    notes: list[str] = field(default_factory=list)
    left_out: set[tuple[str, str]] = field(default_factory=set)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def leave_out(self, items: Iterable[str], reason: str) -> None:
        self.left_out.update((item, reason) for item in items)

    def left_out_table(self) -> pl.DataFrame:
        schema = {"item": pl.String, "reason": pl.String}
        return pl.DataFrame(sorted(self.left_out), schema=schema, orient="row")
