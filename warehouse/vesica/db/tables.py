"""The tables of the schema `core`. Migrations make them; a test holds the two equal."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY, BYTEA, JSON, JSONB, REAL

from vesica import vocabulary

metadata = sa.MetaData(
    schema="core",
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(referred_table_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
        "ix": "%(table_name)s_%(column_0_N_name)s_ix",
        "ck": "%(table_name)s_%(constraint_name)s_ck",
    },
)


def key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def serial(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, sa.Identity(), primary_key=True)


def required(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def optional(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind)


def now(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.DateTime(timezone=True), nullable=False, server_default=sa.func.now())


def one_of(name: str, values: Iterable[str]) -> sa.CheckConstraint:
    return sa.CheckConstraint(f"{name} in {tuple(values)}", name=name)


def part_of(table: str, *columns: str) -> sa.ForeignKeyConstraint:
    parents = [f"core.{table}.{column}" for column in columns]
    return sa.ForeignKeyConstraint(columns, parents, ondelete="CASCADE")


def table(name: str, comment: str, *parts: Any) -> sa.Table:
    return sa.Table(name, metadata, *parts, comment=comment)


# Cohorts

table(
    "cohorts",
    "One row per loaded cohort.",
    key("cohort"),
    required("title"),
    optional("citation"),
    optional("platform"),
    required("is_simulated", sa.Boolean),
    required("files", JSONB),
    now("loaded_at"),
)
table(
    "patients",
    "One row per patient, in the warehouse's clinical vocabulary.",
    key("cohort"),
    key("patient"),
    optional("age", sa.Double),
    *(optional(name) for name in vocabulary.CLINICAL_LEVELS),
    *(optional(name, sa.Boolean) for name in vocabulary.TREATMENTS),
    *(one_of(name, levels) for name, levels in vocabulary.CLINICAL_LEVELS.items()),
    sa.CheckConstraint("age between 0 and 125", name="age"),
    part_of("cohorts", "cohort"),
)
table(
    "patient_keys",
    "One row per patient and identifier. Patients with a key in common are one person.",
    key("cohort"),
    key("patient"),
    key("key"),
    sa.Index(None, "key"),
    part_of("patients", "cohort", "patient"),
)
table(
    "samples",
    "One row per specimen.",
    key("cohort"),
    key("sample"),
    required("patient"),
    required("tissue"),
    one_of("tissue", vocabulary.TISSUES),
    sa.Index(None, "cohort", "patient"),
    part_of("patients", "cohort", "patient"),
)
table(
    "endpoints",
    "One row per endpoint that a cohort has.",
    key("cohort"),
    key("endpoint"),
    optional("definition"),
    optional("time_origin"),
    one_of("endpoint", vocabulary.ENDPOINTS),
    part_of("cohorts", "cohort"),
)
table(
    "survival",
    "One row per patient and endpoint, as the source gives it, usable or not.",
    key("cohort"),
    key("patient"),
    key("endpoint"),
    optional("days", sa.Double),
    optional("event", sa.Boolean),
    optional("competing", sa.Boolean),
    sa.CheckConstraint("not (event and competing)", name="one_event"),
    sa.CheckConstraint("abs(days) < 'infinity'", name="days"),
    part_of("patients", "cohort", "patient"),
    part_of("endpoints", "cohort", "endpoint"),
)
table(
    "clinical_columns",
    "One row per column of the source's own clinical tables.",
    key("cohort"),
    key("name"),
    required("is_numeric", sa.Boolean),
    required("is_baseline", sa.Boolean),
    part_of("cohorts", "cohort"),
)
table(
    "clinical_values",
    "One row per filled cell of the source's own clinical tables.",
    serial("value_id"),
    required("cohort"),
    required("patient"),
    optional("sample"),
    required("name"),
    optional("value"),
    optional("number", sa.Double),
    sa.Index(None, "cohort", "name"),
    part_of("clinical_columns", "cohort", "name"),
)
table(
    "left_out",
    "One row per sample or row of a file that could not be loaded.",
    serial("left_out_id"),
    required("cohort"),
    required("item"),
    required("reason"),
    sa.Index(None, "cohort"),
    part_of("cohorts", "cohort"),
)

# Measurements

table(
    "matrices",
    "One row per layer of a cohort as measured, as derived for analyses, or as both at once.",
    serial("matrix_id"),
    required("cohort"),
    required("layer"),
    optional("scale"),
    optional("unit"),
    required("features", sa.Integer),
    required("checksum"),
    one_of("layer", vocabulary.LAYERS),
    one_of("scale", vocabulary.SCALES),
    one_of("unit", vocabulary.UNITS),
    sa.CheckConstraint("num_nonnulls(scale, unit) > 0", name="measured_or_derived"),
    sa.Index("matrices_measured_ix", "cohort", "layer", unique=True, postgresql_where="scale > ''"),
    sa.Index("matrices_derived_ix", "cohort", "layer", unique=True, postgresql_where="unit > ''"),
    part_of("cohorts", "cohort"),
)
table(
    "matrix_samples",
    "One row per column of a matrix: where its values lie in the arrays.",
    key("matrix_id", sa.BigInteger),
    key("sample"),
    required("block", sa.Integer),
    required("slot", sa.Integer),
    sa.UniqueConstraint("matrix_id", "block", "slot"),
    part_of("matrices", "matrix_id"),
)
table(
    "matrix_rows",
    "One row per feature and block of up to 480 samples. NaN is missing.",
    key("matrix_id", sa.BigInteger),
    key("feature"),
    key("block", sa.Integer),
    key("position", sa.Integer),
    required("vals", ARRAY(REAL)),
    part_of("matrices", "matrix_id"),
)
table(
    "feature_genes",
    "One row per measured feature: the gene that it went into, or why into none.",
    key("matrix_id", sa.BigInteger),
    key("position", sa.Integer),
    required("feature"),
    optional("gene"),
    optional("length", sa.Double),
    optional("symbol"),
    optional("reason"),
    sa.Index("feature_genes_left_out_ix", "matrix_id", postgresql_where="reason is not null"),
    part_of("matrices", "matrix_id"),
)
table(
    "sample_distributions",
    "One row per sample of a derived expression matrix: a summary of its values.",
    key("matrix_id", sa.BigInteger),
    key("sample"),
    *(optional(name, sa.Double) for name in ("missing_share", "minimum", "lower_quartile")),
    *(optional(name, sa.Double) for name in ("median", "upper_quartile", "maximum", "mean")),
    optional("correlation", sa.Double),
    part_of("matrix_samples", "matrix_id", "sample"),
)
table(
    "sequenced",
    "One row per sample that was sequenced for mutations, whether or not any was found.",
    key("cohort"),
    key("sample"),
    part_of("samples", "cohort", "sample"),
)
table(
    "mutations",
    "One row per somatic call.",
    serial("mutation_id"),
    required("cohort"),
    required("sample"),
    optional("gene"),
    optional("symbol"),
    optional("classification"),
    optional("chromosome"),
    optional("start_position", sa.BigInteger),
    optional("end_position", sa.BigInteger),
    optional("reference_allele"),
    optional("tumour_allele"),
    optional("variant_type"),
    optional("protein_change"),
    sa.Index(None, "cohort", "sample"),
    sa.Index(None, "symbol"),
    part_of("sequenced", "cohort", "sample"),
)
table(
    "segments",
    "One row per copy-number segment.",
    serial("segment_id"),
    required("cohort"),
    required("sample"),
    required("genome"),
    required("chromosome"),
    required("start_position", sa.BigInteger),
    required("end_position", sa.BigInteger),
    optional("probes", sa.BigInteger),
    optional("log_ratio", sa.Double),
    one_of("genome", ("hg19", "hg38")),
    sa.Index(None, "cohort", "sample"),
    part_of("samples", "cohort", "sample"),
)

# Reference data

table(
    "genes",
    "One row per gene of the catalogue.",
    key("symbol"),
    *(optional(name) for name in ("gene_id", "biotype", "name", "hgnc_id", "entrez_id")),
    optional("chromosome"),
    optional("start_position", sa.BigInteger),
    optional("end_position", sa.BigInteger),
    optional("cytoband"),
    optional("length", sa.BigInteger),
)
table(
    "gene_names",
    "One row per upper-case name or id of a gene. The symbol is NULL where it could mean several.",
    key("name"),
    optional("symbol"),
    optional("length", sa.BigInteger),
)
table(
    "resources",
    "One row per piece of reference data: a collection of gene sets, or a table kept as Parquet.",
    key("name"),
    required("title"),
    required("citation"),
    required("terms"),
    optional("parquet", BYTEA),
    now("loaded_at"),
)
table(
    "gene_sets",
    "One row per gene set, with its genes as the source names them.",
    key("name"),
    key("gene_set"),
    required("position", sa.Integer),
    required("genes", ARRAY(sa.Text)),
    optional("weights", ARRAY(sa.Double)),
    part_of("resources", "name"),
)

# Runs and what they depend on

table(
    "artifacts",
    "One row per thing that a run can read, with its present checksum: empty once it is gone.",
    key("key"),
    required("checksum"),
)
table(
    "runs",
    "One row per finished run.",
    serial("run_id"),
    required("analysis"),
    optional("cohort"),
    optional("endpoint"),
    required("name"),
    required("variant"),
    required("options", JSONB),
    optional("seed", sa.BigInteger),
    required("versions", JSONB),
    required("status"),
    optional("message"),
    required("is_current", sa.Boolean),
    optional("retired_because"),
    optional("request"),
    required("output_key"),
    required("started_at", sa.DateTime(timezone=True)),
    required("seconds", sa.Double),
    sa.Column("run_by", sa.Text, nullable=False, server_default=sa.text("SESSION_USER")),
    one_of("status", ("succeeded", "skipped", "failed")),
    sa.CheckConstraint("status = 'succeeded' or not is_current", name="current"),
    sa.Index("runs_current_ix", "output_key", unique=True, postgresql_where="is_current"),
    sa.Index(None, "request"),
    part_of("cohorts", "cohort"),
)
table(
    "run_inputs",
    "One row per run and thing that it read. A change to a vital one withdraws the run.",
    key("run_id", sa.BigInteger),
    key("key"),
    required("checksum"),
    required("is_vital", sa.Boolean),
    sa.Index(None, "key"),
    part_of("runs", "run_id"),
)
table(
    "run_variables",
    "One row per score or grouping that a run wrote.",
    key("run_id", sa.BigInteger),
    key("cohort"),
    key("kind"),
    key("name"),
    key("variant"),
    one_of("kind", ("score", "groups")),
    sa.Index(None, "cohort", "name"),
    part_of("runs", "run_id"),
)
table(
    "models",
    "One row per version of a frozen model. Earlier versions of a name are kept.",
    key("name"),
    key("checksum"),
    required("document", JSON),
    optional("arrays", BYTEA),
    required("is_current", sa.Boolean),
    optional("run_id", sa.BigInteger),
    now("saved_at"),
    sa.Index("models_current_ix", "name", unique=True, postgresql_where="is_current"),
)
