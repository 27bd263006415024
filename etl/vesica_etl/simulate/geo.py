"""A cohort as GEO gives it: a series matrix of array probes, and the platform's annotation."""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

import numpy as np
import polars as pl

from vesica_etl.simulate import biology
from vesica_etl.simulate.patients import months, truth, worded
from vesica_etl.simulate.writing import matrix_tsv, save, tsv

PLATFORM = "SIM-GPL1"


def write_invasive(folder: Path, people: pl.DataFrame, rng: np.random.Generator) -> None:
    fields = people.select(
        "age",
        worded("male", "M", "F").alias("sex"),
        # Some grades are unknown, so the cells below them slide up as they do in GEO.
        pl.when(pl.Series(rng.random(people.height) > 0.05))
        .then(worded("is_high_grade", "high", "low"))
        .alias("grade"),
        pl.format("pT{}N{}M0", "t_stage", "n_stage").alias("tnm"),
        pl.col("stage").replace_strict({2: "II", 3: "III", 4: "IV"}),
        months("os_days").alias("survival (months)"),
        worded("os", "dead", "alive").alias("vital status"),
        *truth(),
    )
    _write(folder, people, fields, rng)


def write_non_invasive(folder: Path, people: pl.DataFrame, rng: np.random.Generator) -> None:
    fields = people.select(
        "age",
        worded("male", "M", "F").alias("sex"),
        worded("is_t1", "T1", "Ta").alias("tumor stage"),
        worded("is_high_grade", "high", "low").alias("grade"),
        worded("bcg", "Yes", "No").alias("intravesical bcg"),
        worded("pfs", "Yes", "No").alias("progression"),
        months("pfs_days").alias("progression-free months"),
        worded("rfs", "Yes", "No").alias("recurrence"),
        months("rfs_days").alias("recurrence-free months"),
        *truth(),
    )
    _write(folder, people, fields, rng)


def _write(
    folder: Path, people: pl.DataFrame, fields: pl.DataFrame, rng: np.random.Generator
) -> None:
    symbols = biology.panel()["gene"].to_list()
    # Every tenth gene has a second probe; the last two probes have no gene, and two genes.
    rows = [*range(len(symbols)), *range(0, len(symbols), 10), 0, 1]
    genes = [*(symbols[row] for row in rows[:-2]), "", "KRT5///KRT6A"]
    probes = [f"SIM_{number:05}_at" for number in range(1, len(rows) + 1)]
    annotation = tsv(pl.DataFrame({"ID": probes, "Gene symbol": genes}))
    save(
        folder / "platform.annot.gz",
        f"^Annotation\n!Annotation_platform = {PLATFORM}\n"
        f"!platform_table_begin\n{annotation}!platform_table_end\n",
    )
    affinity = rng.normal(2.5, 0.5, (len(rows), 1))
    values = affinity + 0.85 * np.log2(biology.tpm(people, rng) + 1)[rows]
    values += rng.normal(0, 0.25, values.shape)
    names = people["patient"].to_list()
    table = matrix_tsv({"ID_REF": probes}, names, values)
    save(
        folder / "series_matrix.txt.gz",
        f"{_preamble(folder.name, names, fields)}"
        f"!series_matrix_table_begin\n{table}!series_matrix_table_end\n",
    )


def _preamble(accession: str, names: list[str], fields: pl.DataFrame) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return "\t".join([f"!{tag}", *(f'"{cell}"' for cell in cells)]) + "\n"

    keyed = [
        [f"{key}: {value}" for key, value in row.items() if value is not None]
        for row in fields.iter_rows(named=True)
    ]
    lines = [
        line("Series_title", ["Simulated bladder tumours"]),
        line("Series_geo_accession", [accession]),
        "\n",
        line("Sample_title", (f"Simulated tumour {name}" for name in names)),
        line("Sample_geo_accession", names),
        *(line("Sample_characteristics_ch1", row) for row in zip_longest(*keyed, fillvalue="")),
        line("Sample_platform_id", [PLATFORM] * len(names)),
    ]
    return "".join(lines)
