"""Simulated cohorts of any size with TCGA-BLCA's features, as files to load.

Each layer keeps TCGA's means, its correlations along the principal components of expression, and
its residual spread. Patients and outcomes are the demo's, whose hidden factors become the first
components.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.matrix import Matrix
from vesica_etl.simulate import patients

Values = NDArray[np.float32]

COMPONENTS = 40
PLANTED = ("basal", "immune", "stroma", "hypoxia", "risk")
NORMAL_SHARE = 0.05
# More methylation probes than this would not fit in memory at ten times the patients.
MOST_FEATURES = 61_000
ROWS_A_WRITE = 2_000
# The stored layer that each one is fitted to, and what its file holds.
LAYERS = {
    "expression": ("counts", "counts"),
    "mirna": ("mirna", "linear"),
    "methylation": ("methylation", "beta"),
    "copy_number": ("copy_number", "log-ratio"),
}
_DESCRIPTOR = """title = "Simulated after TCGA-BLCA"
simulated = true
clinical = [{ file = "clinical.tsv" }]
columns = { patient = "patient", tissue = "tissue", setting = { value = "mibc" } }
endpoints.os = { time = "os_days", unit = "days", event = "os" }
endpoints.dss = { time = "dss_days", unit = "days", event = "dss" }
endpoints.pfs = { time = "pfs_days", unit = "days", event = "pfs" }
"""
_CALLS = """mutations = { file = "mutations.maf" }
segments = { file = "segments.seg", genome = "%s" }
"""
_MAF = {
    "symbol": "Hugo_Symbol",
    "classification": "Variant_Classification",
    "chromosome": "Chromosome",
    "start_position": "Start_Position",
    "end_position": "End_Position",
    "reference_allele": "Reference_Allele",
    "tumour_allele": "Tumor_Seq_Allele2",
    "variant_type": "Variant_Type",
}
_SEG = {
    "chromosome": "Chromosome",
    "start_position": "Start",
    "end_position": "End",
    "probes": "Num_Probes",
    "log_ratio": "Segment_Mean",
}


@dataclass(frozen=True)
class _Layer:
    features: list[str]
    scale: str
    # The mean, then a loading for each component, then the shift in normal tissue.
    weights: Values
    spread: Values

    def write(self, path: Path, samples: list[str], design: Values, seed: int) -> None:
        rng = np.random.default_rng([seed, len(self.features)])
        with path.open("wb") as file:
            for first in range(0, len(self.features), ROWS_A_WRITE):
                rows = slice(first, first + ROWS_A_WRITE)
                values = self.weights[rows] @ design
                values += self.spread[rows, None] * rng.standard_normal(values.shape, np.float32)
                block = pl.DataFrame(_on_scale(values, self.scale), samples, orient="row")
                block.insert_column(0, pl.Series("feature", self.features[rows]))
                block.write_csv(file, separator="\t", float_precision=4, include_header=not first)


def _on_scale(values: Values, scale: str) -> NDArray[np.generic]:
    if scale in ("counts", "linear"):
        return np.maximum(np.rint(np.exp2(np.minimum(values, 24)) - 1), 0).astype(np.int32)
    return np.clip(values, 0, 1) if scale == "beta" else values


class Simulator:
    def __init__(self, tcga: Cohort) -> None:
        self._tcga = tcga
        logged = tcga.layer().read()
        varying = logged.values[np.argsort(-logged.values.std(axis=1))[:5_000]]
        tissue = dict(tcga.frame("samples").select("sample", "tissue").iter_rows())
        is_normal = np.array([tissue[sample] == "normal" for sample in logged.samples])
        for part in (is_normal, ~is_normal):
            varying[:, part] -= varying[:, part].mean(axis=1, keepdims=True)
        scores = np.linalg.svd(varying, full_matrices=False)[2][:COMPONENTS]
        design = _design(scores * np.sqrt(len(is_normal)), is_normal)
        self._known = Matrix([""] * len(design), logged.samples, design)
        self._layers = {
            name: self._fit(tcga.layer(stored).read(), scale)
            for name, (stored, scale) in LAYERS.items()
            if stored in tcga.layers
        }
        coding = tcga.library.catalogue.genes.filter(biotype="protein_coding")["symbol"]
        self._array = self._fit(logged.keep(np.isin(logged.features, coding)), "log2")

    def write_like_tcga(self, folder: Path, size: int, seed: int) -> Path:
        """Every layer, mutations and segments, and normal tissue for a few. The descriptor."""
        descriptor = self._write(folder, size, int(size * NORMAL_SHARE), seed, self._layers)
        samples = pl.read_csv(folder / "clinical.tsv", separator="\t")["sample"][:size]
        rng = np.random.default_rng(seed)
        _mutations(self._tcga, samples, rng).write_csv(folder / "mutations.maf", separator="\t")
        _segments(self._tcga, samples, rng).write_csv(folder / "segments.seg", separator="\t")
        with descriptor.open("a") as file:
            file.write(_CALLS % self._tcga.frame("segments")["genome"][0])
        return descriptor

    def write_like_geo(self, folder: Path, size: int, seed: int) -> Path:
        """Tumours alone, and the protein-coding genes on a log scale. The descriptor."""
        return self._write(folder, size, 0, seed, {"expression": self._array})

    def _fit(self, matrix: Matrix, scale: str) -> _Layer:
        design = self._known.columns(matrix.samples).values
        known = ~np.isnan(design[0])
        design, values = design[:, known], matrix.values[:MOST_FEATURES, known]
        if scale == "counts":
            values = np.log2(values + 1)
        values = np.where(np.isnan(values), np.nanmean(values), values)
        weights = values @ np.linalg.pinv(design, rcond=1e-4)
        spread = (values - weights @ design).std(axis=1)
        return _Layer(list(matrix.features[:MOST_FEATURES]), scale, weights, spread)

    def _write(
        self, folder: Path, size: int, normals: int, seed: int, layers: Mapping[str, _Layer]
    ) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(seed)
        people = patients.invasive(rng, f"SIM{seed}-", size)
        clinical = _clinical(people, normals)
        clinical.write_csv(folder / "clinical.tsv", separator="\t")
        scores = rng.standard_normal((COMPONENTS, size + normals))
        scores[: len(PLANTED), :size] = people.select(PLANTED).to_numpy().T
        design = _design(scores, np.arange(size + normals) >= size)
        text = _DESCRIPTOR
        for name, layer in layers.items():
            layer.write(folder / f"{name}.tsv", clinical["sample"].to_list(), design, seed)
            text += f'{name} = {{ file = "{name}.tsv", scale = "{layer.scale}" }}\n'
        (descriptor := folder / f"{folder.name}.toml").write_text(text)
        return descriptor


def _design(scores: NDArray[np.floating], is_normal: NDArray[np.bool_]) -> Values:
    return np.vstack([np.ones(len(is_normal)), scores, is_normal]).astype(np.float32)


def _clinical(people: pl.DataFrame, normals: int) -> pl.DataFrame:
    tumours = people.select(
        (pl.col("patient") + "-T").alias("sample"),
        "patient",
        "age",
        pl.col("^(os|dss|pfs)(_days)?$").cast(int),
        tissue=pl.lit("primary"),
        sex=patients.worded("male", "male", "female"),
        stage=pl.col("stage").replace_strict({2: "II", 3: "III", 4: "IV"}),
        t_stage=pl.format("T{}", "t_stage"),
        n_stage=pl.format("N{}", "n_stage"),
        grade=patients.worded("is_high_grade", "high", "low"),
    )
    normal = {"sample": pl.col("patient") + "-N", "tissue": pl.lit("normal")}
    return pl.concat([tumours, tumours.head(normals).with_columns(**normal)])


def _of_donors(rows: pl.DataFrame, samples: pl.Series, rng: np.random.Generator) -> pl.DataFrame:
    """For each of the samples, the rows of a real one drawn at random."""
    donors = rng.choice(rows["sample"].unique().sort(), len(samples))
    pairs = pl.DataFrame({"sample": donors, "simulated": samples})
    return pairs.join(rows, "sample", maintain_order="left_right")


def _mutations(tcga: Cohort, samples: pl.Series, rng: np.random.Generator) -> pl.DataFrame:
    """A real tumour's number of calls, drawn from everyone's."""
    calls = tcga.frame("mutations")
    owners = _of_donors(calls, samples, rng)["simulated"]
    drawn = calls[rng.integers(calls.height, size=len(owners))].select(*_MAF).rename(_MAF)
    return drawn.with_columns(Tumor_Sample_Barcode=owners).unique(maintain_order=True)


def _segments(tcga: Cohort, samples: pl.Series, rng: np.random.Generator) -> pl.DataFrame:
    """A real tumour's breakpoints, with noise on the log ratios."""
    rows = _of_donors(tcga.frame("segments"), samples, rng)
    rows = rows.with_columns(pl.col("log_ratio") + rng.normal(0, 0.1, rows.height))
    return rows.select(pl.col("simulated").alias("Sample"), *_SEG).rename(_SEG)
