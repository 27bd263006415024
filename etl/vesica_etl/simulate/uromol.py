"""A cohort in UROMOL's files: a table of FPKM and a MAGE-TAB SDRF."""

from pathlib import Path

import numpy as np
import polars as pl

from vesica_etl.simulate import biology
from vesica_etl.simulate.patients import months, truth, worded
from vesica_etl.simulate.writing import matrix_tsv, save, tsv


def write(folder: Path, people: pl.DataFrame, rng: np.random.Generator) -> None:
    genes = biology.panel()
    symbols = genes["gene"].to_list()
    kinds = ["lincRNA" if m.startswith("lnc") else "protein_coding" for m in genes["module"]]
    labels = {"tracking_id": symbols, "gene.type": kinds, "gene.name": symbols}
    fpkm = biology.tpm(people, rng) * rng.uniform(0.25, 0.5, people.height)
    save(folder / "gene_fpkm.txt", matrix_tsv({**labels}, people["patient"].to_list(), fpkm))

    characteristics = people.select(
        "age",
        worded("male", "male", "female").alias("sex"),
        worded("is_t1", "T1", "Ta").alias("disease staging"),
        worded("is_high_grade", "high grade", "low grade").alias("tumor grading"),
        worded("bcg", "yes", "no").alias("BCG treatment"),
        worded("pfs", "yes", "no").alias("progression to T2+"),
        months("pfs_days").alias("progression free survival"),
        worded("rfs", "yes", "no").alias("recurrence"),
        months("rfs_days").alias("recurrence free survival"),
        *truth(),
    ).rename(lambda name: f"Characteristics[{name}]")
    sources = people.select(pl.col("patient").alias("Source Name")).hstack(characteristics)
    # One row for each file of a paired-end run
    rows = pl.concat(
        sources.with_columns((pl.col("Source Name") + f"_R{read}.fastq.gz").alias("Scan Name"))
        for read in (1, 2)
    )
    save(folder / "samples.sdrf.txt", tsv(rows.sort("Scan Name")))
