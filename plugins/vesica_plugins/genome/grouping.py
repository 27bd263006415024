"""The optional grouping by which mutations and copy-number changes are counted."""

from collections.abc import Mapping

import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, text
from vesica_plugins.explain.variables import classes

EVERYONE = "all"
GROUPS = text("The grouping; empty where the cohort was taken whole.")


class ByGroups(BaseOptions):
    groups: str | None = None
    """A grouping, or a score to split at its median; without one, the cohort is taken whole."""
    seed: int = Field(0, ge=0)
    """Seed of Fisher's test for more than two groups."""


def grouping_of(cohort: Cohort, tested: Cohort, groups: str | None) -> pl.Series:
    """Each tested patient's group, as an Enum. Without a grouping, all are in one."""
    if groups is None:
        return pl.Series([EVERYONE] * len(tested), dtype=pl.Enum([EVERYONE]))
    # A score is split in the whole cohort, so that "high" is the same patients in every analysis.
    is_tested = cohort.patients["patient"].is_in(tested.patients["patient"].implode())
    labels = classes(cohort, groups).filter(is_tested)
    present = labels.drop_nulls().unique().sort().to_list()
    if len(present) < 2:
        raise NotApplicableError(
            f"The tested patients of {tested.name} are not in two groups of {groups!r}."
        )
    return labels.cast(pl.String).cast(pl.Enum(present))


def with_grouping(tables: Mapping[Table, pl.DataFrame], name: str) -> dict[Table, pl.DataFrame]:
    return {t: rows.with_columns(groups=pl.lit(name)) for t, rows in tables.items() if len(rows)}
