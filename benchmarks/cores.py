"""Keeps a run to one core, so that vesica, its database and each peer have the same."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from vesica.db.server import EmbeddedServer

_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "POLARS_MAX_THREADS",
    "RAYON_NUM_THREADS",
    "R_DATATABLE_NUM_THREADS",
)


def use_one_core() -> None:
    """The first of those allowed, for all children too. Call it before NumPy is imported."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))


@contextmanager
def server_on_our_cores(home: Path) -> Iterator[None]:
    """For the connections opened inside. Afterwards the embedded server may use every core."""
    EmbeddedServer(home).connect().close()
    pid = int((home / "postgres/data/postmaster.pid").read_text().split()[0])
    os.sched_setaffinity(pid, os.sched_getaffinity(0))
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.sched_setaffinity(pid, range(os.cpu_count() or 1))
