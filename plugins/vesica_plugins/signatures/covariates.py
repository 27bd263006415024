"""Read a signature's covariates from a cohort. A class that it does not know is never scored."""

from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.words import class_of

from .signature import Signature
from .terms import Covariate


def recorded_covariates(
    signature: Signature, cohort: Cohort
) -> Iterator[tuple[Covariate, Covariate, pl.Series]]:
    """Each term that the cohort has a column for, the term that reads it, and that column."""
    for term in signature.covariates:
        with suppress(NotApplicableError):
            recorded = cohort.variable(term.variable)
            yield term, _with_classes(term, signature, cohort.name, recorded), recorded


def _with_classes(
    term: Covariate, signature: Signature, cohort: str, recorded: pl.Series
) -> Covariate:
    """Format 1 names only the classes that have a weight."""
    if not term.levels or term.classes is not None or term.vocabulary:
        return term
    siblings = (other for other in signature.covariates if other.variable == term.variable)
    named = [level for other in siblings for level in other.levels or ()]
    known = set(map(class_of, named))
    others = set(map(class_of, recorded.cast(pl.String).drop_nulls().unique())) - known - {None}
    if known & {"yes", "no"}:
        named.append("no" if "yes" in known else "yes")
    is_reference = len(named) == len(others) == 1
    if is_reference or (signature.training and cohort in signature.training.cohorts):
        named += filter(None, others)
    return term.model_copy(update={"classes": tuple(named)})
