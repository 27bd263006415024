"""Which samples and features a comparison uses, and what is set against what."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.variables import as_levels
from vesica.vocabulary import LOG2_CPM, LOG2_TPM
from vesica_plugins.explain.options import ContrastOptions
from vesica_plugins.explain.variables import codes, grouping_or_score, halves, levels
from vesica_plugins.methods.limma import design_matrix
from vesica_plugins.methods.row_tests import z_scores

Floats = NDArray[np.float64]

SMALLEST_CLASS = 2
# What counts as expressed: 1 TPM or CPM, or 10 reads.
_EXPRESSED_AT = {LOG2_TPM: 1, LOG2_CPM: 1, "counts": 10}


@dataclass(frozen=True)
class Contrast:
    name: str
    # Features by the samples that take part, and one number for each of those: 1 against 0, or a
    # standardized score.
    values: NDArray[np.float32]
    direction: Floats
    covariates: Floats | None


@dataclass(frozen=True)
class Design:
    matrix: Matrix
    layer: str
    unit: str
    # Per sample: its class, or its score.
    variable: pl.Series
    covariates: Floats | None
    # Per contrast, one number for each sample; NaN where the sample takes no part.
    directions: dict[str, Floats]

    @property
    def is_score(self) -> bool:
        return self.variable.dtype.is_numeric()

    @property
    def classes(self) -> pl.Series:
        return halves(self.variable) if self.is_score else self.variable

    @property
    def notes(self) -> list[str]:
        """A sentence on the classes that are too small to be tested, if there are any."""
        labels = [] if self.is_score else levels(self.variable)
        small = [label for label in labels if (self.variable == label).sum() < SMALLEST_CLASS]
        sentence = f"Not tested, with under {SMALLEST_CLASS} measured patients: {', '.join(small)}."
        return [sentence] if small else []

    def contrasts(self) -> Iterator[Contrast]:
        for name, direction in self.directions.items():
            used = ~np.isnan(direction)
            values = self.matrix.values if used.all() else self.matrix.values[:, used]
            covariates = _independent(self.covariates, used, direction, name)
            yield Contrast(name, values, direction[used], covariates)


def design(
    cohort: Cohort,
    options: ContrastOptions,
    layer: str = "expression",
    features: Sequence[str] | None = None,
) -> Design:
    """Without `features`, every feature that is expressed in enough samples to tell."""
    if options.groups == "tissue":
        matrix, values, patients = _tumours_and_normals(cohort, layer, features)
    else:
        values, patients = grouping_or_score(cohort, options.groups), np.arange(len(cohort))
        matrix = cohort.matrix(layer, features)
    usable = values.is_not_null().to_numpy() & ~np.isnan(matrix.values).all(axis=0)
    covariates = _covariates(cohort, options.adjust)
    if covariates is not None:
        covariates = np.where(patients[:, None] < 0, np.nan, covariates[patients])
        usable &= ~np.isnan(covariates).any(axis=1)
        covariates = covariates[usable]
    values = values.filter(usable)
    directions = _directions(values, options, cohort.name)
    if not usable.all():
        matrix = matrix.columns(list(compress(matrix.samples, usable)))
    unit = "counts" if layer == "counts" else cohort.layer(layer).unit
    fewest = min(smaller_side(direction) for direction in directions.values())
    # Without the floor, one tiny class would let in every gene that a single sample expresses.
    enough = max(fewest / 2, min(len(values) / 20, 10))
    matrix = informative(matrix, unit if features is None else "", enough)
    return Design(matrix, layer, unit, values, covariates, directions)


def informative(matrix: Matrix, unit: str, fewest_samples: float) -> Matrix:
    """The features that vary and, in sequencing data, are expressed in that many samples."""
    kept = np.fmax.reduce(matrix.values, axis=1) > np.fmin.reduce(matrix.values, axis=1)
    if unit in _EXPRESSED_AT:
        kept &= (matrix.values >= _EXPRESSED_AT[unit]).sum(axis=1) >= fewest_samples
    if not kept.any():
        raise NotApplicableError("No feature is expressed and varies among these samples.")
    return matrix if kept.all() else matrix.keep(kept)


def smaller_side(direction: Floats) -> int:
    used = direction[~np.isnan(direction)]
    return int(min((used > 0).sum(), (used <= 0).sum()))


def _tumours_and_normals(
    cohort: Cohort, layer: str, features: Sequence[str] | None
) -> tuple[Matrix, pl.Series, NDArray[np.int64]]:
    """One tumour and at most one normal sample a patient, and each one's row in the cohort."""
    source = cohort.layer(layer)
    normals = (
        cohort.frame("samples")
        .filter(pl.col("tissue") == "normal", pl.col("sample").is_in(list(source.samples)))
        .sort("sample")
        .unique("patient", keep="first", maintain_order=True)
        .select("patient", "sample")
        .join(
            cohort.patients.select("patient").with_row_index("row"),
            on="patient",
            how="inner" if cohort.subset else "left",
            maintain_order="left",
        )
    )
    if normals.height < SMALLEST_CLASS:
        raise NotApplicableError(f"{cohort.name} has too few normal samples with {layer} data.")
    tumours = cohort.matrix(layer, features)
    values = np.hstack(
        [tumours.values, source.read(features).columns(list(normals["sample"])).values]
    )
    matrix = Matrix(tumours.features, [*tumours.samples, *normals["sample"]], values)
    tissue = as_levels(pl.Series(["tumour"] * len(cohort) + ["normal"] * normals.height))
    rows = normals["row"].cast(pl.Int64).fill_null(-1).to_numpy()
    return matrix, tissue, np.concatenate([np.arange(len(cohort)), rows])


def _covariates(cohort: Cohort, names: Sequence[str]) -> Floats | None:
    columns = []
    for values in map(cohort.variable, names):
        if values.dtype.is_numeric():
            columns.append(z_scores(values.to_numpy())[0])
        else:
            code = codes(values)
            columns += [
                np.where(code < 0, np.nan, code == k) for k in range(max(code.max(), 0) + 1)
            ]
    return np.column_stack(columns) if columns else None


def _independent(
    covariates: Floats | None, used: NDArray[np.bool_], direction: Floats, name: str
) -> Floats | None:
    """The covariates' columns that add to the intercept and to those before them."""
    if covariates is None:
        return None
    kept = np.ones((used.sum(), 1))
    for column in covariates[used].T:
        wider = np.column_stack([kept, column])
        kept = wider if np.linalg.matrix_rank(wider) == wider.shape[1] else kept
    terms = design_matrix(direction[used], kept[:, 1:])
    if np.linalg.matrix_rank(terms) < terms.shape[1] or len(terms) == terms.shape[1]:
        raise NotApplicableError(f"{name!r} cannot be told apart from --adjust: adjust for less.")
    return kept[:, 1:] if kept.shape[1] > 1 else None


def _directions(values: pl.Series, options: ContrastOptions, cohort: str) -> dict[str, Floats]:
    if values.dtype.is_numeric():
        if options.level or options.reference:
            raise NotApplicableError(f"{options.groups!r} is a score: it has no classes to name.")
        if values.n_unique() < 3:
            raise NotApplicableError(f"{options.groups!r} hardly varies in {cohort}.")
        return {"per SD": z_scores(values.to_numpy())[0]}
    labels = values.cast(pl.String).to_numpy()
    present = [label for label in levels(values) if label in labels]
    for named in (options.level, options.reference):
        if named is not None and named not in present:
            raise NotApplicableError(
                f"{options.groups!r} has no class {named!r} in {cohort}:"
                f" its classes are {', '.join(present)}."
            )
    reference = options.reference
    if reference is None and len(present) == 2:
        reference = next(label for label in present if label != options.level)
    directions = {}
    for level in [options.level] if options.level else present:
        against = labels != level if reference is None else labels == reference
        if level != reference and min((labels == level).sum(), against.sum()) >= SMALLEST_CLASS:
            direction = np.select([labels == level, against], [1.0, 0.0], np.nan)
            directions[f"{level} vs {reference or 'rest'}"] = direction
    if not directions:
        raise NotApplicableError(
            f"{options.groups!r} needs two classes of {SMALLEST_CLASS} or more measured patients"
            f" in {cohort}."
        )
    return directions
