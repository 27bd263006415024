"""Make the core tables."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "artifacts",
        sa.Column(
            "key",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The thing's kind and name.",
        ),
        sa.Column("checksum", sa.Text(), nullable=False, comment="Of its content."),
        sa.PrimaryKeyConstraint("key", name=op.f("artifacts_pk")),
        schema="core",
        comment="One row per thing that a run can read, with its present checksum: "
        "empty once it is gone.",
    )
    op.create_table(
        "cohorts",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column("title", sa.Text(), nullable=False, comment="What it is, in a line."),
        sa.Column("citation", sa.Text(), nullable=True, comment="Whom to cite."),
        sa.Column(
            "platform", sa.Text(), nullable=True, comment="The array or sequencing platform."
        ),
        sa.Column(
            "is_simulated", sa.Boolean(), nullable=False, comment="Whether the cohort is simulated."
        ),
        sa.Column(
            "files",
            postgresql.JSONB(astext_type=sa.Text()),
            nullable=False,
            comment="The SHA-256 of each file that it was loaded from.",
        ),
        sa.Column(
            "loaded_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="When it was loaded.",
        ),
        sa.PrimaryKeyConstraint("cohort", name=op.f("cohorts_pk")),
        schema="core",
        comment="One row per loaded cohort.",
    )
    op.create_table(
        "gene_names",
        sa.Column(
            "name",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="A symbol, earlier symbol, alias or id.",
        ),
        sa.Column("symbol", sa.Text(), nullable=True, comment="The current symbol."),
        sa.Column(
            "length",
            sa.BigInteger(),
            nullable=True,
            comment="Bases in the exons of the gene of this name or id.",
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("gene_names_pk")),
        schema="core",
        comment="One row per upper-case name or id of a gene. The symbol is NULL where "
        "it could mean several.",
    )
    op.create_table(
        "genes",
        sa.Column(
            "symbol", sa.Text(), autoincrement=False, nullable=False, comment="The current symbol."
        ),
        sa.Column(
            "gene_id", sa.Text(), nullable=True, comment="The Ensembl id, without its version."
        ),
        sa.Column("biotype", sa.Text(), nullable=True, comment="protein_coding, lncRNA and so on."),
        sa.Column("name", sa.Text(), nullable=True, comment="The full name."),
        sa.Column("hgnc_id", sa.Text(), nullable=True, comment="The HGNC id."),
        sa.Column("entrez_id", sa.Text(), nullable=True, comment="The Entrez id."),
        sa.Column("chromosome", sa.Text(), nullable=True, comment="1 to 22, X or Y."),
        sa.Column(
            "start_position",
            sa.BigInteger(),
            nullable=True,
            comment="The first base, counted from 1.",
        ),
        sa.Column("end_position", sa.BigInteger(), nullable=True, comment="The last base."),
        sa.Column("cytoband", sa.Text(), nullable=True, comment="The chromosome band."),
        sa.Column(
            "length", sa.BigInteger(), nullable=True, comment="Bases in the union of its exons."
        ),
        sa.PrimaryKeyConstraint("symbol", name=op.f("genes_pk")),
        schema="core",
        comment="One row per gene of the catalogue.",
    )
    op.create_table(
        "models",
        sa.Column(
            "name",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The name that `validate` takes.",
        ),
        sa.Column(
            "checksum", sa.Text(), autoincrement=False, nullable=False, comment="Of its content."
        ),
        sa.Column(
            "document",
            postgresql.JSON(astext_type=sa.Text()),
            nullable=False,
            comment="The model, less its arrays.",
        ),
        sa.Column(
            "arrays", postgresql.BYTEA(), nullable=True, comment="Its arrays, where it has any."
        ),
        sa.Column(
            "is_current",
            sa.Boolean(),
            nullable=False,
            comment="Whether the name now means this version.",
        ),
        sa.Column(
            "run_id",
            sa.BigInteger(),
            nullable=True,
            comment="The run that built it; NULL for a user's file.",
        ),
        sa.Column(
            "saved_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="When it was first stored.",
        ),
        sa.PrimaryKeyConstraint("name", "checksum", name=op.f("models_pk")),
        schema="core",
        comment="One row per version of a frozen model. Earlier versions of a name are kept.",
    )
    op.create_index(
        "models_current_ix",
        "models",
        ["name"],
        unique=True,
        schema="core",
        postgresql_where="is_current",
    )
    op.create_table(
        "resources",
        sa.Column(
            "name",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The name that analyses take.",
        ),
        sa.Column("title", sa.Text(), nullable=False, comment="What it is, in a line."),
        sa.Column("citation", sa.Text(), nullable=False, comment="Whom to cite."),
        sa.Column(
            "terms", sa.Text(), nullable=False, comment="The terms under which it may be used."
        ),
        sa.Column(
            "parquet", postgresql.BYTEA(), nullable=True, comment="The table; NULL for gene sets."
        ),
        sa.Column(
            "loaded_at",
            sa.DateTime(timezone=True),
            server_default=sa.text("now()"),
            nullable=False,
            comment="When it was loaded.",
        ),
        sa.PrimaryKeyConstraint("name", name=op.f("resources_pk")),
        schema="core",
        comment="One row per piece of reference data: a collection of gene sets, or a "
        "table kept as Parquet.",
    )
    op.create_table(
        "clinical_columns",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "name",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The column's heading in the source.",
        ),
        sa.Column(
            "is_numeric", sa.Boolean(), nullable=False, comment="Whether every value is a number."
        ),
        sa.Column(
            "is_baseline",
            sa.Boolean(),
            nullable=False,
            comment="Whether it is known at the start of follow-up.",
        ),
        sa.ForeignKeyConstraint(
            ["cohort"],
            ["core.cohorts.cohort"],
            name=op.f("clinical_columns_cohorts_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "name", name=op.f("clinical_columns_pk")),
        schema="core",
        comment="One row per column of the source's own clinical tables.",
    )
    op.create_table(
        "endpoints",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "endpoint",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="os, dss, pfs, dfs or rfs.",
        ),
        sa.Column("definition", sa.Text(), nullable=True, comment="What counts as the event."),
        sa.Column("time_origin", sa.Text(), nullable=True, comment="When the clock starts."),
        sa.CheckConstraint(
            "endpoint in ('os', 'dss', 'pfs', 'dfs', 'rfs')", name=op.f("endpoints_endpoint_ck")
        ),
        sa.ForeignKeyConstraint(
            ["cohort"],
            ["core.cohorts.cohort"],
            name=op.f("endpoints_cohorts_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "endpoint", name=op.f("endpoints_pk")),
        schema="core",
        comment="One row per endpoint that a cohort has.",
    )
    op.create_table(
        "gene_sets",
        sa.Column(
            "name", sa.Text(), autoincrement=False, nullable=False, comment="The collection."
        ),
        sa.Column(
            "gene_set",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The set, or a regulon's factor.",
        ),
        sa.Column(
            "position", sa.Integer(), nullable=False, comment="The set's place in the collection."
        ),
        sa.Column("genes", postgresql.ARRAY(sa.Text()), nullable=False, comment="Its members."),
        sa.Column(
            "weights",
            postgresql.ARRAY(sa.Double()),
            nullable=True,
            comment="Their weights, where the collection has them.",
        ),
        sa.ForeignKeyConstraint(
            ["name"],
            ["core.resources.name"],
            name=op.f("gene_sets_resources_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("name", "gene_set", name=op.f("gene_sets_pk")),
        schema="core",
        comment="One row per gene set, with its genes as the source names them.",
    )
    op.create_table(
        "left_out",
        sa.Column(
            "left_out_id",
            sa.BigInteger(),
            sa.Identity(always=False),
            nullable=False,
            comment="The row's number.",
        ),
        sa.Column("cohort", sa.Text(), nullable=False, comment="The cohort."),
        sa.Column("item", sa.Text(), nullable=False, comment="What was left out."),
        sa.Column("reason", sa.Text(), nullable=False, comment="Why."),
        sa.ForeignKeyConstraint(
            ["cohort"],
            ["core.cohorts.cohort"],
            name=op.f("left_out_cohorts_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("left_out_id", name=op.f("left_out_pk")),
        schema="core",
        comment="One row per sample or row of a file that could not be loaded.",
    )
    op.create_index(op.f("left_out_cohort_ix"), "left_out", ["cohort"], unique=False, schema="core")
    op.create_table(
        "matrices",
        sa.Column(
            "matrix_id",
            sa.BigInteger(),
            sa.Identity(always=False),
            nullable=False,
            comment="The matrix.",
        ),
        sa.Column("cohort", sa.Text(), nullable=False, comment="The cohort."),
        sa.Column("layer", sa.Text(), nullable=False, comment="The kind of measurement."),
        sa.Column(
            "scale",
            sa.Text(),
            nullable=True,
            comment="The declared scale; NULL where the matrix is only derived.",
        ),
        sa.Column(
            "unit",
            sa.Text(),
            nullable=True,
            comment="The unit that analyses read; NULL where the matrix is only measured.",
        ),
        sa.Column("features", sa.Integer(), nullable=False, comment="Its number of rows."),
        sa.Column("checksum", sa.Text(), nullable=False, comment="Of its content."),
        sa.CheckConstraint(
            "layer in ('expression', 'mirna', 'methylation', 'copy_number')",
            name=op.f("matrices_layer_ck"),
        ),
        sa.CheckConstraint(
            "scale in ('counts', 'tpm', 'fpkm', 'linear', 'log2', 'log-ratio', 'z-score', 'beta')",
            name=op.f("matrices_scale_ck"),
        ),
        sa.CheckConstraint(
            "unit in ('log2(TPM+1)', 'log2(CPM+1)', 'log2(x+1)', 'log2', 'log-"
            "ratio', 'z-score', 'beta', 'linear')",
            name=op.f("matrices_unit_ck"),
        ),
        sa.CheckConstraint(
            "num_nonnulls(scale, unit) > 0", name=op.f("matrices_measured_or_derived_ck")
        ),
        sa.ForeignKeyConstraint(
            ["cohort"],
            ["core.cohorts.cohort"],
            name=op.f("matrices_cohorts_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("matrix_id", name=op.f("matrices_pk")),
        schema="core",
        comment="One row per layer of a cohort as measured, as derived for analyses, or"
        " as both at once.",
    )
    op.create_index(
        "matrices_derived_ix",
        "matrices",
        ["cohort", "layer"],
        unique=True,
        schema="core",
        postgresql_where="unit > ''",
    )
    op.create_index(
        "matrices_measured_ix",
        "matrices",
        ["cohort", "layer"],
        unique=True,
        schema="core",
        postgresql_where="scale > ''",
    )
    op.create_table(
        "patients",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "patient",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The patient, within the cohort.",
        ),
        sa.Column("age", sa.Double(), nullable=True, comment="Age in years."),
        sa.Column("sex", sa.Text(), nullable=True, comment="One of female, male."),
        sa.Column("stage", sa.Text(), nullable=True, comment="One of 0, I, II, III, IV."),
        sa.Column(
            "t_stage", sa.Text(), nullable=True, comment="One of T0, Ta, Tis, T1, T2, T3, T4."
        ),
        sa.Column("n_stage", sa.Text(), nullable=True, comment="One of N0, N1, N2, N3, N+."),
        sa.Column("m_stage", sa.Text(), nullable=True, comment="One of M0, M1."),
        sa.Column("grade", sa.Text(), nullable=True, comment="One of low, intermediate, high."),
        sa.Column("setting", sa.Text(), nullable=True, comment="One of nmibc, mibc, metastatic."),
        sa.Column("response", sa.Text(), nullable=True, comment="One of CR, PR, SD, PD."),
        sa.Column("bcg", sa.Boolean(), nullable=True, comment="Whether treated with bcg."),
        sa.Column(
            "chemotherapy",
            sa.Boolean(),
            nullable=True,
            comment="Whether treated with chemotherapy.",
        ),
        sa.Column(
            "immunotherapy",
            sa.Boolean(),
            nullable=True,
            comment="Whether treated with immunotherapy.",
        ),
        sa.CheckConstraint(
            "grade in ('low', 'intermediate', 'high')", name=op.f("patients_grade_ck")
        ),
        sa.CheckConstraint("m_stage in ('M0', 'M1')", name=op.f("patients_m_stage_ck")),
        sa.CheckConstraint(
            "n_stage in ('N0', 'N1', 'N2', 'N3', 'N+')", name=op.f("patients_n_stage_ck")
        ),
        sa.CheckConstraint(
            "response in ('CR', 'PR', 'SD', 'PD')", name=op.f("patients_response_ck")
        ),
        sa.CheckConstraint(
            "setting in ('nmibc', 'mibc', 'metastatic')", name=op.f("patients_setting_ck")
        ),
        sa.CheckConstraint("sex in ('female', 'male')", name=op.f("patients_sex_ck")),
        sa.CheckConstraint(
            "stage in ('0', 'I', 'II', 'III', 'IV')", name=op.f("patients_stage_ck")
        ),
        sa.CheckConstraint(
            "t_stage in ('T0', 'Ta', 'Tis', 'T1', 'T2', 'T3', 'T4')",
            name=op.f("patients_t_stage_ck"),
        ),
        sa.CheckConstraint("age between 0 and 125", name=op.f("patients_age_ck")),
        sa.ForeignKeyConstraint(
            ["cohort"],
            ["core.cohorts.cohort"],
            name=op.f("patients_cohorts_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "patient", name=op.f("patients_pk")),
        schema="core",
        comment="One row per patient, in the warehouse's clinical vocabulary.",
    )
    op.create_table(
        "runs",
        sa.Column(
            "run_id", sa.BigInteger(), sa.Identity(always=False), nullable=False, comment="The run."
        ),
        sa.Column(
            "analysis",
            sa.Text(),
            nullable=False,
            comment="The analysis, or `study:` and the study.",
        ),
        sa.Column(
            "cohort", sa.Text(), nullable=True, comment="NULL where the run is about several."
        ),
        sa.Column("endpoint", sa.Text(), nullable=True, comment="os, dss, pfs, dfs or rfs."),
        sa.Column(
            "name",
            sa.Text(),
            nullable=False,
            comment="What the result is of: a score, a grouping, a model.",
        ),
        sa.Column(
            "variant",
            sa.Text(),
            nullable=False,
            comment="Empty by default; else the subset, partial score or other cut-off.",
        ),
        sa.Column(
            "options",
            postgresql.JSONB(astext_type=sa.Text()),
            nullable=False,
            comment="Every option, defaults too.",
        ),
        sa.Column(
            "seed",
            sa.BigInteger(),
            nullable=True,
            comment="The seed, where the analysis takes one.",
        ),
        sa.Column(
            "versions",
            postgresql.JSONB(astext_type=sa.Text()),
            nullable=False,
            comment="Of Python, vesica and the numerical libraries.",
        ),
        sa.Column("status", sa.Text(), nullable=False, comment="How it ended."),
        sa.Column(
            "message", sa.Text(), nullable=True, comment="Its summary, or why it gave no result."
        ),
        sa.Column(
            "is_current",
            sa.Boolean(),
            nullable=False,
            comment="Whether its rows are in the result views.",
        ),
        sa.Column(
            "retired_because",
            sa.Text(),
            nullable=True,
            comment="Why a run that succeeded is no longer current.",
        ),
        sa.Column(
            "request",
            sa.Text(),
            nullable=True,
            comment="The checksum of its analysis, cohort, options and code.",
        ),
        sa.Column(
            "output_key",
            sa.Text(),
            nullable=False,
            comment="A later run with the same key supersedes it.",
        ),
        sa.Column(
            "started_at", sa.DateTime(timezone=True), nullable=False, comment="When it began."
        ),
        sa.Column("seconds", sa.Double(), nullable=False, comment="How long it took."),
        sa.Column(
            "run_by",
            sa.Text(),
            server_default=sa.text("SESSION_USER"),
            nullable=False,
            comment="The database user.",
        ),
        sa.CheckConstraint("status = 'succeeded' or not is_current", name=op.f("runs_current_ck")),
        sa.CheckConstraint(
            "status in ('succeeded', 'skipped', 'failed')", name=op.f("runs_status_ck")
        ),
        sa.ForeignKeyConstraint(
            ["cohort"], ["core.cohorts.cohort"], name=op.f("runs_cohorts_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", name=op.f("runs_pk")),
        schema="core",
        comment="One row per finished run.",
    )
    op.create_index(
        "runs_current_ix",
        "runs",
        ["output_key"],
        unique=True,
        schema="core",
        postgresql_where="is_current",
    )
    op.create_index(op.f("runs_request_ix"), "runs", ["request"], unique=False, schema="core")
    op.create_table(
        "clinical_values",
        sa.Column(
            "value_id",
            sa.BigInteger(),
            sa.Identity(always=False),
            nullable=False,
            comment="The cell's number.",
        ),
        sa.Column("cohort", sa.Text(), nullable=False, comment="The cohort."),
        sa.Column("patient", sa.Text(), nullable=False, comment="The patient, within the cohort."),
        sa.Column(
            "sample", sa.Text(), nullable=True, comment="NULL where the value is the patient's."
        ),
        sa.Column("name", sa.Text(), nullable=False, comment="The column's heading in the source."),
        sa.Column("value", sa.Text(), nullable=True, comment="The cell, as text."),
        sa.Column(
            "number", sa.Double(), nullable=True, comment="The cell, where its column is numeric."
        ),
        sa.ForeignKeyConstraint(
            ["cohort", "name"],
            ["core.clinical_columns.cohort", "core.clinical_columns.name"],
            name=op.f("clinical_values_clinical_columns_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("value_id", name=op.f("clinical_values_pk")),
        schema="core",
        comment="One row per filled cell of the source's own clinical tables.",
    )
    op.create_index(
        op.f("clinical_values_cohort_name_ix"),
        "clinical_values",
        ["cohort", "name"],
        unique=False,
        schema="core",
    )
    op.create_table(
        "feature_genes",
        sa.Column(
            "matrix_id", sa.BigInteger(), autoincrement=False, nullable=False, comment="The matrix."
        ),
        sa.Column(
            "position",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="The feature's place in the matrix.",
        ),
        sa.Column("feature", sa.Text(), nullable=False, comment="Its name in the source."),
        sa.Column(
            "gene", sa.Text(), nullable=True, comment="Its gene, where the source names one."
        ),
        sa.Column(
            "length",
            sa.Double(),
            nullable=True,
            comment="Its length in bases, where the source gives one.",
        ),
        sa.Column("symbol", sa.Text(), nullable=True, comment="The gene that it went into."),
        sa.Column("reason", sa.Text(), nullable=True, comment="Why it went into none."),
        sa.ForeignKeyConstraint(
            ["matrix_id"],
            ["core.matrices.matrix_id"],
            name=op.f("feature_genes_matrices_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("matrix_id", "position", name=op.f("feature_genes_pk")),
        schema="core",
        comment="One row per measured feature: the gene that it went into, or why into none.",
    )
    op.create_index(
        "feature_genes_left_out_ix",
        "feature_genes",
        ["matrix_id"],
        unique=False,
        schema="core",
        postgresql_where="reason is not null",
    )
    op.create_table(
        "matrix_rows",
        sa.Column(
            "matrix_id", sa.BigInteger(), autoincrement=False, nullable=False, comment="The matrix."
        ),
        sa.Column(
            "feature",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="A gene, miRNA or probe.",
        ),
        sa.Column(
            "block",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="The block of samples.",
        ),
        sa.Column(
            "position",
            sa.Integer(),
            autoincrement=False,
            nullable=False,
            comment="The feature's place in the matrix.",
        ),
        sa.Column(
            "vals",
            postgresql.ARRAY(sa.REAL()),
            nullable=False,
            comment="The block's values, by `matrix_samples.slot`.",
        ),
        sa.ForeignKeyConstraint(
            ["matrix_id"],
            ["core.matrices.matrix_id"],
            name=op.f("matrix_rows_matrices_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint(
            "matrix_id", "feature", "block", "position", name=op.f("matrix_rows_pk")
        ),
        schema="core",
        comment="One row per feature and block of up to 480 samples. NaN is missing.",
    )
    op.create_table(
        "matrix_samples",
        sa.Column(
            "matrix_id", sa.BigInteger(), autoincrement=False, nullable=False, comment="The matrix."
        ),
        sa.Column(
            "sample",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The sample, within the cohort.",
        ),
        sa.Column(
            "block", sa.Integer(), nullable=False, comment="The block of samples that it is in."
        ),
        sa.Column(
            "slot", sa.Integer(), nullable=False, comment="Its subscript in that block's arrays."
        ),
        sa.ForeignKeyConstraint(
            ["matrix_id"],
            ["core.matrices.matrix_id"],
            name=op.f("matrix_samples_matrices_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("matrix_id", "sample", name=op.f("matrix_samples_pk")),
        sa.UniqueConstraint(
            "matrix_id", "block", "slot", name=op.f("matrix_samples_matrix_id_block_slot_uq")
        ),
        schema="core",
        comment="One row per column of a matrix: where its values lie in the arrays.",
    )
    op.create_table(
        "patient_keys",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "patient",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The patient, within the cohort.",
        ),
        sa.Column(
            "key",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="A public accession, or a digest of a sample's values.",
        ),
        sa.ForeignKeyConstraint(
            ["cohort", "patient"],
            ["core.patients.cohort", "core.patients.patient"],
            name=op.f("patient_keys_patients_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "patient", "key", name=op.f("patient_keys_pk")),
        schema="core",
        comment="One row per patient and identifier. Patients with a key in common are one person.",
    )
    op.create_index(
        op.f("patient_keys_key_ix"), "patient_keys", ["key"], unique=False, schema="core"
    )
    op.create_table(
        "run_inputs",
        sa.Column(
            "run_id", sa.BigInteger(), autoincrement=False, nullable=False, comment="The run."
        ),
        sa.Column(
            "key",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The thing: see `artifacts`.",
        ),
        sa.Column("checksum", sa.Text(), nullable=False, comment="Its checksum when it was read."),
        sa.Column(
            "is_vital",
            sa.Boolean(),
            nullable=False,
            comment="Whether a change to it withdraws the run.",
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["core.runs.run_id"], name=op.f("run_inputs_runs_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "key", name=op.f("run_inputs_pk")),
        schema="core",
        comment="One row per run and thing that it read. A change to a vital one "
        "withdraws the run.",
    )
    op.create_index(op.f("run_inputs_key_ix"), "run_inputs", ["key"], unique=False, schema="core")
    op.create_table(
        "run_variables",
        sa.Column(
            "run_id", sa.BigInteger(), autoincrement=False, nullable=False, comment="The run."
        ),
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "kind", sa.Text(), autoincrement=False, nullable=False, comment="A score or a grouping."
        ),
        sa.Column("name", sa.Text(), autoincrement=False, nullable=False, comment="Its name."),
        sa.Column(
            "variant", sa.Text(), autoincrement=False, nullable=False, comment="Its variant."
        ),
        sa.CheckConstraint("kind in ('score', 'groups')", name=op.f("run_variables_kind_ck")),
        sa.ForeignKeyConstraint(
            ["run_id"], ["core.runs.run_id"], name=op.f("run_variables_runs_fk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint(
            "run_id", "cohort", "kind", "name", "variant", name=op.f("run_variables_pk")
        ),
        schema="core",
        comment="One row per score or grouping that a run wrote.",
    )
    op.create_index(
        op.f("run_variables_cohort_name_ix"),
        "run_variables",
        ["cohort", "name"],
        unique=False,
        schema="core",
    )
    op.create_table(
        "samples",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "sample",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The sample, within the cohort.",
        ),
        sa.Column("patient", sa.Text(), nullable=False, comment="The patient, within the cohort."),
        sa.Column("tissue", sa.Text(), nullable=False, comment="The kind of tissue."),
        sa.CheckConstraint(
            "tissue in ('primary', 'normal', 'recurrent', 'metastatic', 'other')",
            name=op.f("samples_tissue_ck"),
        ),
        sa.ForeignKeyConstraint(
            ["cohort", "patient"],
            ["core.patients.cohort", "core.patients.patient"],
            name=op.f("samples_patients_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "sample", name=op.f("samples_pk")),
        schema="core",
        comment="One row per specimen.",
    )
    op.create_index(
        op.f("samples_cohort_patient_ix"),
        "samples",
        ["cohort", "patient"],
        unique=False,
        schema="core",
    )
    op.create_table(
        "survival",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "patient",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The patient, within the cohort.",
        ),
        sa.Column(
            "endpoint",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="os, dss, pfs, dfs or rfs.",
        ),
        sa.Column(
            "days",
            sa.Double(),
            nullable=True,
            comment="Time to the event or to the last follow-up.",
        ),
        sa.Column(
            "event", sa.Boolean(), nullable=True, comment="Whether the endpoint's event was seen."
        ),
        sa.Column(
            "competing",
            sa.Boolean(),
            nullable=True,
            comment="Whether another event ruled this one out.",
        ),
        sa.CheckConstraint("abs(days) < 'infinity'", name=op.f("survival_days_ck")),
        sa.CheckConstraint("not (event and competing)", name=op.f("survival_one_event_ck")),
        sa.ForeignKeyConstraint(
            ["cohort", "endpoint"],
            ["core.endpoints.cohort", "core.endpoints.endpoint"],
            name=op.f("survival_endpoints_fk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["cohort", "patient"],
            ["core.patients.cohort", "core.patients.patient"],
            name=op.f("survival_patients_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "patient", "endpoint", name=op.f("survival_pk")),
        schema="core",
        comment="One row per patient and endpoint, as the source gives it, usable or not.",
    )
    op.create_table(
        "sample_distributions",
        sa.Column(
            "matrix_id", sa.BigInteger(), autoincrement=False, nullable=False, comment="The matrix."
        ),
        sa.Column(
            "sample",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The sample, within the cohort.",
        ),
        sa.Column(
            "missing_share",
            sa.Double(),
            nullable=True,
            comment="The share of its genes with no value.",
        ),
        sa.Column("minimum", sa.Double(), nullable=True, comment="Its minimum."),
        sa.Column("lower_quartile", sa.Double(), nullable=True, comment="Its lower quartile."),
        sa.Column("median", sa.Double(), nullable=True, comment="Its median."),
        sa.Column("upper_quartile", sa.Double(), nullable=True, comment="Its upper quartile."),
        sa.Column("maximum", sa.Double(), nullable=True, comment="Its maximum."),
        sa.Column("mean", sa.Double(), nullable=True, comment="Its mean."),
        sa.Column(
            "correlation",
            sa.Double(),
            nullable=True,
            comment="Pearson's r with the cohort's mean profile.",
        ),
        sa.ForeignKeyConstraint(
            ["matrix_id", "sample"],
            ["core.matrix_samples.matrix_id", "core.matrix_samples.sample"],
            name=op.f("sample_distributions_matrix_samples_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("matrix_id", "sample", name=op.f("sample_distributions_pk")),
        schema="core",
        comment="One row per sample of a derived expression matrix: a summary of its values.",
    )
    op.create_table(
        "segments",
        sa.Column(
            "segment_id",
            sa.BigInteger(),
            sa.Identity(always=False),
            nullable=False,
            comment="The segment's number.",
        ),
        sa.Column("cohort", sa.Text(), nullable=False, comment="The cohort."),
        sa.Column("sample", sa.Text(), nullable=False, comment="The sample, within the cohort."),
        sa.Column("genome", sa.Text(), nullable=False, comment="The assembly of its positions."),
        sa.Column("chromosome", sa.Text(), nullable=False, comment="1 to 22, X or Y."),
        sa.Column(
            "start_position",
            sa.BigInteger(),
            nullable=False,
            comment="The first base, counted from 1.",
        ),
        sa.Column("end_position", sa.BigInteger(), nullable=False, comment="The last base."),
        sa.Column("probes", sa.BigInteger(), nullable=True, comment="Probes in the segment."),
        sa.Column(
            "log_ratio", sa.Double(), nullable=True, comment="Log2 of the copy number over 2."
        ),
        sa.CheckConstraint("genome in ('hg19', 'hg38')", name=op.f("segments_genome_ck")),
        sa.ForeignKeyConstraint(
            ["cohort", "sample"],
            ["core.samples.cohort", "core.samples.sample"],
            name=op.f("segments_samples_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("segment_id", name=op.f("segments_pk")),
        schema="core",
        comment="One row per copy-number segment.",
    )
    op.create_index(
        op.f("segments_cohort_sample_ix"),
        "segments",
        ["cohort", "sample"],
        unique=False,
        schema="core",
    )
    op.create_table(
        "sequenced",
        sa.Column("cohort", sa.Text(), autoincrement=False, nullable=False, comment="The cohort."),
        sa.Column(
            "sample",
            sa.Text(),
            autoincrement=False,
            nullable=False,
            comment="The sample, within the cohort.",
        ),
        sa.ForeignKeyConstraint(
            ["cohort", "sample"],
            ["core.samples.cohort", "core.samples.sample"],
            name=op.f("sequenced_samples_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("cohort", "sample", name=op.f("sequenced_pk")),
        schema="core",
        comment="One row per sample that was sequenced for mutations, whether or not "
        "any was found.",
    )
    op.create_table(
        "mutations",
        sa.Column(
            "mutation_id",
            sa.BigInteger(),
            sa.Identity(always=False),
            nullable=False,
            comment="The call's number.",
        ),
        sa.Column("cohort", sa.Text(), nullable=False, comment="The cohort."),
        sa.Column("sample", sa.Text(), nullable=False, comment="The sample, within the cohort."),
        sa.Column("gene", sa.Text(), nullable=True, comment="The gene, as the source names it."),
        sa.Column("symbol", sa.Text(), nullable=True, comment="The gene's current symbol."),
        sa.Column(
            "classification", sa.Text(), nullable=True, comment="The MAF variant classification."
        ),
        sa.Column("chromosome", sa.Text(), nullable=True, comment="1 to 22, X or Y."),
        sa.Column(
            "start_position",
            sa.BigInteger(),
            nullable=True,
            comment="The first base, counted from 1.",
        ),
        sa.Column("end_position", sa.BigInteger(), nullable=True, comment="The last base."),
        sa.Column(
            "reference_allele", sa.Text(), nullable=True, comment="The bases of the reference."
        ),
        sa.Column("tumour_allele", sa.Text(), nullable=True, comment="The bases of the tumour."),
        sa.Column("variant_type", sa.Text(), nullable=True, comment="SNP, INS, DEL and so on."),
        sa.Column("protein_change", sa.Text(), nullable=True, comment="The change to the protein."),
        sa.ForeignKeyConstraint(
            ["cohort", "sample"],
            ["core.sequenced.cohort", "core.sequenced.sample"],
            name=op.f("mutations_sequenced_fk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("mutation_id", name=op.f("mutations_pk")),
        schema="core",
        comment="One row per somatic call.",
    )
    op.create_index(
        op.f("mutations_cohort_sample_ix"),
        "mutations",
        ["cohort", "sample"],
        unique=False,
        schema="core",
    )
    op.create_index(
        op.f("mutations_symbol_ix"), "mutations", ["symbol"], unique=False, schema="core"
    )
    # Inline and uncompressed, so that a subscript reads one value and not the whole array.
    op.execute("alter table core.matrix_rows alter vals set storage plain")
    op.execute("alter table core.matrix_rows alter vals set statistics 0")
    for schema in ("staging", "marts", "history", "results"):
        op.execute(f"create schema if not exists {schema}")
    # Only a table's owner may analyze it, and a writer's load must.
    op.execute(
        """create function core.refresh_statistics(tables text[]) returns void
        language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
        declare name text;
        begin
            foreach name in array tables loop
                execute format('analyze core.%I', name);
            end loop;
        end $$"""
    )
    op.execute("revoke execute on function core.refresh_statistics from public")
