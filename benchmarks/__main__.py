"""`python -m benchmarks [NAME]…` runs benchmarks on one core, and prints their tables.

A NAME is a module here that has a `run()`, or `peers` for all of those; or a size of the sweep,
alone or with parts and jobs, as in `tenfold:queries,gsea` or `tenfold:-studies`.
"""

import importlib
import pkgutil
import sys
import traceback
from pathlib import Path

from benchmarks.cores import use_one_core

# Libraries count the cores as they are imported.
use_one_core()

from benchmarks import page, rows  # noqa: E402
from benchmarks.harness import held  # noqa: E402
from benchmarks.sweep import table  # noqa: E402
from benchmarks.sweep.sizes import SIZES  # noqa: E402
from benchmarks.sweep.timing import sweep  # noqa: E402


def _benchmarks() -> list[str]:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    names = [module.name for module in modules if module.name != "__main__"]
    return [name for name in names if hasattr(importlib.import_module(f"benchmarks.{name}"), "run")]


def _run_benchmark(name: str) -> bool:
    found = []
    with held:
        for row in importlib.import_module(f"benchmarks.{name}").run():
            print(row, file=sys.stderr, flush=True)
            found.append(row)
            page.keep_benchmark(name, found)
    print(*rows.tables(found), sep="\n\n", end="\n\n", flush=True)
    return True


def _run_sweep(name: str) -> bool:
    size, _, only = name.partition(":")
    found = []
    for row in sweep(SIZES[size], only.split(",") if only else ()):
        print(f"{size}: {row.job}: {row.problem or f'{row.command:.2f} s'}", file=sys.stderr)
        found.append(row)
        page.keep_timing(row)
    print(*table.tables(found), sep="\n\n", end="\n\n", flush=True)
    return bool(found) and all(row.problem != table.FAILED for row in found)


def main(asked: list[str]) -> int:
    names = [n for name in asked for n in (_benchmarks() if name == "peers" else [name])]
    failed = []
    for name in names:
        try:
            if not (_run_sweep if name.partition(":")[0] in SIZES else _run_benchmark)(name):
                failed.append(name)
        except Exception:
            traceback.print_exc()
            failed.append(name)
    print(f"The latest figures of every part are in {page.TABLES}.", file=sys.stderr)
    if failed:
        print(f"Failed: {', '.join(failed)}.", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["peers", *SIZES]))
