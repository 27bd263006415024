"""Turn fitted weights into a signature, and take what a paper left out from its training cohort."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica.vocabulary import DAYS_PER, Endpoint
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.methods.survival.cox import baseline_hazard, fit_cox
from vesica_plugins.methods.survival.cutoffs import median_cutoff, youden_cutoff

from .reference import summarise
from .scoring import score_cohort
from .signature import Cutoff, RiskModel, Signature, Term, Transform
from .training import trained_on, training_cohort


def freeze(
    name: str,
    cohort: Cohort,
    endpoint: Endpoint,
    weights: Mapping[str, float] | Mapping[tuple[str, str], float],
    *,
    title: str = "",
    citation: str | None = None,
    transform: Transform = "none",
    cutoff: Literal["median", "youden"] | Cutoff = "median",
    horizon: float = DAYS_PER["years"],
) -> Signature:
    """Freeze Cox coefficients by gene, or by pair of genes, that were fitted in this cohort.

    `horizon` is Youden's, in days. With no weights the signature is empty, and scores 0.
    """
    analysed = cohort.analysable(endpoint)
    terms = tuple(_term(key, weight, analysed, transform) for key, weight in weights.items())
    signature = Signature(
        name=name,
        title=title or name,
        kind="pairs" if any(term.other for term in terms) else "linear",
        terms=terms,
        transform=transform,
        unit=cohort.layer().unit,
        endpoint=endpoint,
        training=trained_on(cohort),
        citation=citation,
    )
    if not terms:
        return signature
    score, days, event = _scored_outcome(signature, cohort, endpoint)
    if cutoff == "youden" and np.isfinite(value := youden_cutoff(score, days, event, horizon)):
        source = f"Youden's point at {horizon:g} days in {cohort.name}"
        cutoff = Cutoff(value=value, source=source, chosen_on_outcome=True)
    elif not isinstance(cutoff, Cutoff):
        cutoff = _median(score, cohort)
    risk = risk_model(score, days, event, 1.0, f"frozen with the weights in {cohort.name}")
    reference = summarise(signature, analysed)
    return signature.model_copy(update={"cutoff": cutoff, "risk": risk, "reference": reference})


def completed(signature: Signature, library: Library) -> Signature:
    """With a cut-off and a baseline hazard from the training cohort, where it has none of its own.

    Published weights need not be log hazards, so the slope is estimated with the baseline.
    """
    if signature.cutoff and signature.risk:
        return signature
    cohort = training_cohort(signature.training, library)
    if cohort is None or signature.endpoint is None:
        return signature
    try:
        score, days, event = _scored_outcome(signature, cohort, signature.endpoint)
    except NotApplicableError:
        return signature
    slope, risk = fit_cox(score, days, event).coef[0], signature.risk
    if risk is None and slope > 0:
        source = f"not published: baseline hazard and slope estimated in {cohort.name}"
        risk = risk_model(score, days, event, slope, source)
    cutoff = signature.cutoff or _median(score, cohort)
    return signature.model_copy(update={"cutoff": cutoff, "risk": risk})


def for_new_patients(signature: Signature, library: Library) -> Signature:
    """Completed, and with the summary of the training patients that new ones are held against."""
    if signature.is_empty:
        return signature
    signature = completed(signature, library)
    cohort = None if signature.reference else training_cohort(signature.training, library)
    if cohort is None:
        return signature
    try:
        patients = cohort.analysable(signature.endpoint) if signature.endpoint else cohort
        return signature.model_copy(update={"reference": summarise(signature, patients)})
    except NotApplicableError:
        return signature


def _term(key: str | tuple[str, str], weight: float, cohort: Cohort, transform: Transform) -> Term:
    if not isinstance(key, str):
        return Term(gene=key[0], other=key[1], weight=weight)
    if transform != "training-z":
        return Term(gene=key, weight=weight)
    values = cohort.genes([key]).values[0].astype(np.float64)
    return Term(gene=key, weight=weight, mean=np.nanmean(values), sd=np.nanstd(values, ddof=1))


def _scored_outcome(
    signature: Signature, cohort: Cohort, endpoint: str
) -> tuple[Floats, Floats, np.ndarray]:
    score = score_cohort(signature, cohort).values
    analysed = cohort.analysable(endpoint)
    score = score[cohort.patients["patient"].is_in(analysed.patients["patient"].implode())]
    days, event, _ = analysed.outcome(endpoint)
    known = ~np.isnan(score)
    if not known.any():
        raise NotApplicableError(f"No patient of {cohort.name} has every gene of {signature.name}.")
    return score[known], days[known], event[known]


def _median(score: Floats, cohort: Cohort) -> Cutoff:
    return Cutoff(value=median_cutoff(score), source=f"the median in {cohort.name}")


def risk_model(
    score: Floats, days: Floats, event: np.ndarray, slope: float, source: str
) -> RiskModel | None:
    centre = float(score.mean())
    baseline = baseline_hazard(np.clip(slope * (score - centre), -300, 300), days, event)
    if not event.any() or not np.isfinite(baseline.hazard).all():
        return None
    return RiskModel(
        slope=slope,
        centre=centre,
        days=tuple(baseline.time),
        hazard=tuple(baseline.hazard),
        last_day=days.max(),
        source=source,
    )
