"""A cohort's layers as one matrix, and its scaling for a classifier or a network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.vocabulary import GENE_CENTRED_UNITS, LOG2_CPM, LOG2_LINEAR, LOG2_TPM
from vesica_plugins.genome.copy_number import gene_copy_number
from vesica_plugins.methods.networks import Floats
from vesica_plugins.methods.row_tests import ranks

# `segments` is the copy number of every coding gene, derived from the segments.
LayerName = Literal["expression", "mirna", "methylation", "copy_number", "segments"]
Scaling = Literal["cohort", "single-sample"]
COPY_NUMBER_LAYERS = ("copy_number", "segments")
# In these, 0 means undetected.
COUNTED_UNITS = (LOG2_TPM, LOG2_CPM, LOG2_LINEAR)
# A feature that is missing, or undetected, in a larger share of the patients is left out.
MOST_ABSENT = 0.2
FEWEST_PATIENTS = 20


@dataclass(frozen=True)
class Features:
    """Patients by features, layer after layer. NaN is missing."""

    layers: NDArray[np.str_]
    names: NDArray[np.str_]
    values: Floats

    @classmethod
    def of(cls, matrices: Mapping[str, Matrix]) -> "Features":
        blocks = [matrix.values.T for matrix in matrices.values()]
        return cls(
            np.repeat(list(matrices), [len(matrix.features) for matrix in matrices.values()]),
            np.array([name for matrix in matrices.values() for name in matrix.features], dtype=str),
            np.hstack(blocks) if len(blocks) > 1 else blocks[0],
        )

    def columns(self, which: NDArray[Any]) -> "Features":
        return Features(self.layers[which], self.names[which], self.values[:, which])

    def rows(self, which: NDArray[Any]) -> "Features":
        return Features(self.layers, self.names, self.values[which])

    def by_layer(self) -> dict[str, list[str]]:
        layers = dict.fromkeys(self.layers.tolist())
        return {layer: self.names[self.layers == layer].tolist() for layer in layers}

    def ranked(self) -> "Features":
        """Each value as its quantile among the patient's own values in that layer."""
        quantiles = np.empty_like(self.values)
        for layer in np.unique(self.layers):
            block = self.values[:, self.layers == layer]
            counts = np.maximum((~np.isnan(block)).sum(axis=1, keepdims=True), 1)
            quantiles[:, self.layers == layer] = (ranks(block) - 0.5) / counts
        return Features(self.layers, self.names, quantiles)


@dataclass(frozen=True)
class Standard:
    """Each feature's mean and standard deviation in some patients."""

    mean: Floats
    sd: Floats

    @classmethod
    def of(cls, values: Floats) -> "Standard":
        counts = np.maximum((~np.isnan(values)).sum(axis=0), 1)
        mean = (np.nansum(values, axis=0, dtype=np.float64) / counts).astype(np.float32)
        centred = _centred(values, mean)
        sd = np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)
        return cls(mean, np.where(sd > 0, sd, np.inf).astype(np.float32))

    def __call__(self, values: Floats) -> Floats:
        """Standard scores. A missing value, or a feature that was constant, is at the mean: 0."""
        centred = _centred(values, self.mean)
        centred /= self.sd
        return centred


def _centred(values: Floats, mean: Floats) -> Floats:
    centred = values - mean
    centred[np.isnan(centred)] = 0
    return centred


def varies(values: NDArray[np.floating], axis: int) -> NDArray[np.bool_]:
    return np.fmax.reduce(values, axis=axis) > np.fmin.reduce(values, axis=axis)


def read_layers(
    cohort: Cohort, layers: Sequence[str], *, drop_undetected: bool = True
) -> tuple[Cohort, Features]:
    """The patients who have every one of the layers, and the features fit to learn from."""
    matrices = {layer: _whole(cohort, layer) for layer in dict.fromkeys(layers)}
    measured = np.all([~np.isnan(m.values).all(axis=0) for m in matrices.values()], axis=0)
    if measured.sum() < FEWEST_PATIENTS:
        raise NotApplicableError(
            f"{measured.sum()} patients of {cohort.name} have {' and '.join(layers)},"
            f" and at least {FEWEST_PATIENTS} are needed."
        )
    cohort = cohort.take(measured)
    for layer, matrix in matrices.items():
        matrix = matrix if measured.all() else matrix.columns(cohort.samples)
        absent = np.isnan(matrix.values)
        if drop_undetected and layer != "segments" and cohort.layer(layer).unit in COUNTED_UNITS:
            absent |= matrix.values == 0
        is_present = np.count_nonzero(absent, axis=1) / len(cohort) <= MOST_ABSENT
        matrices[layer] = matrix.keep(is_present & varies(matrix.values, axis=1))
        if not matrices[layer].features:
            raise NotApplicableError(f"No {layer} feature varies and is measured in {cohort.name}.")
    return cohort, Features.of(matrices)


def read_named(cohort: Cohort, wanted: Mapping[str, Sequence[str]]) -> Features:
    """These features of these layers, in this order. One that the cohort lacks is all NaN."""
    matrices = {}
    for layer, names in wanted.items():
        if layer == "segments":
            source = _whole(cohort, layer)
            found = {name: name for name in names if name in source.row_of}
        else:
            found = cohort.find_genes(names, layer)
            source = cohort.matrix(layer, sorted(set(found.values())))
        values = np.full((len(names), len(cohort)), np.nan, dtype=np.float32)
        present = [row for row, name in enumerate(names) if name in found]
        values[present] = source.rows(found[names[row]] for row in present).values
        matrices[layer] = Matrix(names, cohort.samples, values)
    return Features.of(matrices)


def _whole(cohort: Cohort, layer: str) -> Matrix:
    if layer != "segments":
        return cohort.matrix(layer)
    matrix, genes = gene_copy_number(cohort), cohort.library.catalogue.genes
    coding = genes.filter(biotype="protein_coding")["symbol"].implode()
    return matrix.keep(pl.Series(matrix.features).is_in(coding).to_numpy())


def is_gene_centred(cohort: Cohort, layers: Sequence[str]) -> bool:
    """Whether each feature has its own zero, so that they cannot be ranked within a sample."""
    return any(
        layer not in COPY_NUMBER_LAYERS and cohort.layer(layer).unit in GENE_CENTRED_UNITS
        for layer in layers
    )


def check_scaling(cohort: Cohort, layers: Sequence[str], scaling: Scaling, patients: int) -> None:
    if scaling == "single-sample" and is_gene_centred(cohort, layers):
        raise NotApplicableError(
            f"{cohort.name} holds log ratios or z-scores, whose genes cannot be compared within a"
            " sample: it needs a classifier with `--scaling cohort`."
        )
    if scaling == "cohort" and patients < FEWEST_PATIENTS:
        raise NotApplicableError(
            f"A cohort-scaled classifier needs {FEWEST_PATIENTS} patients, and {cohort.name} has"
            f" {patients}: use one with `--scaling single-sample`."
        )


def classes_of(cohort: Cohort, groups: str, fewest: int) -> tuple[list[str], NDArray[np.intp]]:
    """A grouping's classes, and each patient's position among them: -1 where there is none."""
    labels = cohort.groups(groups)
    classes = labels.drop_nulls().unique().sort().to_list()
    codes = labels.to_physical().cast(pl.Int64).fill_null(-1).to_numpy(writable=True)
    sizes = np.bincount(codes[codes >= 0], minlength=len(classes))
    if len(classes) < 2 or sizes.min() < fewest:
        found = ", ".join(f"{size} {name}" for name, size in zip(classes, sizes, strict=True))
        raise NotApplicableError(
            f"{groups!r} has {found or 'no patient'} in {cohort.name}, and two or more classes of"
            f" at least {fewest} patients are needed."
        )
    return classes, codes
