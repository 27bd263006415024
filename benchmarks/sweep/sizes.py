"""The four warehouses. The simulated ones are built once, and kept under output/bench."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np

import vesica
from benchmarks.copies import scratch_copy
from benchmarks.harness import OUTPUT
from benchmarks.sweep.simulate import Simulator
from vesica.api.demo import load_demo
from vesica.api.warehouse import Warehouse
from vesica.cli.demo import SIGNATURES
from vesica.db import migrate
from vesica.db.connection import open_connection
from vesica.db.server import EmbeddedServer
from vesica.library import Library
from vesica.store.reference import read_resource, write_catalogue, write_resource
from vesica_etl.harmonize.derive import derive

TCGA = "tcga-blca"
PATIENTS, COHORTS = 4_000, 50
# Beside the demo's two, which every size has.
MORE_SIGNATURES = ("ferroptosis-6", "amino-acids-16")


def _fill_demo(warehouse: Warehouse, real: Library, files: Path) -> None:
    load_demo(warehouse, files)


def _fill_tenfold(warehouse: Warehouse, real: Library, files: Path) -> None:
    simulator = Simulator(real.cohort(TCGA))
    warehouse.load(simulator.write_like_tcga(files / "sim-tcga", PATIENTS, seed=0))
    warehouse.load(simulator.write_like_geo(files / "sim-geo", PATIENTS // 5, seed=1))


def _fill_cohorts(warehouse: Warehouse, real: Library, files: Path) -> None:
    simulator = Simulator(real.cohort(TCGA))
    warehouse.load(simulator.write_like_tcga(files / "sim-tcga", PATIENTS // 10, seed=0))
    for seed, size in enumerate(np.linspace(80, 320, COHORTS - 1, dtype=int).tolist(), start=1):
        descriptor = simulator.write_like_geo(files / f"sim-geo-{seed:02}", size, seed)
        warehouse.load(descriptor)
        shutil.rmtree(descriptor.parent)
    _validate(warehouse, MORE_SIGNATURES)


def _validate(warehouse: Warehouse, signatures: Iterable[str]) -> None:
    for signature in signatures:
        warehouse.validate(signature, endpoints=["os"], partial=True)


@dataclass(frozen=True)
class Size:
    name: str
    title: str
    # The cohort that jobs run on.
    cohort: str
    # None for the user's own warehouse.
    fill: Callable[[Warehouse, Library, Path], None] | None

    @property
    def files(self) -> Path:
        """The cohort's own, with its descriptor."""
        return OUTPUT / self.name / "files" / self.cohort

    @contextmanager
    def copy(self) -> Iterator[None]:
        """Inside, commands and `vesica.connect()` reach a scratch copy of this warehouse."""
        if self.fill is None:
            with scratch_copy():
                yield
            return
        home = OUTPUT / self.name
        if not (home / "ready").exists():
            _build(home, self.fill)
        with embedded_at(home):
            # Opening it would do this too, but after a backup that takes minutes.
            with open_connection() as db:
                migrate.upgrade(db)
            with scratch_copy():
                yield


SIZES = {
    size.name: size
    for size in (
        Size("demo", "demo", "demo-tcga", _fill_demo),
        Size("tcga", "TCGA", TCGA, None),
        Size("tenfold", f"{PATIENTS:,} patients", "sim-tcga", _fill_tenfold),
        Size("cohorts", f"{COHORTS} cohorts", "sim-tcga", _fill_cohorts),
    )
}


@contextmanager
def embedded_at(home: Path) -> Iterator[None]:
    """Inside, vesica uses the server of this folder, which is stopped afterwards."""
    try:
        with patch.dict(os.environ, VESICA_HOME=str(home), VESICA_DATABASE_URL=""):
            yield
    finally:
        EmbeddedServer(home).stop()


def _build(home: Path, fill: Callable[[Warehouse, Library, Path], None]) -> None:
    EmbeddedServer(home).stop()
    shutil.rmtree(home, ignore_errors=True)
    with vesica.connect() as real, embedded_at(home), vesica.connect() as built:
        with built.transaction() as db:
            write_catalogue(db, real.library.catalogue, derive)
            for name in real.library.resources:
                write_resource(db, read_resource(real.db, name))
        fill(built, real.library, home / "files")
        _validate(built, SIGNATURES)
        built.db.execute("vacuum analyze")
    (home / "ready").touch()
