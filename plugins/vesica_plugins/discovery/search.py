"""One search, in training patients alone: genes, settings, weights and the winner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from vesica.errors import NotApplicableError
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.methods.survival.arrays import Bools, Floats, Ints
from vesica_plugins.methods.survival.concordance import harrell_c_many
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.methods.survival.risk_sets import RiskSets
from vesica_plugins.signatures.terms import Covariate

from .covariates import design, encode
from .learner import Learner, Model, Task, Values, centred_within
from .learners import panel, ridge
from .patients import Patients

CLINICAL, AVERAGE = "clinical", "average"
DISCOVERED, GENES_ALONE = "discovered", "discovered, genes alone"
INNER_FOLDS = 5
# With fewer, an inner fit would rest on one cohort, and say little about pooling them.
FEWEST_COHORTS_TO_ROTATE = 3


@dataclass(frozen=True)
class Plan:
    learners: Mapping[str, Learner]
    most_variable: int = 5000
    max_genes: int | None = None
    seed: int = 0


@dataclass(frozen=True)
class Part:
    """A fitted model, with the mean and SD of its scores in the patients that it was fitted to."""

    model: Model
    mean: float
    sd: float


@dataclass(frozen=True)
class Candidate:
    """Log hazards per SD of each part, fitted to scores that the inner folds held out."""

    weights: dict[str, float]
    held_out: Floats
    inner_c: float


@dataclass(frozen=True)
class Found:
    parts: dict[str, Part]
    covariates: list[Covariate]
    candidates: dict[str, Candidate]

    @property
    def winners(self) -> dict[str, str]:
        """Of all, and of those without covariates. A tie goes to the earlier and simpler."""
        names = list(self.candidates)
        pools = {DISCOVERED: names}
        if CLINICAL in names:
            pools[GENES_ALONE] = [name for name in names if not name.endswith(CLINICAL)]
        return {
            label: max(pool, key=lambda name: self.candidates[name].inner_c)
            for label, pool in pools.items()
            if pool
        }

    def scores(self, patients: Patients) -> dict[str, Floats]:
        """By each candidate and winner."""
        inputs = _Inputs(patients.values, design(self.covariates, patients.clinical))
        z = {name: inputs.z(name, part) for name, part in self.parts.items()}
        scores = {name: _sum(c.weights, z) for name, c in self.candidates.items()}
        return {label: scores[name] for label, name in self.winners.items()} | scores


@dataclass(frozen=True)
class _Inputs:
    genes: Values
    covariates: Floats

    def of(self, name: str) -> Values | Floats:
        return self.covariates if name == CLINICAL else self.genes

    def take(self, mask: Bools) -> "_Inputs":
        covariates = self.covariates[:, mask] if len(self.covariates) else self.covariates
        return _Inputs(self.genes.compress(mask, axis=1), covariates)

    def z(self, name: str, part: Part) -> Floats:
        return (part.model.score(self.of(name)) - part.mean) / part.sd


def search(patients: Patients, plan: Plan) -> Found:
    spread = np.square(centred_within(patients.values, patients.strata)).sum(axis=1)
    rows = np.sort(np.argsort(-spread, kind="stable")[: plan.most_variable or None])
    covariates = encode(patients.clinical)
    inputs = _Inputs(patients.values[rows], design(covariates, patients.clinical))
    fits = _fit_all(inputs, patients, np.ones(len(patients), np.bool_), plan)
    if not fits.keys() - {CLINICAL}:
        raise NotApplicableError(
            f"{' and '.join(plan.learners)} cannot take these cohorts, as pairs need values that"
            " are not centred by gene, and trees one unit in all: give another --learner."
        )
    folds = _inner_folds(patients, plan.seed)
    held_out = {name: np.zeros((len(parts), len(patients))) for name, parts in fits.items()}
    for fold in np.unique(folds):
        test, tested = folds == fold, inputs.take(folds == fold)
        for name, parts in _fit_all(inputs, patients, ~test, plan).items():
            if name in held_out:
                held_out[name][:, test] = [tested.z(name, part) for part in parts]
    # Two folds' scores come from different models, so patients are compared within a fold.
    strata = patients.strata * (folds.max() + 1) + folds
    sets = RiskSets.of(patients.days, patients.event, strata)
    best = {name: int(np.argmax(_c(scores, sets))) for name, scores in held_out.items()}
    z = {name: held_out[name][setting] for name, setting in best.items()}
    candidates = {}
    for name, blends in _line_up(list(z)).items():
        weights = _weigh(blends, z, patients, strata)
        score = _sum(weights, z)
        candidates[name] = Candidate(weights, score, float(_c(score[None], sets)[0]))
    chosen = {name: fits[name][setting] for name, setting in best.items()}
    for name in chosen.keys() - {CLINICAL}:
        chosen[name] = replace(chosen[name], model=chosen[name].model.among(rows))
    return Found(chosen, covariates, candidates)


def _inner_folds(patients: Patients, seed: int) -> Ints:
    if len(np.unique(patients.cohort)) >= FEWEST_COHORTS_TO_ROTATE:
        return patients.cohort
    classes = 2 * patients.strata + patients.event
    return stratified_folds(classes, INNER_FOLDS, np.random.default_rng(seed))


def _fit_all(inputs: _Inputs, patients: Patients, mask: Bools, plan: Plan) -> dict[str, list[Part]]:
    inputs = inputs.take(mask)
    outcome = patients.days[mask], patients.event[mask], patients.strata[mask]
    task = Task.of(inputs.genes, *outcome, seed=plan.seed)
    task = replace(task, can_pair=patients.can_pair, can_split=patients.can_split)
    rows = np.arange(len(task.values))
    if plan.max_genes and plan.max_genes < len(rows):
        rows = panel(task, plan.max_genes)
        task = replace(task, values=task.values[rows])
    models: dict[str, Sequence[Model]] = {}
    if len(inputs.covariates):
        models[CLINICAL] = ridge(replace(task, values=inputs.covariates.astype(np.float32)))
    for name, learner in plan.learners.items():
        models[name] = [model.among(rows) for model in learner(task)]
    return {
        name: [_part(model, model.score(inputs.of(name)), task.strata) for model in settings]
        for name, settings in models.items()
        if settings
    }


def _part(model: Model, scores: Floats, strata: Ints) -> Part:
    sd = float(centred_within(scores[None], strata).std())  # type: ignore[arg-type]
    return Part(model, float(scores.mean()), sd if sd > 1e-9 else np.inf)


def _line_up(parts: list[str]) -> dict[str, list[dict[str, float]]]:
    """Each candidate's blends of parts. A blend gets one weight."""
    learners = [name for name in parts if name != CLINICAL]
    blends = {name: {name: 1.0} for name in learners}
    if len(learners) > 1:
        blends[AVERAGE] = dict.fromkeys(learners, 1 / len(learners))
    alone = {name: [blend] for name, blend in blends.items()}
    if CLINICAL not in parts:
        return alone
    clinic = {CLINICAL: 1.0}
    joined = {f"{name} + {CLINICAL}": [blend, clinic] for name, blend in blends.items()}
    return {CLINICAL: [clinic], **alone, **joined}


def _weigh(
    blends: list[dict[str, float]], z: dict[str, Floats], patients: Patients, strata: Ints
) -> dict[str, float]:
    """A blend that points the wrong way in held-out patients is dropped, never reversed."""
    if not blends:
        return {}
    x = np.column_stack([_sum(blend, z) for blend in blends])
    slopes = np.nan_to_num(fit_cox(x, patients.days, patients.event, strata).coef)
    if slopes.min() <= 0:
        others = [blend for i, blend in enumerate(blends) if i != slopes.argmin()]
        return _weigh(others, z, patients, strata)
    weighed = zip(slopes, blends, strict=True)
    return {name: float(slope * share) for slope, blend in weighed for name, share in blend.items()}


def _sum(weights: Mapping[str, float], z: Mapping[str, Floats]) -> Floats:
    nothing = np.zeros_like(next(iter(z.values())))
    return sum((weight * z[name] for name, weight in weights.items()), nothing)


def _c(scores: Floats, sets: RiskSets) -> Floats:
    return np.nan_to_num(harrell_c_many(scores, sets), nan=0.5)
