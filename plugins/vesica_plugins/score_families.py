"""Scores that come as a family, `family:member`, and the reasons for the gaps in them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.errors import VesicaError
from vesica.tables import Table, text

# Scores from a file have a family of their own, so that they never collide with computed ones.
IMPORTED = "imported"
UNSCORED = Table(
    "unscored",
    "One row per sample and immune, mutation or drug score that could not be computed for it.",
    sample=text("The sample."),
    name=text("The score."),
    reason=text("Why its value is NULL."),
)


def slug(label: str) -> str:
    """`T.cells.CD8` and `T cells CD8` are both `t-cells-cd8`, which a shell takes unquoted."""
    return "-".join(re.findall(r"[^\W_]+", label.lower()))


def member_names(family: str, labels: Sequence[str]) -> list[str]:
    label_of: dict[str, str] = {}
    for label in labels:
        name = f"{family}:{slug(label)}"
        if name in label_of:
            raise VesicaError(
                f"{label_of[name]!r} and {label!r} would both be the score {name}:"
                " rename one of them in its file."
            )
        label_of[name] = label
    return list(label_of)


def unscored_rows(
    samples: Sequence[str], scores: Mapping[str, NDArray[np.float64]], reason: str
) -> pl.DataFrame:
    """Rows of `unscored` for every NaN among the scores."""
    rows = [
        (samples[position], name, reason)
        for name, values in scores.items()
        for position in np.flatnonzero(np.isnan(values)).tolist()
    ]
    schema = dict.fromkeys(("sample", "name", "reason"), pl.String)
    return pl.DataFrame(rows, schema, orient="row")
