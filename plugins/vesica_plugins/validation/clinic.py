"""What the score tells that the clinical model does not."""

from dataclasses import dataclass, replace

import numpy as np

from vesica.errors import NotApplicableError
from vesica_plugins.methods.survival.arrays import Estimate, Floats
from vesica_plugins.methods.survival.censoring import AtHorizon
from vesica_plugins.methods.survival.concordance import harrell_c
from vesica_plugins.methods.survival.cox import CoxFit, baseline_hazard, fit_cox
from vesica_plugins.methods.survival.diagnostics import variance_inflation
from vesica_plugins.methods.survival.gain import cross_validated_gain, draw_folds

from .covariates import ClinicalModel, Covariate, clinical_model
from .findings import Findings, plain, ratio, ratio_metric
from .options import Options
from .risks import risk_curves
from .subject import Analysed, Subject
from .tables import COX_TERMS

FEWEST_EVENTS, FEWEST_EVENTS_PER_TERM = 10, 3
SEEN_PATIENTS = "it was built on patients of this cohort, where any signature looks good"
NO_DIRECTION = "its groups have no order, so none is a higher score"
_METRICS = ("hr_adjusted", "likelihood_ratio", "c_clinical", "c_combined", "c_gain")


@dataclass(frozen=True)
class Adjusted:
    """The score's terms come last in `combined`."""

    model: ClinicalModel
    score: Covariate
    clinical: CoxFit
    combined: CoxFit
    c_gain: Estimate

    @property
    def variables(self) -> list[Covariate]:
        return [*self.model.covariates, self.score]

    @property
    def signed_z(self) -> float:
        statistic, df, _ = self.combined.likelihood_ratio(self.clinical)
        return float(np.sign(self.combined.weights[-1]) * np.sqrt(statistic)) if df else 0.0


def design(variables: list[Covariate]) -> Floats:
    return np.hstack([variable.columns for variable in variables])


def adjust(subject: Subject, patients: Analysed, options: Options) -> Adjusted | str:
    """The two models, or why there are none."""
    try:
        model = clinical_model(subject, patients, options.adjust)
    except NotApplicableError as error:
        return str(error).rstrip(".")
    if not model.covariates:
        return "; ".join(model.notes) or "no covariate of the clinical model is known"
    if subject.scored and len(subject.scored.clinical_terms) == len(subject.scored.terms):
        return "no gene of it is scored here, only clinical covariates"
    model = _with_own_covariates(subject, model)
    patients, clinical = model.patients, design(model.covariates)
    score = _score_terms(subject, patients)
    events, terms = patients.event.sum(), clinical.shape[1] + len(score.terms)
    if events < max(FEWEST_EVENTS, FEWEST_EVENTS_PER_TERM * terms):
        return f"{events} events are too few for a model of {terms} terms"
    gain = Estimate(np.nan, np.nan)
    if subject.claims_direction and not subject.has_seen_patients:
        folds = draw_folds(patients.event, options.seed)
        gain = cross_validated_gain(patients.score, clinical, *patients.outcome, folds)
    combined = fit_cox(np.hstack([clinical, score.columns]), *patients.outcome)
    return Adjusted(model, score, fit_cox(clinical, *patients.outcome), combined, gain)


def _with_own_covariates(subject: Subject, model: ClinicalModel) -> ClinicalModel:
    """A signature that holds N stage would otherwise add to age and stage by that alone."""
    if not (scored := subject.scored) or not scored.clinical_terms:
        return model
    parts = [term.weight * scored.term_values(term) for term in scored.clinical_terms]
    own = np.sum(parts, axis=0)[model.patients.rows]
    if not np.ptp(own):
        return model
    covariate = Covariate("the signature's own covariates", own[:, None], ["per unit"])
    return replace(model, covariates=[*model.covariates, covariate])


def _score_terms(subject: Subject, patients: Analysed) -> Covariate:
    if subject.labels is None:
        unit = patients.sd or 1.0
        return Covariate(subject.name, patients.effect_score[:, None], [subject.effect], unit=unit)
    present, levels = np.unique(patients.score), subject.levels_at(patients.score)
    if subject.has_direction:
        return Covariate(subject.name, patients.score[:, None], [subject.effect], levels)
    terms = [f"{level} against {levels[0]}" for level in levels[1:]]
    return Covariate(subject.name, (patients.score[:, None] == present[1:]) * 1.0, terms, levels)


def report_adjusted(found: Findings, subject: Subject, adjusted: Adjusted | str) -> None:
    if isinstance(adjusted, str):
        for metric in _METRICS:
            found.metric(metric, reason=adjusted)
        return
    patients, combined = adjusted.model.patients, adjusted.combined
    size, over = patients.size, f"over {adjusted.model.names}"
    found.notes += adjusted.model.notes
    effect = ratio_metric(combined.term(-1)) if subject.has_direction else {}
    reason = combined.why_not(-1) if subject.has_direction else NO_DIRECTION
    found.metric("hr_adjusted", effect | size, reason=reason, note=f"{subject.effect}, {over}")
    statistic, df, p = combined.likelihood_ratio(adjusted.clinical)
    is_reversed = subject.claims_direction and adjusted.signed_z < 0
    note = over + "; its coefficient is negative" * is_reversed
    test = {"estimate": statistic if df else np.nan, "p_value": p, "note": note}
    found.metric("likelihood_ratio", test | size, reason="the clinical model contains it")
    for metric, (fit, x) in zip(_METRICS[2:4], _models(adjusted).values(), strict=True):
        c_index = plain(harrell_c(fit.predict(x), *patients.outcome).estimate, None, is_share=True)
        found.metric(metric, c_index | size, note="apparent: fitted in these patients")
    reason = None if subject.claims_direction else NO_DIRECTION
    reason = SEEN_PATIENTS if subject.has_seen_patients else reason
    # No p-value: without an effect, a difference of nested models' C is far from normal.
    found.metric("c_gain", plain(adjusted.c_gain, None) | size, reason=reason, note=over)
    _cox_terms(found, adjusted)


def _models(adjusted: Adjusted) -> dict[str, tuple[CoxFit, Floats]]:
    return {
        "clinical": (adjusted.clinical, design(adjusted.model.covariates)),
        "nomogram": (adjusted.combined, design(adjusted.variables)),
    }


def _cox_terms(found: Findings, adjusted: Adjusted) -> None:
    patients, position = adjusted.model.patients, 0
    inflation = variance_inflation(adjusted.combined)
    for variable in adjusted.variables:
        alone = fit_cox(variable.columns, *patients.outcome)
        for index, term in enumerate(variable.terms):
            row = {"position": position, "variable": variable.name, "term": term, **patients.size}
            for model, fit, at, vif in (
                ("univariable", alone, index, None),
                ("multivariable", adjusted.combined, position, inflation[position]),
            ):
                found.row(
                    COX_TERMS,
                    row | ratio(fit.term(at)),
                    model=model,
                    vif=vif,
                    reason=fit.why_not(at),
                )
            position += 1


def refitted_risks(found: Findings, adjusted: Adjusted, horizons: list[float]) -> None:
    """Apparent calibration and decision curves of the two models. Each setting has its baseline."""
    patients = adjusted.model.patients
    reached = [h for h in horizons if not AtHorizon(patients.days, patients.event, h).why_not()]
    for model, (fit, x) in _models(adjusted).items():
        predictor = fit.predict(x)
        risks = np.zeros((len(reached), len(x)))
        for _, rows in patients.by_setting():
            centred = np.clip(predictor[rows] - predictor[rows].mean(), -300, 300)
            baseline = baseline_hazard(centred, patients.days[rows], patients.event[rows])
            for risk, horizon in zip(risks, reached, strict=True):
                risk[rows] = 1 - baseline.survival(centred, horizon)
        for risk, horizon in zip(risks, reached, strict=True):
            risk_curves(found, model, risk, patients, horizon)
