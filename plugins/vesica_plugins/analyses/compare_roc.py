"""Draw the time-dependent ROC curves of several signatures together, on the same patients.

They are scored here, so none need have been validated. One that the cohort cannot take is left out
and named. --term adds clinical variables, each with its higher values taken as worse. `compare`
tests the differences between signatures, in Harrell's C.
"""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from pydantic import Field, field_validator, model_validator

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Listing, Run, literal
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica.vocabulary import Endpoint
from vesica_plugins.analyses.cox_model import as_number
from vesica_plugins.durations import horizon_label
from vesica_plugins.figures.survival import roc
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.methods.survival.censoring import AtHorizon
from vesica_plugins.methods.survival.roc import ipcw_roc
from vesica_plugins.selection.lists import named
from vesica_plugins.signatures.scoring import Scored, score_cohort
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.signatures.training import role_of
from vesica_plugins.validation.options import days_in
from vesica_plugins.validation.settings import settings_of
from vesica_plugins.validation.tables import EVENTS, N

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_KEY = {
    "name": text("The first signature."),
    "endpoint": text("The endpoint."),
    "setting": text("The setting; each has its own curves."),
    "horizon_days": number("The time of the curve."),
    "signature": text("The signature."),
}
COMPARED_AUCS = Table(
    "compared_aucs",
    "One row per run of `compare-roc`, setting, horizon and signature.",
    **_KEY,
    role=text("training, overlapping, external or unknown. Only an external AUC is a fair one."),
    auc=number("The area under the curve, with censoring weighted inversely."),
    se=number("Its standard error."),
    n=N,
    events=EVENTS,
)
COMPARED_ROCS = Table(
    "compared_rocs",
    "One row per point of a curve of `compared_aucs`.",
    **_KEY,
    position=integer("The point's place along the curve."),
    sensitivity=number("The share of those with the event by then who are above the threshold."),
    specificity=number("The share of those without it who are not."),
)


class Options(BaseOptions):
    signature: list[str] = Field(min_length=1, max_length=10)
    """A signature; repeat the flag for each."""
    term: list[str] = Field(default_factory=list, max_length=10)
    """A clinical number, graded column or grouping of two to draw too; repeat the flag for more."""
    endpoint: Endpoint = "os"
    """The endpoint."""
    horizon: list[str] = Field(["1y", "3y", "5y"], min_length=1, max_length=12)
    """A time, such as 3y or 10m; repeat the flag for more."""
    partial: bool = False
    """Score the first signature without the genes that the cohort lacks."""

    @field_validator("horizon")
    @classmethod
    def _are_times(cls, given: list[str]) -> list[str]:
        return sorted(set(given), key=days_in)

    @model_validator(mode="after")
    def _has_a_rival(self) -> "Options":
        if len(self.signature) + len(self.term) < 2:
            raise ValueError("Give a second --signature, or a --term")
        return self


def figures(run: Run) -> Iterator[Block]:
    views = run.query(run.select(COMPARED_AUCS, "distinct setting, horizon_days", order_by="1, 2"))
    rivals = "clinical variables" if run.options.get("term") else "other signatures"
    for setting, days in views.rows():
        where = f"setting = {literal(setting)} and horizon_days = {days}"
        areas = run.select(COMPARED_AUCS, "signature, role, auc", where=where)
        points = run.select(
            COMPARED_ROCS, "signature, position, sensitivity, specificity", where=where
        )
        yield Chart(
            f"{run.name} and {rivals}: {horizon_label(days)}, {setting}",
            "select concat(signature, ' (' || role || ')', ' ', round(auc::numeric, 2)) as label,"
            f" sensitivity, specificity\nfrom ({points}) as points join ({areas}) as areas"
            " using (signature)\norder by auc desc, signature, position",
            _draw,
            "A signature is flattered where it is not external.",
            inches=(7.2, 4.0),
        )
    columns = "setting, horizon_days, signature, role, auc, se, n, events"
    yield Listing("The areas", run.select(COMPARED_AUCS, columns, order_by="1, 2, auc desc"))


def _draw(figure: "Figure", curves: pl.DataFrame) -> None:
    roc(figure, curves)
    figure.axes[0].legend(loc="center left", bbox_to_anchor=(1.02, 0.5))


@analysis(tables=[COMPARED_AUCS, COMPARED_ROCS], figures=figures)
def compare_roc(cohort: Cohort, options: Options) -> Result:
    followed = cohort.analysable(options.endpoint)
    scores, left_out = _scores(cohort, options)
    is_followed = cohort.patients["patient"].is_in(followed.patients["patient"].implode())
    terms = {term: as_number(cohort, term) for term in options.term}
    unknown = [term for term, values in terms.items() if np.isnan(values).all()]
    left_out += [f"Left out, as known for nobody: {', '.join(unknown)}."] * bool(unknown)
    drawn = {s.signature.name: s.values for s in scores}
    drawn |= {term: values for term, values in terms.items() if term not in unknown}
    shared = is_followed.to_numpy() & np.isfinite(list(drawn.values())).all(axis=0)
    cohort = cohort.take(shared)
    areas, curves = _curves(cohort, {name: row[shared] for name, row in drawn.items()}, options)
    roles = {s.signature.name: role_of(cohort, s.signature.training) for s in scores}
    areas = areas.with_columns(role=pl.col("signature").replace_strict(roles, default=None))
    name = options.signature[0]
    return Result(
        named(name, {COMPARED_AUCS: areas, COMPARED_ROCS: curves}),
        name=name,
        variant=scores[0].variant,
        summary=" ".join([f"{len(drawn)} curves in {len(cohort)} patients.", *left_out]),
    )


def _scores(cohort: Cohort, options: Options) -> tuple[list[Scored], list[str]]:
    first, *rivals = (
        Signature.from_model(cohort.library.model(name))
        for name in dict.fromkeys(options.signature)
    )
    scores, lacking = [score_cohort(first, cohort, partial=options.partial)], []
    for rival in rivals:
        try:
            scores.append(score_cohort(rival, cohort))
        except NotApplicableError:
            lacking.append(rival.name)
    if len(scores) < 2 and not options.term:
        raise NotApplicableError(
            f"{cohort.name} can take no signature but {first.name}: name others with --signature."
        )
    return scores, [f"It cannot take {', '.join(lacking)}."] * bool(lacking)


def _curves(
    cohort: Cohort, scores: dict[str, Floats], options: Options
) -> tuple[pl.DataFrame, pl.DataFrame]:
    (days, event, _), settings = cohort.outcome(options.endpoint), settings_of(cohort)
    areas, curves = [], []
    for setting, horizon in product(np.unique(settings), map(days_in, options.horizon)):
        rows = settings == setting
        if AtHorizon(days[rows], event[rows], horizon).why_not():
            continue
        for name, score in scores.items():
            found = ipcw_roc(score[rows], days[rows], event[rows], horizon)
            key: dict[str, Any] = {
                "setting": str(setting),
                "horizon_days": horizon,
                "signature": name,
            }
            size = {"n": int(rows.sum()), "events": int(event[rows].sum())}
            areas.append(key | size | {"auc": found.auc.value, "se": found.auc.se})
            points = {"sensitivity": found.sensitivity, "specificity": found.specificity}
            curves.append(pl.DataFrame(key | points).with_row_index("position"))
    if not areas:
        raise NotApplicableError(
            f"No horizon has both events and survivors in {cohort.name}: give another --horizon."
        )
    return pl.DataFrame(areas), pl.concat(curves)
