"""Cross-validated LASSO-Cox against glmnet and scikit-survival, and its thousand repeats."""

import warnings
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, run_r, scratch, tcga, timed
from vesica.cohort import Cohort
from vesica.vocabulary import DAYS_PER
from vesica_plugins.analyses.lasso import lasso
from vesica_plugins.methods.lasso import Lasso
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.recipes.replay import bare, run_calls
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.lists import find_list
from vesica_plugins.studies import lncrna_pairs

GENES, FOLDS, REPEATS, REPEATS_IN_R = 1000, 10, 1000, 5


def run() -> Iterator[Comparison]:
    cohort = tcga()
    yield from _one_cross_validation(cohort)
    yield _repeats(cohort)


def _one_cross_validation(cohort: Cohort) -> Iterator[Comparison]:
    values = cohort.matrix().values
    values = values[np.argsort(-values.var(axis=1))[:GENES]].astype(np.float64)
    days, event, _ = cohort.outcome("os")
    folds = stratified_folds(event, FOLDS, np.random.default_rng(0))

    def ours() -> tuple[Lasso, int, np.ndarray]:
        model = Lasso(values, days, event)
        step = model.cross_validate(folds).best("min")
        return model, step, model.path(step + 1)[step]

    seconds, (model, step, coefficients) = timed(ours)
    glmnet = _glmnet(values, cohort, [folds])
    gap = np.abs(coefficients - glmnet["coefficients"]).max()
    assert glmnet["steps"] == [step] and gap < 2e-3, (glmnet["steps"], step, gap)
    job = f"LASSO-Cox, {FOLDS}-fold, {GENES:,} genes × {len(cohort)}"
    note = f"both choose λ = {model.penalties[step]:.4f}; coefficients within {gap:.0e}"
    yield Comparison(job, seconds, "glmnet", glmnet["seconds"], 10, note)
    peer_seconds, path = timed(lambda: _scikit_survival(values, days, event, folds), repeats=1)
    assert np.corrcoef(path[:, step] / values.std(axis=1), coefficients)[0, 1] > 0.99
    note = "its paths alone, since it has no cross-validated deviance"
    yield Comparison(job, seconds, "scikit-survival", peer_seconds, 10, note)


def _repeats(cohort: Cohort) -> Comparison:
    """On the pairs that the lncRNA study hands to its LASSO."""
    filters = list(lncrna_pairs.recipe(lncrna_pairs.Options(), REPEATS).values())[:3]
    filtered, last = run_calls(filters, bare(cohort))
    values = read_candidates(cohort, find_list(filtered, last.name)).values
    lasso(filtered, genes=last.name)
    seconds, _ = timed(lambda: lasso(filtered, genes=last.name, repeats=REPEATS), repeats=1)
    (days, event, _), rng = cohort.outcome("os"), np.random.default_rng(0)
    draws = [stratified_folds(event, FOLDS, rng) for _ in range(REPEATS_IN_R)]
    glmnet, model = _glmnet(values, cohort, draws), Lasso(values, days, event)
    apart = np.abs([model.cross_validate(d).best("min") for d in draws] - np.array(glmnet["steps"]))
    assert apart.max() <= 1, apart
    return Comparison(
        f"{REPEATS:,} repeats of it, {len(values)} lncRNA pairs",
        seconds,
        "glmnet",
        glmnet["seconds"] * REPEATS / REPEATS_IN_R,
        10,
        f"glmnet timed on {REPEATS_IN_R} repeats and scaled; the same λ in {(apart == 0).sum()}",
    )


def _glmnet(values: np.ndarray, cohort: Cohort, draws: list[np.ndarray]) -> dict:
    days, event, _ = cohort.outcome("os")
    with scratch() as folder:
        # In years, since glmnet orders a tied death and censoring only where times are small.
        table = np.column_stack([days / DAYS_PER["years"], event, *draws, values.T])
        np.savetxt(folder / "data.csv", table, delimiter=",")
        return run_r("lasso.R", folder / "data.csv", len(draws))


def _scikit_survival(
    values: np.ndarray, days: np.ndarray, event: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    from sksurv.linear_model import CoxnetSurvivalAnalysis
    from sksurv.util import Surv

    x = (values.T - values.mean(axis=1)) / values.std(axis=1)
    y = Surv.from_arrays(event, days)
    with warnings.catch_warnings(action="ignore"):
        whole = CoxnetSurvivalAnalysis(l1_ratio=1, alpha_min_ratio=0.01).fit(x, y)
        for fold in range(FOLDS):
            model = CoxnetSurvivalAnalysis(l1_ratio=1, alphas=whole.alphas_)
            model.fit(x[folds != fold], y[folds != fold])
    return whole.coef_
