"""`python -m benchmarks [NAME]…` runs each module's `run()`, and prints Markdown tables."""

import importlib
import pkgutil
import sys
import traceback
from pathlib import Path

from benchmarks.harness import Comparison, Measurement


def _comparison(row: Comparison) -> str:
    ratio = row.peer_seconds / row.seconds
    goal = "" if row.goal is None else f"{row.goal:g}x" + ("" if ratio >= row.goal else ", missed")
    times = f"{row.seconds:.3g} s | {row.peer} | {row.peer_seconds:.3g} s"
    return f"| {row.job} | {times} | {ratio:.1f}x | {goal} | {row.note} |"


def _measurement(row: Measurement) -> str:
    return f"| {row.job} | {row.value} | {row.goal}{', missed' if row.is_met is False else ''} |"


def main(names: list[str]) -> int:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    rows: list[Comparison | Measurement] = []
    failures = 0
    for name in names or [module.name for module in modules if module.name != "__main__"]:
        try:
            for row in getattr(importlib.import_module(f"benchmarks.{name}"), "run", list)():
                print(row, file=sys.stderr, flush=True)
                rows.append(row)
        except Exception:
            traceback.print_exc()
            failures += 1
    if comparisons := [_comparison(row) for row in rows if isinstance(row, Comparison)]:
        header = "| job | vesica | peer | its time | ratio | goal | note |\n" + "|---" * 7 + "|"
        print(header, *comparisons, "", sep="\n")
    if measurements := [_measurement(row) for row in rows if isinstance(row, Measurement)]:
        print("| job | measured | goal |\n|---|---|---|", *measurements, sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
