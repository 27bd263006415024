"""Keeps each part's latest figures, and makes the tables of docs/speed.md from them.

`python -m benchmarks.page` puts them in that page.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from benchmarks import rows
from benchmarks.harness import OUTPUT, ROOT, Comparison, Measurement
from benchmarks.sweep import table
from benchmarks.sweep.table import Timing

FIGURES, TABLES, PAGE = OUTPUT / "figures", OUTPUT / "tables.md", ROOT / "docs" / "speed.md"
_BETWEEN_MARKS = re.compile(r"(<!-- make bench -->\n).*(<!-- end -->)", re.DOTALL)


def keep_benchmark(name: str, found: Sequence[Comparison | Measurement]) -> None:
    _write(f"benchmark-{name}", [asdict(row) for row in found])


def keep_timing(row: Timing) -> None:
    """In the place of the same job's earlier one."""
    name = f"sweep-{row.size}"
    kept = [*_read(name), row._asdict()]
    _write(name, list({(each["part"], each["job"]): each for each in kept}.values()))


def tables() -> str:
    found = [(Comparison if "peer" in row else Measurement)(**row) for row in _read("benchmark-*")]
    timings = [Timing(**row) for row in _read("sweep-*")]
    return "\n\n".join([*rows.tables(found), *table.tables(timings)]) + "\n"


def _read(pattern: str) -> list[dict[str, Any]]:
    paths = sorted(FIGURES.glob(f"{pattern}.json"))
    return [row for path in paths for row in json.loads(path.read_text())]


def _write(name: str, found: list[dict[str, Any]]) -> None:
    FIGURES.mkdir(parents=True, exist_ok=True)
    # Whole or not at all, since a run on another core may be reading it.
    (partial := FIGURES / f"{name}.part").write_text(json.dumps(found, indent=1, default=_plain))
    partial.replace(FIGURES / f"{name}.json")
    TABLES.write_text(tables(), encoding="utf-8")


def _plain(number: Any) -> Any:
    return number.item()


if __name__ == "__main__":
    text = PAGE.read_text(encoding="utf-8")
    filled = _BETWEEN_MARKS.sub(lambda marks: f"{marks[1]}\n{tables()}\n{marks[2]}", text)
    PAGE.write_text(filled, encoding="utf-8")
