"""Values per sample that were computed elsewhere, loaded as scores."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vesica.analysis import Result, Step
from vesica.api.summaries import restore_summaries
from vesica.errors import VesicaError
from vesica.tables import SAMPLE_SCORES
from vesica_etl.formats.files import sha256
from vesica_etl.score_table import ScoreTable, read_scores
from vesica_plugins.score_families import IMPORTED, member_names, slug

if TYPE_CHECKING:
    from vesica.api.warehouse import Warehouse


def load_scores(
    warehouse: "Warehouse",
    path: Path,
    cohort: str,
    *,
    name: str | None = None,
    columns: Sequence[str] = (),
    skip: Sequence[str] = (),
    id_column: str | None = None,
    sheet: str | None = None,
    citation: str | None = None,
) -> Step:
    """Store each column of numbers as the score `imported:NAME:COLUMN`, in one run.

    Loading the same name again replaces its scores. The run records the file's checksum.
    """
    name = slug(name or path.name.split(".")[0])
    if not name:
        raise VesicaError("The scores need a name with a letter or a digit: give --name.")
    subjects = warehouse.library.cohort(cohort)
    read = read_scores(path, subjects, columns=columns, skip=skip, id_column=id_column, sheet=sheet)
    names = member_names(f"{IMPORTED}:{name}", read.values.columns)
    matched = pl.DataFrame(read.values[read.pairs["row"]], names).with_columns(read.pairs["sample"])
    rows = matched.group_by("sample").mean().sort("sample")
    scores = rows.unpivot(index="sample", variable_name="name")
    result = Result({SAMPLE_SCORES: scores}, name, summary=_summary(read, names))
    files = {path.name: sha256(path)}
    options = {"column": list(columns), "skip": read.skipped, "sheet": sheet, "citation": citation}
    stored = warehouse.store("scores", cohort, result, options=options, files=files)
    restore_summaries(warehouse.steps)
    return stored


def _summary(read: ScoreTable, names: list[str]) -> str:
    ids, pairs, words = read.ids, read.pairs, read.words
    unused = ids.filter(~pl.int_range(len(ids), eager=True).is_in(pairs["row"].implode()))
    averaged = pairs.filter(pl.col("sample").is_duplicated())["sample"].n_unique()
    more = len(names) - 4
    shown = ", ".join(names[:4]) + (f" and {more} more" if more > 0 else "")
    sentences = [f"Loaded for {pairs['sample'].n_unique():,} samples: {shown}."]
    if averaged:
        sentences.append(f"Samples with several rows, which were averaged: {averaged}.")
    if len(unused):
        sentences.append(f"Rows that went to no sample: {len(unused):,}, such as {unused[0]!r}.")
    if words:
        sentences.append(f"Not numbers, and so left out: {', '.join(words[:8])}.")
    return " ".join(sentences)
