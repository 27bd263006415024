"""`python -m benchmarks [NAME]…` runs each module's `run()` on one core, and prints tables."""

import importlib
import pkgutil
import sys
import traceback
from pathlib import Path

from benchmarks.cores import use_one_core


def main(names: list[str]) -> int:
    use_one_core()
    from benchmarks.harness import held
    from benchmarks.rows import tables

    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    rows, failures = [], 0
    for name in names or [module.name for module in modules if module.name != "__main__"]:
        try:
            with held:
                for row in getattr(importlib.import_module(f"benchmarks.{name}"), "run", list)():
                    print(row, file=sys.stderr, flush=True)
                    rows.append(row)
        except Exception:
            traceback.print_exc()
            failures += 1
    print(tables(rows))
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
