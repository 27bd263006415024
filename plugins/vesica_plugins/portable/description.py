"""A model in plain text, in enough detail to compute a signature's score by hand."""

from collections.abc import Iterator

from vesica.library import Library
from vesica.models import FrozenModel
from vesica_plugins.classifiers.frozen import KIND as CLASSIFIER
from vesica_plugins.signatures.freezing import for_new_patients
from vesica_plugins.signatures.signature import AnyTerm, Signature, Term, Training
from vesica_plugins.signatures.terms import Covariate, Trees

from .risk import YEARS, survival_at


def describe(model: FrozenModel, library: Library) -> str:
    if model.kind == CLASSIFIER:
        lines = _classifier_lines(model)
    else:
        lines = _signature_lines(for_new_patients(Signature.from_model(model), library))
    return "\n".join([f"{model.name}: {model.document['title']}", "", *lines])


def training_text(training: Training | None) -> str:
    if training is None:
        return "a cohort that is not stated"
    names = ", ".join(training.cohorts) or "a cohort that is held elsewhere"
    return f"{names} (simulated)" if training.is_simulated else names


def _signature_lines(signature: Signature) -> Iterator[str]:
    yield "score =" if signature.terms else "score = 0: its fit kept no gene"
    for term in signature.terms:
        yield f"  {'-' if term.weight < 0 else '+'} {abs(term.weight)} * {_term(signature, term)}"
    yield ""
    if signature.has_pairs:
        yield "[A > B] is 1 where A is strictly higher than B within the sample, and else 0."
    for term in signature.terms:
        if isinstance(term, Trees):
            yield f"{term.label} is in the exported file, and reads {' '.join(term.genes)}."
        elif isinstance(term, Covariate):
            yield f"{term.label} counts as {term.unknown} where it is not recorded."
    for name, classes in {t.covariate: t.classes for t in signature.covariates}.items():
        if classes:
            yield f"Classes of {name} in ten or more training patients: {'; '.join(classes)}"
    if signature.transform == "cohort-z":
        yield "z(A) is the gene's z-score among the patients of the cohort that is scored."
    yield f"Scale: {signature.unit or 'not stated'}"
    yield f"Endpoint: {signature.endpoint or 'not stated'}"
    yield f"Trained on: {training_text(signature.training)}"
    if cutoff := signature.cutoff:
        yield f"High risk: score > {cutoff.value} ({cutoff.source})"
    if risk := signature.risk:
        yield f"Survival: S(t) ^ exp({risk.slope} * (score - ({risk.centre}))) ({risk.source})"
        for years in YEARS:
            if (survival := survival_at(risk, risk.centre, years)) is not None:
                yield f"  S({years}y) = {survival:.6f}"
    if signature.citation:
        yield f"Source: {signature.citation}"


def _term(signature: Signature, term: AnyTerm) -> str:
    if not isinstance(term, Term):
        return term.label
    if term.other:
        return f"[{term.label}]"
    if signature.transform == "training-z":
        return f"({term.gene} - ({term.mean})) / {term.sd}"
    return f"z({term.gene})" if signature.transform == "cohort-z" else term.gene


def _classifier_lines(model: FrozenModel) -> Iterator[str]:
    document = model.document
    yield f"Algorithm: {document['algorithm']}, which has no short formula"
    yield f"Classes: {', '.join(document['classes'])}"
    yield f"Scaling: {document['scaling']}"
    yield f"Unclassified: a probability below {document['min_probability']}"
    yield f"Trained on: {training_text(Training.model_validate(document['training']))}"
    yield f"Needs {document['min_share']:.0%} of its features:"
    for layer, names in document["features"]:
        yield f"  {layer} ({len(names):,}): {' '.join(names)}"
