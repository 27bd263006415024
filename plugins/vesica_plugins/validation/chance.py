"""Where the score stands among random signatures of its size and kind, treated alike."""

from dataclasses import dataclass

import numpy as np

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.methods.survival import random_signatures
from vesica_plugins.methods.survival.arrays import Bools, Floats
from vesica_plugins.methods.survival.concordance import harrell_c, harrell_c_many
from vesica_plugins.methods.survival.random_signatures import Features
from vesica_plugins.methods.survival.risk_sets import RiskSets
from vesica_plugins.signatures.training import training_cohort

from .clinic import SEEN_PATIENTS
from .options import Options
from .settings import settings_of
from .subject import Analysed, Subject

# A random sample of the genes serves as well as all of them, and is read far sooner.
_GENES_READ, _PAIRS_KEPT = 5000, 3000
_GENES_PROBED = 50
_FEWEST_CANDIDATES, _CANDIDATES_PER_TERM = 20, 3


@dataclass(frozen=True)
class RandomScores:
    values: Floats  # signatures by analysed patients
    method: str
    is_fitted: bool

    def standing(
        self, patients: Analysed, rows: Bools | slice = slice(None)
    ) -> tuple[float, Floats]:
        """The percentile of the patients' own C, and the C of each random signature."""
        own = harrell_c(patients.score, *patients.outcome).value
        others = harrell_c_many(self.values[:, rows], RiskSets.of(*patients.outcome))
        return 100 * float(np.mean(np.sign(np.round(own - others, 12)) + 1)) / 2, others


def random_scores(subject: Subject, patients: Analysed, options: Options) -> RandomScores | str:
    """The random signatures' scores in these patients, or why there are none."""
    if subject.has_seen_patients:
        return SEEN_PATIENTS
    if subject.signature and subject.signature.covariates:
        return (
            "it holds covariates, and would beat random genes by those alone; validate a model of"
            " genes, such as the search's NAME-genes"
        )
    if subject.kind == "composite":
        return (
            "it holds trees, or both genes and pairs, and random ones could be fitted alike only by"
            " repeating its search"
        )
    if subject.kind in ("score", "grouping"):
        return "it is not made of genes, so there are no random signatures of its kind"
    random, spreads = np.random.default_rng(options.seed), _term_spreads(subject, patients)
    training, endpoint = _training(subject, patients.cohort, options.endpoint)
    here, there = _candidates(subject, patients.cohort, training, len(spreads), random)
    noun = "gene pairs" if subject.kind == "pairs" else "genes"
    if len(here) < max(_FEWEST_CANDIDATES, _CANDIDATES_PER_TERM * len(spreads)):
        return f"only {len(here)} {noun} are at hand to draw random signatures from"
    chosen = random_signatures.draw_terms(len(here), len(spreads), options.random, random)
    method = f"{options.random:,} signatures of {len(spreads)} out of {len(here):,} random {noun}, "
    if training is None:
        weights = spreads / (1.0 if subject.kind == "pairs" else here.std(axis=1)[chosen])
        weights = np.broadcast_to(weights, chosen.shape)
        method += "with the signature's own weights: its training cohort is not at hand to fit them"
    else:
        days, event, _ = training.outcome(endpoint)
        sets = RiskSets.of(days, event, settings_of(training))
        weights = random_signatures.fitted_weights(there, chosen, sets)
        if subject.signature and subject.signature.transform == "cohort-z":
            weights *= (there.std(axis=1) / here.std(axis=1))[chosen]
        is_joint = random_signatures.is_fitted_jointly(len(spreads), event.sum())
        how = "fitted" if is_joint else "fitted term by term"
        method += f"{how} to {endpoint} in {training.name}, then frozen"
    scores = random_signatures.weighted_sums(here, chosen, weights)
    return RandomScores(scores, method, is_fitted=training is not None)


def _term_spreads(subject: Subject, patients: Analysed) -> Floats:
    """The weight of each term in use: per SD for a gene, as it is for a pair."""
    scored = subject.scored
    if scored is None:
        return np.ones(1)
    terms = [term for term in scored.terms if term.weight]
    weights = np.array([term.weight for term in terms])
    if subject.kind == "pairs":
        return weights
    values = (scored.term_values(term)[patients.rows] for term in terms)
    return weights * [column.std() for column in values]


def _training(subject: Subject, cohort: Cohort, endpoint: str) -> tuple[Cohort | None, str]:
    training = training_cohort(subject.training, cohort.library)
    endpoint = (subject.signature and subject.signature.endpoint) or endpoint
    if training is None or "expression" not in training.layers:
        return None, endpoint
    # One patient without expression would leave no gene complete.
    some = training.matrix(features=list(training.layer().features)[:_GENES_PROBED]).values
    try:
        return training.take(~np.isnan(some).all(axis=0)).analysable(endpoint), endpoint
    except NotApplicableError:
        return None, endpoint


def _candidates(
    subject: Subject,
    cohort: Cohort,
    training: Cohort | None,
    terms: int,
    random: np.random.Generator,
) -> tuple[Features, Features]:
    """The features to draw from, in this cohort and in the one that decides which are usable.

    The signature's own genes are among them, as in any permutation test. Without them, a useless
    signature beats the rest of a small panel too often.
    """
    reference = cohort if training is None else training
    names = sorted(set(cohort.layer().features) & set(reference.layer().features))
    names = [names[i] for i in random.permutation(len(names))[: max(_GENES_READ, 20 * terms)]]
    here = cohort.matrix(features=names).values
    there = here if training is None else training.matrix(features=names).values
    # A missing value fails both comparisons. Half the genome is zero in most tumours.
    is_expressed = (there > there.min(axis=1, keepdims=True)).mean(axis=1) >= 0.5
    usable = is_expressed & (here.max(axis=1) > here.min(axis=1))
    here, there = here[usable], there[usable]
    if subject.kind != "pairs" or len(here) < 2:
        return here, there
    first, second = random_signatures.varying_pairs(there, max(_PAIRS_KEPT, 20 * terms), random).T
    here, there = ((genes[first] > genes[second]).astype(np.float32) for genes in (here, there))
    return here, there
