"""Write a search's winner out as a signature."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from vesica.cohort import Cohort
from vesica.vocabulary import Endpoint
from vesica_plugins.methods.survival.cutoffs import median_cutoff
from vesica_plugins.signatures.freezing import risk_model
from vesica_plugins.signatures.reference import summarise
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import AnyTerm, Cutoff, Signature, Term, Training, kind_of
from vesica_plugins.signatures.terms import Covariate, Trees
from vesica_plugins.signatures.training import trained_on

from .covariates import fitted_scores
from .learner import Forest
from .patients import Patients
from .search import CLINICAL, Found


def freeze_candidate(
    name: str,
    found: Found,
    candidate: str | None,
    cohorts: Sequence[Cohort],
    patients: Patients,
    endpoint: Endpoint,
) -> Signature:
    """Without a candidate it is empty. Its unit, cut-off and risks are the first cohort's."""
    terms = terms_of(found, candidate, patients.genes) if candidate else ()
    first, names = cohorts[0], ", ".join(cohort.name for cohort in cohorts)
    signature = Signature(
        format_version=2 if any(isinstance(term, Covariate) for term in terms) else 1,
        name=name,
        title=f"Discovered in {names}: {candidate if terms else 'nothing'}",
        kind=kind_of(terms),
        terms=terms,
        unit=first.layer().unit,
        endpoint=endpoint,
        training=_training(cohorts, terms),
    )
    if not (terms and candidate):
        return signature
    score, own = score_cohort(signature, first).values, patients.cohort == 0
    # The fitted scores lie further apart than new patients' will, and would bend the baseline.
    held_out = found.candidates[candidate].held_out[own]
    held_out = held_out - held_out.mean() + score.mean()
    source = f"from cross-validated scores in {first.name}"
    return signature.model_copy(
        update={
            "cutoff": Cutoff(value=median_cutoff(score), source=f"the median in {first.name}"),
            "risk": risk_model(held_out, patients.days[own], patients.event[own], 1.0, source),
            "reference": summarise(signature, first),
        }
    )


def _training(cohorts: Sequence[Cohort], terms: Sequence[AnyTerm]) -> Training:
    """The patients behind a fitted score are not new to a model that holds the score."""
    scores = [t.covariate for t in terms if isinstance(t, Covariate) and t.source == "score"]
    own = trained_on(*cohorts)
    records = [own, *filter(None, fitted_scores(cohorts[0].library, scores).values())]
    merged = {
        field: tuple(dict.fromkeys(item for record in records for item in getattr(record, field)))
        for field in ("cohorts", "patient_keys", "key_spaces")
    }
    return own.model_copy(update=merged)


def terms_of(found: Found, candidate: str, genes: Sequence[str]) -> tuple[AnyTerm, ...]:
    """A gene that several learners use is one term. The heaviest come first."""
    weights: dict[tuple[str, str | None], float] = defaultdict(float)
    others: list[AnyTerm] = []
    for name, per_sd in found.candidates[candidate].weights.items():
        model, scale = found.parts[name].model, per_sd / found.parts[name].sd
        if isinstance(model, Forest):
            others.append(_trees(name, model, scale, genes))
            continue
        for i, (row, weight) in enumerate(zip(model.rows, scale * model.weights, strict=True)):
            if name == CLINICAL:
                others.append(found.covariates[row].model_copy(update={"weight": float(weight)}))
            else:
                other = None if model.others is None else genes[model.others[i]]
                weights[genes[row], other] += weight
    terms = [Term(gene=gene, other=other, weight=w) for (gene, other), w in weights.items()]
    terms.sort(key=lambda term: -abs(term.weight))
    return tuple(term for term in (*others, *terms) if term.weight)


def _trees(name: str, model: Forest, weight: float, genes: Sequence[str]) -> Trees:
    arrays = model.arrays
    used, feature = np.unique(arrays["feature"], return_inverse=True)
    return Trees(
        label=f"{name}({len(arrays['roots'])} trees)",
        weight=weight,
        genes=tuple(genes[row] for row in model.rows[used]),
        roots=arrays["roots"].tolist(),
        feature=feature.tolist(),
        threshold=arrays["threshold"].tolist(),
        below=arrays["children"][0].tolist(),
        above=arrays["children"][1].tolist(),
        leaf=arrays["shares"].tolist(),
    )
