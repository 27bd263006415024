"""Who was analysed: a row for each patient, and Table 1."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from vesica.variables import as_levels
from vesica.vocabulary import CLINICAL_COLUMNS, DAYS_PER
from vesica_plugins.explain.variables import levels as levels_of
from vesica_plugins.methods.survival.arrays import Bools, Floats
from vesica_plugins.methods.survival.kaplan_meier import kaplan_meier
from vesica_plugins.signatures.scoring import Scored

from .findings import Findings
from .split import Split
from .subject import Analysed, Subject
from .tables import PATIENT_CHARACTERISTICS, VALIDATION_GENES, VALIDATION_PATIENTS

_MOST_GENES = 60
_NOTHING = "–"


def patient_rows(found: Findings, subject: Subject, patients: Analysed, split: Split) -> None:
    names = patients.cohort.patients["patient"].to_list()
    position = patients.score.argsort(kind="stable").argsort()
    found.columns(
        VALIDATION_PATIENTS,
        patient=names,
        sample=patients.cohort.samples,
        position=position,
        score=patients.score if subject.has_direction else np.nan,
        label=np.array(split.levels)[split.codes],
        setting=patients.settings,
        days=patients.days,
        event=patients.event,
    )
    if subject.scored is None:
        return
    genes = subject.scored.genes.rows(_weightiest(subject.scored))
    values = genes.values[:, patients.rows].astype(np.float64)
    with np.errstate(invalid="ignore"):
        z_scores = (values - values.mean(axis=1)[:, None]) / values.std(axis=1, ddof=1)[:, None]
    found.columns(
        VALIDATION_GENES,
        patient=names * len(values),
        position=np.tile(position, len(values)),
        gene=np.repeat(genes.features, len(names)),
        value=values.ravel(),
        z_score=z_scores.ravel(),
    )


def _weightiest(scored: Scored) -> list[str]:
    terms = sorted((term for term in scored.terms if term.weight), key=lambda t: -abs(t.weight))
    kept = list(dict.fromkeys(gene for term in terms for gene in term.genes))[:_MOST_GENES]
    return [gene for gene in scored.signature.genes if gene in kept]


def median_follow_up(days: Floats, event: Bools) -> float:
    return kaplan_meier(days, ~event).median()[0] if len(days) else np.nan


def characteristics(found: Findings, patients: Analysed, endpoint: str) -> int:
    """Returns the number of patients in the whole cohort."""
    cohort = patients.cohort
    everyone = cohort.frame("clinical") if "clinical" in cohort.frames else cohort.patients
    outcomes = cohort.survival.filter(endpoint=endpoint).select("patient", "days", "event")
    if "survival" in cohort.frames:
        recorded = cohort.frame("survival").filter(pl.col("days") > 0, endpoint=endpoint)
        outcomes = recorded.select("patient", "days", "event").drop_nulls()
    columns = [
        name for name in CLINICAL_COLUMNS if name in everyone.columns and everyone[name].count()
    ]
    everyone = everyone.select(
        "patient", *(name if name == "age" else as_levels(everyone[name]) for name in columns)
    ).join(outcomes, on="patient", how="left")
    is_included = pl.col("patient").is_in(cohort.patients["patient"].implode())
    included, excluded = (
        dict(_describe(everyone.filter(condition), columns))
        for condition in (is_included, ~is_included)
    )
    shown = [key for key in included if key[1] != "missing" or everyone[key[0]].has_nulls()]
    for position, key in enumerate(shown):
        row = {"characteristic": key[0], "level": key[1], "position": position}
        found.row(PATIENT_CHARACTERISTICS, row, included=included[key], excluded=excluded[key])
    return everyone.height


def _describe(rows: pl.DataFrame, columns: list[str]) -> Iterator[tuple[tuple[str, str], str]]:
    def share(count: int, of: int = rows.height) -> str:
        return f"{count} ({count / of:.0%})" if of else _NOTHING

    followed = rows.drop_nulls("days")
    days, event = followed["days"].to_numpy(), followed["event"].to_numpy().astype(np.bool_)
    months = median_follow_up(days, event) / DAYS_PER["months"]
    yield ("patients", "n"), str(rows.height)
    yield ("events", "of those with follow-up"), share(event.sum(), len(event))
    unknown = "not reached" if len(days) else _NOTHING
    yield (
        ("follow-up", "median months, reverse Kaplan–Meier"),
        unknown if np.isnan(months) else f"{months:.1f}",
    )
    for name in columns:
        values = rows[name]
        if name == "age":
            quartiles = [values.quantile(q, "linear") or 0.0 for q in (0.5, 0.25, 0.75)]
            text = "{:.0f} ({:.0f}–{:.0f})".format(*quartiles) if values.count() else _NOTHING
            yield (name, "median (quartiles)"), text
        else:
            labels = values.to_list()
            for level in levels_of(values):
                yield (name, level), share(labels.count(level))
        yield (name, "missing"), share(values.null_count())
