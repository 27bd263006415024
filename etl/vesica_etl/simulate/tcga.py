"""A cohort in TCGA's files: Xena's matrices, the CDR workbook, a MAF, SEG and Firehose's miRNA."""

from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from vesica_etl.simulate import biology, genome, regulation
from vesica_etl.simulate.patients import normal_tissue, truth, worded
from vesica_etl.simulate.writing import matrix_tsv, save, tsv

NORMALS = 20


def write(folder: Path, people: pl.DataFrame, rng: np.random.Generator) -> None:
    tumours = people.with_columns(
        sample=pl.col("patient") + "-01A", sample_type=pl.lit("Primary Tumor")
    )
    normals = normal_tissue(rng, people.head(NORMALS)).with_columns(
        sample=pl.col("patient") + "-11A", sample_type=pl.lit("Solid Tissue Normal")
    )
    samples = pl.concat([tumours, normals], how="diagonal").fill_null(0)
    names = samples["sample"].to_list()
    save(folder / "phenotype.tsv", tsv(samples.select("sample", "sample_type", _PATIENT="patient")))
    _write_outcomes(folder / "CDR.xlsx", people)

    genes = biology.panel()
    reads = biology.counts(biology.tpm(samples, rng), rng)
    # Four decimals of the logarithm would not give the counts back.
    logged = pl.DataFrame(np.log2(reads + 1), schema=names, orient="row")
    table = genes.select("gene").hstack(logged).write_csv(separator="\t", float_precision=8)
    save(folder / "star_counts.tsv.gz", table)
    save(folder / "gene_lengths.tsv", tsv(genes.select(id="gene", gene="gene", length="length")))

    save(folder / "mirnaseq.txt.gz", _firehose(names, *regulation.mirna_counts(samples, rng)))
    probes, beta = regulation.methylation(samples, rng)
    save(folder / "methylation.tsv.gz", matrix_tsv({"Composite Element REF": probes}, names, beta))

    arms = genome.arm_changes(tumours, rng)
    symbols, ratios = genome.gene_copy_number(arms, rng)
    save(
        folder / "copy_number.tsv.gz",
        matrix_tsv({"Gene Symbol": symbols}, names[: people.height], ratios),
    )
    save(folder / "segments.seg", tsv(genome.segments(names[: people.height], arms)))
    save(folder / "mutations.maf.gz", "#version 2.4\n" + tsv(genome.mutations(tumours, rng)))


def _write_outcomes(path: Path, people: pl.DataFrame) -> None:
    import xlsxwriter

    numerals = {2: "Stage II", 3: "Stage III", 4: "Stage IV"}
    # Only those who were free of disease after surgery have a disease-free interval.
    was_clear = pl.col("n_stage") == 0
    table = people.select(
        pl.col("patient").alias("bcr_patient_barcode"),
        pl.col("age").alias("age_at_initial_pathologic_diagnosis"),
        worded("male", "MALE", "FEMALE").alias("gender"),
        pl.col("stage").replace_strict(numerals).alias("ajcc_pathologic_tumor_stage"),
        pl.format("T{}", "t_stage").alias("pathologic_T"),
        pl.format("N{}", "n_stage").alias("pathologic_N"),
        worded("is_high_grade", "High Grade", "Low Grade").alias("histological_grade"),
        *(
            pl.col(ours + suffix).cast(int).alias(theirs + their_suffix)
            for ours, theirs in (("os", "OS"), ("dss", "DSS"), ("pfs", "PFI"))
            for suffix, their_suffix in (("", ""), ("_days", ".time"))
        ),
        pl.when(was_clear).then(pl.col("pfs").cast(int)).alias("DFI"),
        pl.when(was_clear).then("pfs_days").alias("DFI.time"),
        *truth(),
    )
    with xlsxwriter.Workbook(path) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes every time
        sheet = book.add_worksheet("TCGA-CDR")
        for line, row in enumerate([table.columns, *table.iter_rows()]):
            sheet.write_row(line, 0, ["#N/A" if cell is None else cell for cell in row])
        book.add_worksheet("Notes").write_row(0, 0, ["Simulated", "No real patient is described."])


def _firehose(samples: list[str], mirnas: list[str], reads: np.ndarray) -> str:
    per_million = reads / reads.sum(axis=0) * 1e6
    measures = ["read_count", "reads_per_million_miRNA_mapped", "cross-mapped"]
    rows = [
        ["Hybridization REF", *(name for name in samples for _ in measures)],
        ["miRNA_ID", *measures * len(samples)],
    ]
    for name, counts, rates in zip(mirnas, reads.tolist(), per_million.tolist(), strict=True):
        rows.append([name, *(f"{n}\t{rate:.3f}\tN" for n, rate in zip(counts, rates, strict=True))])
    return "".join("\t".join(row) + "\n" for row in rows)
