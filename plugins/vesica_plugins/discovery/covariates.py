"""Which clinical columns and scores may enter a model, and how they are coded."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import Library
from vesica.progress import say
from vesica.vocabulary import TREATMENTS
from vesica.words import class_of
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.signatures.signature import Training
from vesica_plugins.signatures.terms import UNCOUNTED_NODES, Covariate, digest
from vesica_plugins.signatures.training import role_of
from vesica_plugins.validation.covariates import FOLLOW_UP, SMALLEST_LEVEL, is_follow_up

USUAL = ("age", "sex", "stage", "t_stage", "n_stage", "m_stage", "grade")
LEAST_KNOWN = 0.5
# These stand in for access to care and the hospital as much as for biology, so a model takes them
# only where the user names them.
ONLY_IF_NAMED = re.compile(
    r"(?i)(?<![a-z])race|racial|ethnic|ancestr|hispanic|latin[oax]|(?-i:Race)"
)
# Counts and burdens have a long tail, in which a few patients would decide the weight.
MOST_SKEW = 2


def baseline_columns(cohorts: Sequence[Cohort]) -> list[str]:
    """Those that every cohort declares, records for half its patients, and codes as the first."""

    def is_usable(cohort: Cohort, name: str) -> bool:
        if name not in (*cohort.patients.columns, *cohort.names("column")):
            return False
        if is_follow_up(cohort, name):
            return False
        return _tidied(cohort.variable(f"column:{name}")).count() >= LEAST_KNOWN * len(cohort)

    names = list(dict.fromkeys([*USUAL, *cohorts[0].names("column")]))
    names = [name for name in names if not ONLY_IF_NAMED.search(name)]
    usable = [name for name in names if all(is_usable(cohort, name) for cohort in cohorts)]
    return [name for name in usable if _is_coded_alike(cohorts, f"column:{name}")]


def _is_coded_alike(cohorts: Sequence[Cohort], variable: str) -> bool:
    for term in _terms(_tidied(cohorts[0].variable(variable)).drop_nulls()):
        for cohort in cohorts[1:]:
            recorded = cohort.variable(variable)
            if len(unread := recorded.filter(np.isnan(term.values(recorded)))):
                say(f"Left out a covariate: in {cohort.name}, {term.why_unread(unread[0])}")
                return False
    return True


def read_covariates(
    cohorts: Sequence[Cohort], columns: Sequence[str], scores: Sequence[str]
) -> pl.DataFrame:
    """The cohorts' patients, end to end. Columns are named `column:NAME` and `score:NAME`."""
    columns = [name.lower() if name.lower() in USUAL else name for name in columns]
    names = dict.fromkeys([*(f"column:{c}" for c in columns), *(f"score:{s}" for s in scores)])
    for cohort in cohorts:
        _refuse_leaks(cohort, columns, scores)
    return pl.DataFrame([_joined([cohort.variable(name) for cohort in cohorts]) for name in names])


def _joined(parts: list[pl.Series]) -> pl.Series:
    name, parts = parts[0].name.partition(":")[2], [_tidied(part) for part in parts]
    numbers = [part for part in parts if part.dtype.is_numeric()]
    if numbers and len(numbers) < len(parts) and not all(map(_is_yes_or_no, numbers)):
        raise VesicaError(f"{name} is a number in only some of the cohorts: leave it out.")
    kind = pl.Float64 if len(numbers) == len(parts) else pl.String
    values = _tidied(pl.concat([part.cast(kind) for part in parts]))
    if not values.count():
        raise NotApplicableError(f"No patient has {name}: leave it out.")
    return values


def _tidied(values: pl.Series) -> pl.Series:
    """One spelling for each class, and NULL for "unknown"."""
    if values.dtype.is_numeric():
        return values
    texts = values.cast(pl.String)
    classes = {text: class_of(text) for text in texts.drop_nulls().unique().sort()}
    spelling = {name: text for text, name in classes.items() if name}
    return texts.replace({text: spelling.get(name or "") for text, name in classes.items()})


def _is_yes_or_no(numbers: pl.Series) -> bool:
    return set(numbers.drop_nulls()) <= {0, 1}


def _refuse_leaks(cohort: Cohort, columns: Sequence[str], scores: Sequence[str]) -> None:
    for name in columns:
        if name.lower() in (*TREATMENTS, "response"):
            raise VesicaError(f"--covariate {name} may date from follow-up: leave it out.")
        if is_follow_up(cohort, name):
            raise VesicaError(f"--covariate {name} in {cohort.name}: {FOLLOW_UP}.")
    for name, training in fitted_scores(cohort.library, scores).items():
        if role_of(cohort, training) != "external":
            raise VesicaError(
                f"--score {name} may have been fitted to the outcomes of {cohort.name}, which"
                " no fold can undo: leave it out."
            )


def fitted_scores(library: Library, scores: Sequence[str]) -> dict[str, Training | None]:
    """Those of the scores that are a model's, and the patients that it was built on."""
    models, found = {name.lower(): name for name in library.models} if scores else {}, {}
    for name in scores:
        if model := models.get(name.lower().partition("@")[0]):
            record = library.models[model].document.get("training")
            found[name] = Training.model_validate(record) if record else None
    return found


def encode(clinical: pl.DataFrame) -> list[Covariate]:
    """Terms of weight 0, from the training patients alone."""
    return [term for values in clinical for term in _terms(values.drop_nulls())]


def design(terms: Sequence[Covariate], clinical: pl.DataFrame) -> Floats:
    """Terms by patients. A class that only held-out patients have counts as not recorded."""
    return np.array([np.nan_to_num(t.values(clinical[t.variable]), nan=t.unknown) for t in terms])


def _terms(known: pl.Series) -> Iterator[Covariate]:
    source, _, name = known.name.partition(":")
    term = Covariate.model_validate(
        {"covariate": name, "source": source, "weight": 0, "unknown": 0}
    )
    if known.n_unique() < 2:
        return
    if not known.dtype.is_numeric():
        yield from _class_terms(term, known)
    elif _is_yes_or_no(known):
        yield from _class_terms(term, known.replace_strict({0.0: "no", 1.0: "yes"}))
    else:
        is_logged = bool((known >= 0).all()) and (known.skew() or 0) > MOST_SKEW
        term = term.model_copy(update={"is_logged": is_logged})
        values = term.values(known)
        yield term.model_copy(update={"unknown": float(values.mean()), "sd": float(values.std())})


def _class_terms(term: Covariate, known: pl.Series) -> Iterator[Covariate]:
    counts = Counter(known)
    present = sorted(counts, key=lambda text: class_of(text) or "")
    common = tuple(level for level in present if counts[level] >= SMALLEST_LEVEL)
    if term.vocabulary:
        term = term.model_copy(
            update={"classes": tuple(filter(common.__contains__, term.vocabulary))}
        )
        groups = _steps(term.vocabulary, present)
    else:
        rare = sorted(digest(class_of(level) or "") for level in present if level not in common)
        term = term.model_copy(update={"classes": common, "rare": tuple(rare) or None})
        groups = [(level,) for level in present[len(present) == 2 :] if level in common]
    for levels in groups:
        # A patient whose class does not tell, such as N+ for "N2 or worse", is in neither group.
        values = term.model_copy(update={"levels": levels, "unknown": np.nan}).values(known)
        if min((values == 0).sum(), (values == 1).sum()) >= SMALLEST_LEVEL:
            yield term.model_copy(update={"levels": levels, "unknown": float(np.nanmean(values))})


def _steps(graded: tuple[str, ...], present: list[str]) -> list[tuple[str, ...]]:
    """Each level or worse, so that the penalty draws neighbours together."""
    if UNCOUNTED_NODES not in graded:
        return [graded[i:] for i, level in enumerate(graded) if level in present]
    positive, *counted = (graded[i:] for i in range(1, len(graded) - 1))
    return [positive, *(levels[:-1] for levels in counted if levels[0] in present)]
