"""What a source hands to the warehouse: one harmonized cohort, or reference data.

The comment on a frame lists its columns. One that is absent is stored as NULL.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from vesica.matrix import Matrix


@dataclass(frozen=True)
class Measured:
    """A layer as the source gives it. Rows may repeat a feature's name."""

    matrix: Matrix
    scale: str
    # One row per row of the matrix: gene (what the platform calls the feature's gene; NULL where
    # the feature's own name is the gene) and length (in bases, where the source has its own).
    annotation: pl.DataFrame | None = None


@dataclass(frozen=True)
class Derived:
    """A layer as analyses read it: one row per gene, on a scale fit for models."""

    matrix: Matrix
    unit: str
    # One row per measured row: symbol (the row that it went into), or reason (why into none).
    mapping: pl.DataFrame


@dataclass(frozen=True)
class Dataset:
    name: str
    title: str
    # patient, then vocabulary.CLINICAL_COLUMNS
    patients: pl.DataFrame
    # sample, patient, tissue. A cohort of clinical data alone has one sample per row of its table.
    samples: pl.DataFrame
    citation: str | None = None
    platform: str | None = None
    is_simulated: bool = False
    # file name -> SHA-256; provenance only, so another copy of the same data is the same cohort
    files: Mapping[str, str] = field(default_factory=dict)
    layers: Mapping[str, Measured] = field(default_factory=dict)
    # endpoint, definition, time_origin
    endpoints: pl.DataFrame = field(default_factory=pl.DataFrame)
    # patient, endpoint, days, event, competing. Absent and non-positive times are kept.
    survival: pl.DataFrame = field(default_factory=pl.DataFrame)
    # name, is_numeric, is_baseline: the source's own clinical columns
    clinical_columns: pl.DataFrame = field(default_factory=pl.DataFrame)
    # patient, sample (NULL where the value is the patient's), name, value, number
    clinical_values: pl.DataFrame = field(default_factory=pl.DataFrame)
    # sample, gene (as the source names it), classification (MAF's), chromosome, start_position,
    # end_position, reference_allele, tumour_allele, variant_type, protein_change
    mutations: pl.DataFrame = field(default_factory=pl.DataFrame)
    # sample: every one that was sequenced, with or without a mutation
    sequenced: pl.DataFrame = field(default_factory=pl.DataFrame)
    # sample, genome (hg19, hg38), chromosome (1 … 22, X, Y), start_position, end_position, probes,
    # log_ratio
    segments: pl.DataFrame = field(default_factory=pl.DataFrame)
    # patient, key. Patients with a key in common are one person, in whichever cohorts. A key is
    # "space:id", such as "tcga:TCGA-2F-A9KO", "geo:GSM340537", or a digest of a sample's values.
    patient_keys: pl.DataFrame = field(default_factory=pl.DataFrame)
    # item, reason: samples and rows that could not be loaded
    left_out: pl.DataFrame = field(default_factory=pl.DataFrame)


@dataclass(frozen=True)
class Resource:
    """Reference data that analyses ask for by name: gene sets, or any table."""

    name: str
    title: str
    citation: str
    terms: str
    # Gene sets have the columns gene_set, gene and, in a signed regulon, weight.
    table: pl.DataFrame
    is_gene_sets: bool = False
