"""A cohort in IMvigor210's form: a DESeq CountDataSet in an .RData file."""

from pathlib import Path

import numpy as np
import polars as pl

from vesica_etl.simulate import biology
from vesica_etl.simulate.patients import months, truth, worded
from vesica_etl.simulate.rwriter import count_data_set
from vesica_etl.simulate.writing import save


def write(folder: Path, people: pl.DataFrame, rng: np.random.Generator) -> None:
    response = pl.col("response")
    binary = {"CR": "CR/PR", "PR": "CR/PR", "SD": "SD/PD", "PD": "SD/PD", "NE": None}
    samples = people.select(
        "patient",
        response.alias("Best Confirmed Overall Response"),
        response.replace_strict(binary).alias("binaryResponse"),
        pl.col("tmb").alias("FMOne mutation burden per MB"),
        pl.when(pl.col("immune") > 0.6)
        .then(pl.lit("inflamed"))
        .when(pl.col("immune") > -0.6)
        .then(pl.lit("excluded"))
        .otherwise(pl.lit("desert"))
        .alias("Immune phenotype"),
        worded("male", "M", "F").alias("Sex"),
        months("os_days").alias("os"),
        pl.col("os").cast(int).alias("censOS"),
        *truth(),
    )
    features = biology.panel().select("gene", symbol="gene", length="length")
    reads = biology.counts(biology.tpm(people, rng), rng)
    save(folder / "cds.RData", count_data_set("cds", reads, samples, features))
