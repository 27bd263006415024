"""Keys by which a patient is recognised in another cohort.

A lab's own ids (S1, P07) are no key, since every lab has them. Public accessions are, and so are
fingerprints of the data, which survive renaming, reordering and a change of scale.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.matrix import Matrix

ACCESSIONS = {
    "tcga": r"TCGA-[A-Z0-9]{2}-[A-Z0-9]{4}",
    "geo": r"GSM\d+",
    "ega": r"EGAN\d{11}",
    "biosample": r"SAM(?:N|EA|D)\d{6,}",
    "imvigor210": r"SAM[0-9a-f]{12}",
}
FEWEST_VALUES, FEWEST_RANKED, RANKED, HIGHEST = 5, 20, 32, 200
FEWEST_TIMES, LARGE_COUNT = 10, 100
BLOCK = 128
KEY_COLUMNS = {"patient": pl.String, "key": pl.String}


def patient_keys(
    samples: pl.DataFrame,
    patients: pl.Series,
    clinical_values: pl.DataFrame,
    survival: pl.DataFrame,
    expression: Matrix | None,
    id_space: str | None,
) -> pl.DataFrame:
    names = pl.concat(
        [
            pl.DataFrame({"patient": patients, "value": patients}),
            samples.select("patient", value="sample"),
            clinical_values.select("patient", "value"),
        ]
    )
    keys = [*_accessions(names), *_follow_up_keys(survival)]
    if id_space:
        keys += [(patient, f"{id_space}:{patient}") for patient in patients]
    if expression is not None:
        patient_of = dict(samples.select("sample", "patient").iter_rows())
        prints = [*_fingerprints(expression), *_panel_keys(expression)]
        keys += [(patient_of[sample], key) for sample, key in prints]
    return pl.DataFrame(sorted(set(keys)), schema=KEY_COLUMNS, orient="row")


def _digest(parts: Iterable[object]) -> str:
    return hashlib.sha256("\t".join(map(str, parts)).encode()).hexdigest()[:32]


def _accessions(names: pl.DataFrame) -> Iterator[tuple[str, str]]:
    for space, pattern in ACCESSIONS.items():
        found = names.filter(pl.col("value").str.contains(f"^{pattern}$"))
        # One that several patients name, such as a common reference sample, is nobody's.
        own = found.filter(pl.col("patient").n_unique().over("value") == 1)
        yield from ((patient, f"{space}:{value}") for patient, value in own.iter_rows())


def _follow_up_keys(survival: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """A whole endpoint that agrees to the day is the same people, whatever was measured on them."""
    followed = survival.drop_nulls(["days", "event"]).with_columns(pl.col("days").round())
    for _, rows in followed.sort("days", "event", "patient").group_by("endpoint"):
        if rows["days"].n_unique() >= FEWEST_TIMES:
            whole = _digest(rows.select("days", "event").iter_rows())
            yield from ((name, f"follow-up:{whole}-{i}") for i, name in enumerate(rows["patient"]))


def _panel_keys(matrix: Matrix) -> Iterator[tuple[str, str]]:
    """Too few genes to tell one sample may yet tell the same matrix, as a whole."""
    if len(matrix.features) >= FEWEST_RANKED or len(np.unique(matrix.values)) < FEWEST_RANKED:
        return
    rows = np.argsort(matrix.features)
    order = np.lexsort(matrix.values[rows])
    whole = _digest([*sorted(matrix.features), matrix.values[np.ix_(rows, order)].tolist()])
    yield from ((matrix.samples[column], f"panel:{whole}-{i}") for i, column in enumerate(order))


def _fingerprints(matrix: Matrix) -> Iterator[tuple[str, str]]:
    names = np.array([feature.upper().replace(".", "-") for feature in matrix.features])
    columns: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for start in range(0, len(matrix.samples), BLOCK):
        block = matrix.values[:, start : start + BLOCK].T.copy()
        block[np.isnan(block)] = -np.inf
        for offset, values in enumerate(block):
            for kind, digest in _sample_digests(names, values):
                columns[kind][digest].append(start + offset)
    for kind, groups in columns.items():
        # A fingerprint that different samples of one cohort share says nothing about who they are.
        if all(_are_identical(matrix, group) for group in groups.values()):
            for digest, group in groups.items():
                if len(group) == 1:
                    yield matrix.samples[group[0]], f"{kind}:{digest}"


def _are_identical(matrix: Matrix, columns: list[int]) -> bool:
    first = matrix.values[:, columns[0]]
    return all(np.array_equal(first, matrix.values[:, c], equal_nan=True) for c in columns[1:])


def _sample_digests(
    names: NDArray[np.str_], values: NDArray[np.float32]
) -> Iterator[tuple[str, str]]:
    """The highest genes: their values, their order, and their set, which outlasts rounding."""
    place = max(len(values) - HIGHEST, 0)
    highest = np.flatnonzero(values >= np.partition(values, place)[place])
    ranked = highest[np.lexsort((names[highest], -values[highest]))][:RANKED]
    distinct = len(np.unique(values[highest]))
    top = values[ranked][np.isfinite(values[ranked])]
    # A few small whole numbers, such as scores or rounded logs, agree by chance.
    is_coarse = (top == np.rint(top)).all() and (top < LARGE_COUNT).all()
    if distinct >= (FEWEST_RANKED if is_coarse else FEWEST_VALUES):
        yield "values", _digest([*names[ranked], *values[ranked].tolist()])
    if distinct >= FEWEST_RANKED:
        yield "order", _digest(names[ranked])
    if distinct >= FEWEST_RANKED and len(values) >= 2 * HIGHEST:
        yield "highest", _digest(np.sort(names[highest]))
