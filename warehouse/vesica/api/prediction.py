"""Apply a signature or classifier to the samples of a file. Nothing is stored."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np
import polars as pl

from vesica.api.loading import read_source
from vesica.api.patient_covariates import Given, listed_samples, with_covariates
from vesica.api.signatures import find_model
from vesica.api.warehouse import Warehouse
from vesica.cohort import Cohort
from vesica.dataset import Measured
from vesica.errors import VesicaError
from vesica.layer import Layer
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.progress import say
from vesica_etl.harmonize.derive import derive
from vesica_etl.harmonize.sample_ids import barcode, barcode_tissue
from vesica_etl.harmonize.scales import GENOME_WIDE
from vesica_etl.layers import turned_over
from vesica_plugins.classifiers.frozen import KIND as CLASSIFIER
from vesica_plugins.classifiers.published import PUBLISHED
from vesica_plugins.portable.prediction import Prediction
from vesica_plugins.portable.scores import predict_scores
from vesica_plugins.portable.subtypes import predict_frozen, predict_published
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.signatures.training import training_cohort

# A panel may have lost a few of its genes, and still be the training cohort's.
SAME_PANEL = 1.1


class Reading(TypedDict, total=False):
    """How to read the file of expression, as in `vesica load`."""

    logged: bool
    expression_sheet: str | None
    annotation: str | Path | None
    gene_column: str | None


class Flags(Reading, total=False):
    """All the keywords of `predict`."""

    partial: bool
    clinical: str | Path | None
    sheet: str | None
    id: str | None
    columns: Mapping[str, str] | None
    covariates: Mapping[str, object] | None


def predict(
    warehouse: Warehouse,
    model: str | Path,
    expression: str | Path | None = None,
    scale: str | None = None,
    *,
    partial: bool = False,
    clinical: str | Path | None = None,
    sheet: str | None = None,
    id: str | None = None,
    columns: Mapping[str, str] | None = None,
    covariates: Mapping[str, object] | None = None,
    **reading: Unpack[Reading],
) -> Prediction:
    library = warehouse.library
    if not clinical and (sheet or id or columns):
        raise VesicaError("--sheet, --id and --column need a table: give it with --clinical.")
    given = Given(Path(clinical) if clinical else None, sheet, id, columns or {}, covariates or {})
    file = _Expression(library, expression, scale, reading)
    frozen = None if model in PUBLISHED else find_model(library, model)
    if frozen and frozen.kind != CLASSIFIER:
        return _scores(Signature.from_model(frozen), file, given, partial)
    if partial or clinical or covariates:
        raise VesicaError(
            "--partial, --clinical and --covariate are for signatures, not classifiers: omit them."
        )
    if frozen:
        genes = dict(frozen.document["features"]).get("expression", ())
        return predict_frozen(frozen, file.samples(genes))
    return predict_published(str(model), file.samples(library.table(str(model))["gene"].to_list()))


@dataclass(frozen=True)
class _Expression:
    library: Library
    path: str | Path | None
    scale: str | None
    reading: Reading

    def samples(self, genes: Collection[str]) -> Cohort:
        if self.path is None:
            raise VesicaError("This model reads genes: give --expression and --scale.")
        dataset, _ = read_source("new", expression=self.path, scale=self.scale, **self.reading)
        for item, reason in dataset.left_out.iter_rows():
            say(f"Left out {item} ({reason})")
        return _as_cohort(Path(self.path).name, dataset.layers["expression"], genes, self.library)


def _scores(signature: Signature, file: _Expression, given: Given, partial: bool) -> Prediction:
    if signature.genes or file.path:
        samples = file.samples(signature.genes)
    else:
        names = listed_samples(given)
        nothing = Layer(Matrix([], names, np.empty((0, len(names)), np.float32)), "")
        samples = _patients(given.table.name if given.table else "", names, nothing, file.library)
    if given.table and not signature.covariates:
        say(f"{signature.name} has no covariates, so {given.table.name} is not read")
    samples, unlisted = with_covariates(samples, signature, given)
    unlike = _why_no_tpm(signature, samples) if (file.scale or "").lower() == "counts" else None
    return predict_scores(signature, samples, partial=partial, unlisted=unlisted, unlike=unlike)


def _why_no_tpm(signature: Signature, samples: Cohort) -> str | None:
    """Counts are scaled to their own total, so those of a few genes all come out too high."""
    genes = len(samples.layer().features)
    if genes >= GENOME_WIDE or signature.kind == "pairs" or not signature.genes:
        return None
    training = training_cohort(signature.training, samples.library)
    if training and len(training.layer().features) <= SAME_PANEL * genes:
        return None
    return f"its counts are scaled to the total of only {genes:,} genes (give all, or their TPM)"


def _as_cohort(name: str, measured: Measured, genes: Collection[str], library: Library) -> Cohort:
    """Each sample stands for a patient. `genes` tell whether the samples are in rows."""
    matrix, wanted = measured.matrix, set(genes)
    if len(wanted.intersection(matrix.samples)) > len(wanted.intersection(matrix.features)):
        measured = Measured(matrix := turned_over(matrix), measured.scale)
    if measured.scale == "fpkm" and len(matrix.features) < GENOME_WIDE:
        # Whether so few genes can give TPM would be judged from all the samples together.
        measured = replace(measured, scale="linear")
    derived = derive("expression", measured, library.catalogue)
    return _patients(name, sorted(matrix.samples), Layer(derived.matrix, derived.unit), library)


def _patients(name: str, samples: list[str], expression: Layer, library: Library) -> Cohort:
    tissues = [barcode_tissue(barcode(sample) or "") for sample in samples]
    patients = pl.DataFrame({"patient": samples, "sample": samples, "tissue": tissues})
    return Cohort(name, patients, layers={"expression": expression}, library=library)
