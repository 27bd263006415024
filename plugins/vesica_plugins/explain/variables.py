"""The names that a user can give for what to compare, beyond those that a cohort knows itself."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.variables import as_levels
from vesica.vocabulary import CLINICAL_COLUMNS
from vesica_plugins.score_families import IMPORTED

RESPONDER = "responder"
_RESPONDS = {"CR": True, "PR": True, "SD": False, "PD": False}


def codes(classes: pl.Series) -> NDArray[np.int64]:
    """Each patient's class as its position among the levels, or -1."""
    return classes.to_physical().cast(pl.Int64).fill_null(-1).to_numpy()


def levels(classes: pl.Series) -> list[str]:
    assert isinstance(classes.dtype, pl.Enum)
    return classes.dtype.categories.to_list()


def variable(cohort: Cohort, name: str) -> pl.Series:
    """As `cohort.variable`, and also `responder` and `event:ENDPOINT`."""
    if name == RESPONDER and name not in cohort.names("column") + cohort.names("groups"):
        response = cohort.variable("response").cast(pl.String)
        return as_levels(response.replace_strict(_RESPONDS, default=None)).alias(name)
    if name.startswith("event:"):
        endpoint = name.removeprefix("event:")
        followed = cohort.analysable(endpoint)
        events = followed.patients.select("patient", event=followed.outcome(endpoint).event)
        aligned = cohort.patients.join(events, on="patient", how="left", maintain_order="left")
        return as_levels(aligned["event"]).alias(name)
    return cohort.variable(name)


def grouping_or_score(cohort: Cohort, name: str) -> pl.Series:
    """A signature names both a score and its risk groups: here the grouping comes first."""
    try:
        groups = cohort.groups(name)
    except NotApplicableError:
        return variable(cohort, name)
    numbers = groups.cast(pl.String).cast(pl.Float64, strict=False)
    if numbers.count() < groups.count() or len(levels(groups)) <= 2:
        return groups
    values = cohort.variable(name)
    return values if values.dtype.is_numeric() and _is_quantity(cohort, values) else groups


def _is_quantity(cohort: Cohort, values: pl.Series) -> bool:
    """Whether few distinct numbers, as in a small cohort or the IPS, are not codes of classes."""
    known, name = values.drop_nulls(), plain(values.name)
    if (known != known.round()).any() or 2 * known.n_unique() > len(known):
        return True
    try:  # by name: listing the scores would make the run depend on all of them
        cohort.variable(f"score:{name}")
    except NotApplicableError:
        return False
    return not name.startswith(f"{IMPORTED}:")


def classes(cohort: Cohort, name: str) -> pl.Series:
    """A grouping as it is, or a number split at its median."""
    values = grouping_or_score(cohort, name)
    if values.is_null().all():
        raise NotApplicableError(f"No patient of {cohort.name} has a value for {name!r}.")
    if not values.dtype.is_numeric():
        return values
    if len(levels(groups := halves(values))) < 2:
        raise NotApplicableError(
            f"No patient of {cohort.name} is above the median of {name!r}: make a grouping with"
            " `vesica run split --at NUMBER`."
        )
    return groups


def halves(values: pl.Series) -> pl.Series:
    return cut(values, [float(np.nanmedian(values.to_numpy()))], ["low", "high"])


def cut(values: pl.Series, cutoffs: Sequence[float], labels: Sequence[str]) -> pl.Series:
    """A value that equals a cut-off goes below it."""
    numbers = values.to_numpy()
    chosen = pl.Series(values.name, labels).gather(np.searchsorted(cutoffs, numbers))
    return as_levels(chosen.scatter(np.flatnonzero(np.isnan(numbers)), None))


def expand(cohort: Cohort, names: Sequence[str]) -> tuple[dict[str, pl.Series], dict[str, str]]:
    """The variables that names and patterns stand for, and why each absent one is absent."""
    found: dict[str, pl.Series] = {}
    absent: dict[str, str] = {}
    for name in names:
        try:
            found |= _family(cohort, name, absent)
        except NotApplicableError as error:
            absent[name] = str(error)
    if not found:
        raise NotApplicableError(next(iter(absent.values()), "Name at least one variable."))
    return found, absent


def _family(cohort: Cohort, name: str, absent: dict[str, str]) -> dict[str, pl.Series]:
    if name.startswith("set:"):
        return _genes(cohort, cohort.library.genes_in(name.removeprefix("set:")), absent)
    if name == "clinical":
        known = (cohort.variable(f"column:{c}") for c in CLINICAL_COLUMNS if c in cohort.patients)
        varying = (values for values in known if values.drop_nulls().n_unique() > 1)
        family = {values.name.removeprefix("column:"): values for values in varying}
    elif "*" in name:
        pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.IGNORECASE)
        stored = [*cohort.names("score"), *cohort.names("groups")]
        family = {each: cohort.variable(each) for each in stored if pattern.fullmatch(each)}
    else:
        family = {name: variable(cohort, name)}
    if not family:
        raise NotApplicableError(f"{cohort.name} has no variable that {name!r} stands for.")
    return family


def _genes(cohort: Cohort, genes: list[str], absent: dict[str, str]) -> dict[str, pl.Series]:
    measured = cohort.find_genes(genes)
    absent |= {gene: f"{cohort.name} lacks {gene}." for gene in genes if gene not in measured}
    rows = cohort.genes(list(measured)).values if measured else np.empty((0, 0))
    return {
        gene: pl.Series(row, dtype=pl.Float64, nan_to_null=True)
        for gene, row in zip(measured, rows, strict=True)
    }


def class_sizes(groups: pl.Series) -> str:
    return "; ".join(f"{label} (n = {(groups == label).sum()})" for label in levels(groups))


def plain(name: str) -> str:
    """A variable's name for display, without the kind that it was asked for as."""
    return re.sub(r"^(groups|score|column|gene):", "", name)
