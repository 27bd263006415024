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

COHORT = "The cohort."
PATIENT = "The patient, within the cohort."
SAMPLE = "The sample, within the cohort."
ENDPOINT = "os, dss, pfs, dfs or rfs."
MATRIX = "The matrix."
RUN = "The run."
CHROMOSOME = "1 to 22, X or Y."
START, END = "The first base, counted from 1.", "The last base."


def key(name: str, comment: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False, comment=comment)


def serial(name: str, comment: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger, sa.Identity(), primary_key=True, comment=comment)


def required(name: str, comment: str, kind: Any = sa.Text, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default, comment=comment)


def optional(name: str, comment: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, comment=comment)


def now(name: str, comment: str) -> sa.Column[Any]:
    return required(name, comment, sa.DateTime(timezone=True), default=sa.func.now())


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
    key("cohort", COHORT),
    required("title", "What it is, in a line."),
    optional("citation", "Whom to cite."),
    optional("platform", "The array or sequencing platform."),
    required("is_simulated", "Whether the cohort is simulated.", sa.Boolean),
    required("files", "The SHA-256 of each file that it was loaded from.", JSONB),
    now("loaded_at", "When it was loaded."),
)
table(
    "patients",
    "One row per patient, in the warehouse's clinical vocabulary.",
    key("cohort", COHORT),
    key("patient", PATIENT),
    optional("age", "Age in years.", sa.Double),
    *(
        optional(name, f"One of {', '.join(levels)}.")
        for name, levels in vocabulary.CLINICAL_LEVELS.items()
    ),
    *(
        optional(name, f"Whether treated with {name}.", sa.Boolean)
        for name in vocabulary.TREATMENTS
    ),
    *(one_of(name, levels) for name, levels in vocabulary.CLINICAL_LEVELS.items()),
    sa.CheckConstraint("age between 0 and 125", name="age"),
    part_of("cohorts", "cohort"),
)
table(
    "patient_keys",
    "One row per patient and identifier. Patients with a key in common are one person.",
    key("cohort", COHORT),
    key("patient", PATIENT),
    key("key", "A public accession, or a digest of a sample's values."),
    sa.Index(None, "key"),
    part_of("patients", "cohort", "patient"),
)
table(
    "samples",
    "One row per specimen.",
    key("cohort", COHORT),
    key("sample", SAMPLE),
    required("patient", PATIENT),
    required("tissue", "The kind of tissue."),
    one_of("tissue", vocabulary.TISSUES),
    sa.Index(None, "cohort", "patient"),
    part_of("patients", "cohort", "patient"),
)
table(
    "endpoints",
    "One row per endpoint that a cohort has.",
    key("cohort", COHORT),
    key("endpoint", ENDPOINT),
    optional("definition", "What counts as the event."),
    optional("time_origin", "When the clock starts."),
    one_of("endpoint", vocabulary.ENDPOINTS),
    part_of("cohorts", "cohort"),
)
table(
    "survival",
    "One row per patient and endpoint, as the source gives it, usable or not.",
    key("cohort", COHORT),
    key("patient", PATIENT),
    key("endpoint", ENDPOINT),
    optional("days", "Time to the event or to the last follow-up.", sa.Double),
    optional("event", "Whether the endpoint's event was seen.", sa.Boolean),
    optional("competing", "Whether another event ruled this one out.", sa.Boolean),
    sa.CheckConstraint("not (event and competing)", name="one_event"),
    sa.CheckConstraint("abs(days) < 'infinity'", name="days"),
    part_of("patients", "cohort", "patient"),
    part_of("endpoints", "cohort", "endpoint"),
)
table(
    "clinical_columns",
    "One row per column of the source's own clinical tables.",
    key("cohort", COHORT),
    key("name", "The column's heading in the source."),
    required("is_numeric", "Whether every value is a number.", sa.Boolean),
    required("is_baseline", "Whether it is known at the start of follow-up.", sa.Boolean),
    part_of("cohorts", "cohort"),
)
table(
    "clinical_values",
    "One row per filled cell of the source's own clinical tables.",
    serial("value_id", "The cell's number."),
    required("cohort", COHORT),
    required("patient", PATIENT),
    optional("sample", "NULL where the value is the patient's."),
    required("name", "The column's heading in the source."),
    optional("value", "The cell, as text."),
    optional("number", "The cell, where its column is numeric.", sa.Double),
    sa.Index(None, "cohort", "name"),
    part_of("clinical_columns", "cohort", "name"),
)
table(
    "left_out",
    "One row per sample or row of a file that could not be loaded.",
    serial("left_out_id", "The row's number."),
    required("cohort", COHORT),
    required("item", "What was left out."),
    required("reason", "Why."),
    sa.Index(None, "cohort"),
    part_of("cohorts", "cohort"),
)

# Measurements

table(
    "matrices",
    "One row per layer of a cohort as measured, as derived for analyses, or as both at once.",
    serial("matrix_id", MATRIX),
    required("cohort", COHORT),
    required("layer", "The kind of measurement."),
    optional("scale", "The declared scale; NULL where the matrix is only derived."),
    optional("unit", "The unit that analyses read; NULL where the matrix is only measured."),
    required("features", "Its number of rows.", sa.Integer),
    required("checksum", "Of its content."),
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
    key("matrix_id", MATRIX, sa.BigInteger),
    key("sample", SAMPLE),
    required("block", "The block of samples that it is in.", sa.Integer),
    required("slot", "Its subscript in that block's arrays.", sa.Integer),
    sa.UniqueConstraint("matrix_id", "block", "slot"),
    part_of("matrices", "matrix_id"),
)
table(
    "matrix_rows",
    "One row per feature and block of up to 480 samples. NaN is missing.",
    key("matrix_id", MATRIX, sa.BigInteger),
    key("feature", "A gene, miRNA or probe."),
    key("block", "The block of samples.", sa.Integer),
    key("position", "The feature's place in the matrix.", sa.Integer),
    required("vals", "The block's values, by `matrix_samples.slot`.", ARRAY(REAL)),
    part_of("matrices", "matrix_id"),
)
table(
    "feature_genes",
    "One row per measured feature: the gene that it went into, or why into none.",
    key("matrix_id", MATRIX, sa.BigInteger),
    key("position", "The feature's place in the matrix.", sa.Integer),
    required("feature", "Its name in the source."),
    optional("gene", "Its gene, where the source names one."),
    optional("length", "Its length in bases, where the source gives one.", sa.Double),
    optional("symbol", "The gene that it went into."),
    optional("reason", "Why it went into none."),
    sa.Index("feature_genes_left_out_ix", "matrix_id", postgresql_where="reason is not null"),
    part_of("matrices", "matrix_id"),
)
table(
    "sample_distributions",
    "One row per sample of a derived expression matrix: a summary of its values.",
    key("matrix_id", MATRIX, sa.BigInteger),
    key("sample", SAMPLE),
    optional("missing_share", "The share of its genes with no value.", sa.Double),
    *(
        optional(name, f"Its {name.replace('_', ' ')}.", sa.Double)
        for name in ("minimum", "lower_quartile", "median", "upper_quartile", "maximum", "mean")
    ),
    optional("correlation", "Pearson's r with the cohort's mean profile.", sa.Double),
    part_of("matrix_samples", "matrix_id", "sample"),
)
table(
    "sequenced",
    "One row per sample that was sequenced for mutations, whether or not any was found.",
    key("cohort", COHORT),
    key("sample", SAMPLE),
    part_of("samples", "cohort", "sample"),
)
table(
    "mutations",
    "One row per somatic call.",
    serial("mutation_id", "The call's number."),
    required("cohort", COHORT),
    required("sample", SAMPLE),
    optional("gene", "The gene, as the source names it."),
    optional("symbol", "The gene's current symbol."),
    optional("classification", "The MAF variant classification."),
    optional("chromosome", CHROMOSOME),
    optional("start_position", START, sa.BigInteger),
    optional("end_position", END, sa.BigInteger),
    optional("reference_allele", "The bases of the reference."),
    optional("tumour_allele", "The bases of the tumour."),
    optional("variant_type", "SNP, INS, DEL and so on."),
    optional("protein_change", "The change to the protein."),
    sa.Index(None, "cohort", "sample"),
    sa.Index(None, "symbol"),
    part_of("sequenced", "cohort", "sample"),
)
table(
    "segments",
    "One row per copy-number segment.",
    serial("segment_id", "The segment's number."),
    required("cohort", COHORT),
    required("sample", SAMPLE),
    required("genome", "The assembly of its positions."),
    required("chromosome", CHROMOSOME),
    required("start_position", START, sa.BigInteger),
    required("end_position", END, sa.BigInteger),
    optional("probes", "Probes in the segment.", sa.BigInteger),
    optional("log_ratio", "Log2 of the copy number over 2.", sa.Double),
    one_of("genome", ("hg19", "hg38")),
    sa.Index(None, "cohort", "sample"),
    part_of("samples", "cohort", "sample"),
)

# Reference data

table(
    "genes",
    "One row per gene of the catalogue.",
    key("symbol", "The current symbol."),
    optional("gene_id", "The Ensembl id, without its version."),
    optional("biotype", "protein_coding, lncRNA and so on."),
    optional("name", "The full name."),
    optional("hgnc_id", "The HGNC id."),
    optional("entrez_id", "The Entrez id."),
    optional("chromosome", CHROMOSOME),
    optional("start_position", START, sa.BigInteger),
    optional("end_position", END, sa.BigInteger),
    optional("cytoband", "The chromosome band."),
    optional("length", "Bases in the union of its exons.", sa.BigInteger),
)
table(
    "gene_names",
    "One row per upper-case name or id of a gene. The symbol is NULL where it could mean several.",
    key("name", "A symbol, earlier symbol, alias or id."),
    optional("symbol", "The current symbol."),
    optional("length", "Bases in the exons of the gene of this name or id.", sa.BigInteger),
)
table(
    "resources",
    "One row per piece of reference data: a collection of gene sets, or a table kept as Parquet.",
    key("name", "The name that analyses take."),
    required("title", "What it is, in a line."),
    required("citation", "Whom to cite."),
    required("terms", "The terms under which it may be used."),
    optional("parquet", "The table; NULL for gene sets.", BYTEA),
    now("loaded_at", "When it was loaded."),
)
table(
    "gene_sets",
    "One row per gene set, with its genes as the source names them.",
    key("name", "The collection."),
    key("gene_set", "The set, or a regulon's factor."),
    required("position", "The set's place in the collection.", sa.Integer),
    required("genes", "Its members.", ARRAY(sa.Text)),
    optional("weights", "Their weights, where the collection has them.", ARRAY(sa.Double)),
    part_of("resources", "name"),
)

# Runs and what they depend on

table(
    "artifacts",
    "One row per thing that a run can read, with its present checksum: empty once it is gone.",
    key("key", "The thing's kind and name."),
    required("checksum", "Of its content."),
)
table(
    "runs",
    "One row per finished run.",
    serial("run_id", RUN),
    required("analysis", "The analysis, or `study:` and the study."),
    optional("cohort", "NULL where the run is about several."),
    optional("endpoint", ENDPOINT),
    required("name", "What the result is of: a score, a grouping, a model."),
    required("variant", "Empty by default; else the subset, partial score or other cut-off."),
    required("options", "Every option, defaults too.", JSONB),
    optional("seed", "The seed, where the analysis takes one.", sa.BigInteger),
    required("versions", "Of Python, vesica and the numerical libraries.", JSONB),
    required("status", "How it ended."),
    optional("message", "Its summary, or why it gave no result."),
    required("is_current", "Whether its rows are in the result views.", sa.Boolean),
    optional("retired_because", "Why a run that succeeded is no longer current."),
    optional("request", "The checksum of its analysis, cohort, options and code."),
    required("output_key", "A later run with the same key supersedes it."),
    required("started_at", "When it began.", sa.DateTime(timezone=True)),
    required("seconds", "How long it took.", sa.Double),
    required("run_by", "The database user.", default=sa.text("SESSION_USER")),
    one_of("status", ("succeeded", "skipped", "failed")),
    sa.CheckConstraint("status = 'succeeded' or not is_current", name="current"),
    sa.Index("runs_current_ix", "output_key", unique=True, postgresql_where="is_current"),
    sa.Index(None, "request"),
    part_of("cohorts", "cohort"),
)
table(
    "run_inputs",
    "One row per run and thing that it read. A change to a vital one withdraws the run.",
    key("run_id", RUN, sa.BigInteger),
    key("key", "The thing: see `artifacts`."),
    required("checksum", "Its checksum when it was read."),
    required("is_vital", "Whether a change to it withdraws the run.", sa.Boolean),
    sa.Index(None, "key"),
    part_of("runs", "run_id"),
)
table(
    "run_variables",
    "One row per score or grouping that a run wrote.",
    key("run_id", RUN, sa.BigInteger),
    key("cohort", COHORT),
    key("kind", "A score or a grouping."),
    key("name", "Its name."),
    key("variant", "Its variant."),
    one_of("kind", ("score", "groups")),
    sa.Index(None, "cohort", "name"),
    part_of("runs", "run_id"),
)
table(
    "models",
    "One row per version of a frozen model. Earlier versions of a name are kept.",
    key("name", "The name that `validate` takes."),
    key("checksum", "Of its content."),
    required("document", "The model, less its arrays.", JSON),
    optional("arrays", "Its arrays, where it has any.", BYTEA),
    required("is_current", "Whether the name now means this version.", sa.Boolean),
    optional("run_id", "The run that built it; NULL for a user's file.", sa.BigInteger),
    now("saved_at", "When it was first stored."),
    sa.Index("models_current_ix", "name", unique=True, postgresql_where="is_current"),
)
table(
    "published_models",
    "One row per signature that a plugin brings as a file: a copy, for SQL. The file is what runs.",
    key("name", "The file's name."),
    required("document", "Its content.", JSON),
)
