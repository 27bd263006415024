"""What a model says of new samples."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort

RESEARCH_ONLY = "For research, not for the care of patients."


@dataclass(frozen=True)
class Prediction:
    model: str
    # What the figures mean, and whom they come from
    about: str
    # One row per sample. `note` says why anything is missing from it.
    samples: pl.DataFrame
    # One row per sample and term; empty for a classifier
    contributions: pl.DataFrame = field(default_factory=pl.DataFrame)
    notice: str = RESEARCH_ONLY

    def wide(self) -> pl.DataFrame:
        """One row per sample, with a column for each term's contribution."""
        rows = self.samples.with_columns(notice=pl.lit(self.notice))
        if self.contributions.is_empty():
            return rows
        terms = self.contributions.with_columns(term="contribution:" + pl.col("term"))
        turned = terms.pivot("term", index="sample", values="contribution")
        return rows.join(turned, on="sample", how="left", maintain_order="left")

    def to_dict(self) -> dict[str, Any]:
        samples = self.samples.to_dicts()
        if not self.contributions.is_empty():
            terms = self.contributions.rows_by_key("sample", named=True)
            samples = [row | {"contributions": terms.get(row["sample"], [])} for row in samples]
        return {"model": self.model, "about": self.about, "notice": self.notice, "samples": samples}


def samples_alike(samples: Cohort, values: NDArray[np.floating]) -> list[Cohort]:
    """Grouped by which rows of `values`, features by samples, they have no value for."""
    alike: dict[bytes, list[int]] = {}
    for column, absent in enumerate(np.isnan(values).T):
        alike.setdefault(np.packbits(absent).tobytes(), []).append(column)
    return [samples.take(columns) for columns in alike.values()]
