"""Which cohorts the demo has, and writing them all."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from vesica_etl.simulate import geo, imvigor, patients, tcga, uromol

_DESCRIPTORS = Path(__file__).parent / "descriptors"


@dataclass(frozen=True)
class Plan:
    prefix: str  # of its patients' ids
    size: int
    draw: Callable[[np.random.Generator, str, int], pl.DataFrame]
    write: Callable[[Path, pl.DataFrame, np.random.Generator], None]
    descriptor: str


PLANS = {
    "demo-tcga": Plan("SIM-T", 240, patients.invasive, tcga.write, "tcga"),
    "demo-geo-a": Plan("SIM-A", 170, patients.invasive, geo.write_invasive, "geo"),
    "demo-geo-b": Plan("SIM-B", 150, patients.invasive, geo.write_invasive, "geo"),
    "demo-geo-c": Plan("SIM-C", 130, patients.invasive, geo.write_invasive, "geo"),
    "demo-uromol": Plan("SIM-U", 330, patients.non_invasive, uromol.write, "uromol"),
    "demo-geo-nmibc": Plan(
        "SIM-N", 210, patients.non_invasive, geo.write_non_invasive, "geo-nmibc"
    ),
    "demo-imvigor": Plan("SIM-I", 160, patients.metastatic, imvigor.write, "imvigor"),
}


def write_cohort(name: str, folder: Path) -> Path:
    """Write the cohort's files under folder/name, the same every time; return its descriptor."""
    plan = PLANS[name]
    home = folder / name
    home.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    plan.write(home, plan.draw(rng, plan.prefix, plan.size), rng)
    descriptor = home / f"{name}.toml"
    descriptor.write_bytes((_DESCRIPTORS / f"{plan.descriptor}.toml").read_bytes())
    return descriptor
