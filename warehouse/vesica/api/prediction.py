"""Apply a signature or classifier to the samples of a file. Nothing is stored."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, Unpack

import polars as pl

from vesica.api.loading import read_source
from vesica.api.signatures import find_model
from vesica.api.warehouse import Warehouse
from vesica.cohort import Cohort
from vesica.dataset import Measured
from vesica.errors import VesicaError
from vesica.layer import Layer
from vesica.library import Library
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


class Reading(TypedDict, total=False):
    """How to read the file, as in `vesica load`."""

    logged: bool
    expression_sheet: str | None
    annotation: str | Path | None
    gene_column: str | None


def predict(
    warehouse: Warehouse,
    model: str | Path,
    expression: str | Path,
    scale: str,
    *,
    partial: bool = False,
    **reading: Unpack[Reading],
) -> Prediction:
    library = warehouse.library

    def samples(genes: Collection[str]) -> Cohort:
        dataset, _ = read_source("new", expression=expression, scale=scale, **reading)
        for item, reason in dataset.left_out.iter_rows():
            say(f"Left out {item} ({reason})")
        return _as_cohort(Path(expression).name, dataset.layers["expression"], genes, library)

    frozen = None if model in PUBLISHED else find_model(library, model)
    if frozen and frozen.kind != CLASSIFIER:
        signature = Signature.from_model(frozen)
        return predict_scores(signature, samples(signature.genes), partial=partial)
    if partial:
        raise VesicaError("--partial is for signatures, not classifiers: leave it out.")
    if frozen:
        return predict_frozen(
            frozen, samples(dict(frozen.document["features"]).get("expression", ()))
        )
    return predict_published(str(model), samples(library.table(str(model))["gene"].to_list()))


def _as_cohort(name: str, measured: Measured, genes: Collection[str], library: Library) -> Cohort:
    """Each sample stands for a patient. `genes` tell whether the samples are in rows."""
    matrix, wanted = measured.matrix, set(genes)
    if len(wanted.intersection(matrix.samples)) > len(wanted.intersection(matrix.features)):
        measured = Measured(matrix := turned_over(matrix), measured.scale)
    if measured.scale == "fpkm" and len(matrix.features) < GENOME_WIDE:
        # Whether so few genes can give TPM would be judged from all the samples together.
        measured = replace(measured, scale="linear")
    derived = derive("expression", measured, library.catalogue)
    samples = sorted(matrix.samples)
    tissues = [barcode_tissue(barcode(sample) or "") for sample in samples]
    patients = pl.DataFrame({"patient": samples, "sample": samples, "tissue": tissues})
    layers = {"expression": Layer(derived.matrix, derived.unit)}
    return Cohort(name, patients, layers=layers, library=library)
