"""What is planted in expression: each gene's module follows a few hidden factors of the tumour."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FACTORS = (
    *("risk", "basal", "immune", "stroma", "hypoxia"),
    *("progressing", "recurring", "quiet", "normal", "male"),
)
# module: its change in log2 expression per unit of each factor
LOADINGS: dict[str, dict[str, float]] = {
    "marker-up": {"risk": 1.3, "normal": 0.5},
    "marker-down": {"risk": -1.3, "normal": -1.0},
    "pyroptosis-up": {"basal": 0.85, "risk": 0.15, "normal": 1.2},
    "pyroptosis-down": {"basal": -0.85, "risk": -0.15, "normal": -2.0},
    "basal": {"basal": 1.3},
    "luminal": {"basal": -1.3, "normal": -1.0},
    "immune": {"immune": 0.8},
    "checkpoint": {"immune": 0.7, "basal": 0.3},
    "antigen": {"immune": 0.5, "quiet": -1.6},
    "immune-up": {"immune": 0.6, "risk": 0.5},
    "immune-down": {"immune": 0.6, "risk": -0.5},
    "lnc-up": {"immune": 0.9, "risk": 0.6, "normal": -2.0},
    "lnc-down": {"immune": 0.9, "risk": -0.6, "normal": -3.2},
    "lnc-immune": {"immune": 0.9, "normal": -2.6},
    "stroma": {"stroma": 1.0, "normal": 1.5},
    "hypoxia": {"hypoxia": 0.8, "risk": 0.3, "normal": -1.0},
    "cell-cycle": {"progressing": 2.2, "basal": 0.2, "normal": -2.5},
    "notch": {"recurring": 2.2},
    "fgfr3": {"quiet": 2.2, "basal": -0.2},
}
NOISE = 0.6


@cache
def panel() -> pl.DataFrame:
    """gene, module, level (about its mean log2 TPM in bladder tumours), length, arm."""
    return pl.read_csv(Path(__file__).with_name("genes.tsv"), separator="\t", glob=False)


def genes_of(*modules: str) -> list[str]:
    return panel().filter(pl.col("module").is_in(modules))["gene"].to_list()


def tpm(samples: pl.DataFrame, rng: np.random.Generator) -> Floats:
    """Genes by samples. `samples` has a column for each of FACTORS that is not zero throughout."""
    factors = np.array(
        [samples[f].to_numpy() if f in samples else np.zeros(samples.height) for f in FACTORS],
        dtype=np.float64,
    )
    module = panel()["module"].to_numpy()
    loadings = np.array([[LOADINGS.get(m, {}).get(f, 0.0) for f in FACTORS] for m in module])
    # How strongly a gene follows its module is the gene's own, so it is the same in every cohort.
    strength = np.random.default_rng(0).uniform(0.75, 1.25, (len(module), 1))
    log2 = panel()["level"].to_numpy()[:, None] + strength * loadings @ factors
    is_male = factors[FACTORS.index("male")]
    log2[module == "x"] += np.where(is_male, -7, 2.5)
    log2[module == "y"] += np.where(is_male, 1.5, -9)
    values = np.exp2(log2 + rng.normal(0, NOISE, log2.shape))
    # Ribosomal genes stand in for the rest of the genome, so that the others keep their usual TPM.
    filler = module == "ribosome"
    room = np.maximum(1e6 - values[~filler].sum(axis=0), 1e5)
    values[filler] *= room / values[filler].sum(axis=0)
    return values


def counts(values: Floats, rng: np.random.Generator) -> NDArray[np.int64]:
    """Reads, from TPM: longer genes get more, and libraries differ in depth."""
    share = values * panel()["length"].to_numpy()[:, None]
    depth = rng.uniform(15e6, 40e6, values.shape[1])
    return rng.poisson(share / share.sum(axis=0) * depth)
