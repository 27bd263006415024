"""Apply a frozen signature to a cohort. Nothing is refitted, and no missing gene is filled in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.vocabulary import GENE_CENTRED_UNITS, LOG2_CPM, LOG2_TPM
from vesica_plugins.methods.survival.arrays import Floats

from .covariates import recorded_covariates
from .signature import AnyTerm, Signature, Term
from .terms import Covariate, Trees

# Fewer patients than this give z-scores that say more about the batch than about the patient.
FEWEST_TO_SCALE = 10


@dataclass(frozen=True)
class Scored:
    signature: Signature
    values: Floats  # per patient; NaN where one of the genes has no value
    genes: Matrix
    terms: list[AnyTerm]  # those that were used
    missing: list[str]  # genes and covariates
    covariates: Mapping[Covariate, Floats] = field(default_factory=dict)
    # By a patient's position: the covariate that could not be read, and why.
    unread: Mapping[int, str] = field(default_factory=dict)

    def term_values(self, term: AnyTerm) -> Floats:
        """What the term's weight multiplies."""
        if isinstance(term, Covariate):
            return self.covariates[term]
        if isinstance(term, Trees):
            return term.values(self.genes.rows(term.genes).values)
        return _gene_values(self.signature, term, self.genes)

    @property
    def clinical_terms(self) -> list[Covariate]:
        return [t for t in self.terms if isinstance(t, Covariate) and t.source == "column"]

    @property
    def variant(self) -> str:
        return f"partial {len(self.terms)} of {len(self.signature.terms)}" if self.missing else ""


def score_cohort(
    signature: Signature, cohort: Cohort, *, partial: bool = False, each_alone: bool = False
) -> Scored:
    """With `partial`, terms whose genes or covariates the cohort lacks are left out.

    A covariate with a value that cannot be read is lacking, since the column's other values are
    then in doubt too. With `each_alone`, it costs only that patient the score.
    """
    _check_unit(signature, cohort)
    genes = _usable_genes(signature, cohort)
    covariates, unread, doubted = _read_covariates(signature, cohort, each_alone)
    if doubted and not partial:
        raise NotApplicableError(
            f"In {cohort.name}, {next(iter(doubted.values()))}: write it as {signature.name} does"
            " or leave it empty, and load the cohort again; --partial scores without it."
        )
    lacking = dict.fromkeys(t.covariate for t in signature.covariates if t not in covariates)
    missing = [f"{name} ({doubted[name]})" if name in doubted else name for name in lacking]
    missing += [gene for gene in signature.weighted_genes if gene not in genes.row_of]

    def is_usable(term: AnyTerm) -> bool:
        if isinstance(term, Covariate):
            return term in covariates
        return not term.weight or all(gene in genes.row_of for gene in term.genes)

    terms = list(filter(is_usable, signature.terms))
    if missing and not (partial and any(term.weight for term in terms)):
        raise NotApplicableError(_why_not(signature, cohort, missing, terms))
    values = np.zeros(len(cohort))
    scored = Scored(signature, values, genes, terms, missing, covariates, unread)
    for term in terms:
        if term.weight:
            values += term.weight * scored.term_values(term)
    # Sums of different pairs' weights that are equal on paper must tie here too.
    if signature.has_pairs:
        values.round(12, out=values)
    return scored


def _why_not(signature: Signature, cohort: Cohort, missing: list[str], terms: list[AnyTerm]) -> str:
    way_out = f"--partial scores {len(terms)} of its {len(signature.terms)} terms"
    if not any(term.weight for term in terms):
        way_out = "none of its terms can be scored"
    if cohort.library.catalogue.is_empty:
        way_out += ", and `vesica load reference` would match older gene symbols"
    return f"{cohort.name} lacks {first_few(missing)} of {signature.name}: {way_out}."


def _read_covariates(
    signature: Signature, cohort: Cohort, each_alone: bool
) -> tuple[dict[Covariate, Floats], dict[int, str], dict[str, str]]:
    """The terms' values, and why some could not be read: by patient, or by covariate."""
    found, unread, doubted = {}, dict[int, str](), {}
    for term, reader, recorded in recorded_covariates(signature, cohort):
        values = reader.values(recorded)
        why = {
            int(i): reader.why_unread(recorded[int(i)]) for i in np.flatnonzero(np.isnan(values))
        }
        if each_alone:
            found[term] = values
            unread |= why
        elif why:
            doubted[term.covariate] = min(why.values())
        elif recorded.count():
            found[term] = values
    return found, unread, doubted


def _gene_values(signature: Signature, term: Term, genes: Matrix) -> Floats:
    values = genes.values[genes.row_of[term.gene]].astype(np.float64)
    if term.other is not None:
        return np.heaviside(values - genes.values[genes.row_of[term.other]], 0.0)
    if signature.transform == "cohort-z":
        return (values - np.nanmean(values)) / np.nanstd(values, ddof=1)
    if signature.transform == "training-z":
        return (values - (term.mean or 0.0)) / (term.sd or 1.0)
    return values


def first_few(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if names[8:] else "")


def risk_labels(values: Floats, cutoff: float) -> list[str | None]:
    return [None if np.isnan(value) else "high" if value > cutoff else "low" for value in values]


def _usable_genes(signature: Signature, cohort: Cohort) -> Matrix:
    genes = cohort.genes(list(cohort.find_genes(signature.genes)))
    usable = np.count_nonzero(~np.isnan(genes.values), axis=1) > 0
    if signature.transform == "cohort-z":
        usable &= np.fmax.reduce(genes.values, axis=1) > np.fmin.reduce(genes.values, axis=1)
    return genes.keep(usable)


def _check_unit(signature: Signature, cohort: Cohort) -> None:
    unit = cohort.layer().unit
    if signature.has_pairs and unit in GENE_CENTRED_UNITS:
        raise NotApplicableError(
            f"{cohort.name} holds {unit} values, in which two genes cannot be compared within a"
            f" sample: {signature.name} needs the expression before it was centred."
        )
    if signature.transform == "cohort-z":
        if len(cohort) < FEWEST_TO_SCALE:
            raise NotApplicableError(
                f"{signature.name} z-scores its genes within the cohort, which takes at least"
                f" {FEWEST_TO_SCALE} patients; {cohort.name} has {len(cohort)}."
            )
    elif (signature.unit, unit) == (LOG2_TPM, LOG2_CPM):
        raise NotApplicableError(
            f"{signature.name} needs TPM, and {cohort.name} is in CPM for want of gene lengths:"
            " run `vesica load reference`."
        )
