"""A signature is frozen data: terms, transform, cut-off, baseline hazard and where it was built."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pydantic
from pydantic import Field, Tag

from vesica.errors import NotApplicableError, VesicaError
from vesica.library import Library
from vesica.models import FrozenModel
from vesica.vocabulary import Endpoint

from .terms import Covariate, Frozen, Trees

KINDS = ("linear", "pairs", "composite")
MOST_TERMS_SHOWN = 200
Transform = Literal["none", "cohort-z", "training-z"]


class Term(Frozen):
    """A gene's value or, with `other`, 1 where the gene is strictly above the other and else 0."""

    gene: str = Field(min_length=1)
    other: str | None = None
    weight: float
    # The training cohort's, for the transform "training-z".
    mean: float | None = None
    sd: float | None = Field(default=None, gt=0)

    @property
    def genes(self) -> tuple[str, ...]:
        return (self.gene,) if self.other is None else (self.gene, self.other)

    @property
    def label(self) -> str:
        return " > ".join(self.genes)


def _class_of(term: object) -> str:
    if not isinstance(term, dict):
        return type(term).__name__
    return "Trees" if "roots" in term else "Covariate" if "covariate" in term else "Term"


AnyTerm = Annotated[
    Annotated[Term, Tag("Term")]
    | Annotated[Trees, Tag("Trees")]
    | Annotated[Covariate, Tag("Covariate")],
    pydantic.Discriminator(_class_of),
]


class Cutoff(Frozen):
    """Scores above the value are high risk."""

    value: float
    source: str
    chosen_on_outcome: bool = False


class RiskModel(Frozen):
    """Survival is exp(-hazard(t) * exp(slope * (score - centre))), up to `last_day`."""

    slope: float
    centre: float
    days: tuple[float, ...]
    hazard: tuple[float, ...]
    last_day: float
    source: str

    @pydantic.model_validator(mode="after")
    def _is_a_cumulative_hazard(self) -> Self:
        if len(self.days) != len(self.hazard):
            raise ValueError("days and hazard differ in length")
        if (np.diff([[0, *self.days], [0, *self.hazard]]) < 0).any():
            raise ValueError("days and hazard must not fall")
        return self


class Training(Frozen):
    """The patients that a model was built on. With no cohort, they are none of those loaded."""

    cohorts: tuple[str, ...] = ()
    patient_keys: tuple[str, ...] = ()  # hashed
    # Every patient with a key in one of these spaces counts as used, for want of a list.
    key_spaces: tuple[str, ...] = ()
    is_simulated: bool = False


class Spread(Frozen):
    mean: float
    sd: float = Field(ge=0)


class Reference(Frozen):
    """The training patients in summary. Each figure is an average over ten or more of them."""

    unit: str
    patients: int
    # The mean score of each band of patients, and the percentile at the band's middle.
    scores: tuple[float, ...] = Field(min_length=2)
    percentiles: tuple[float, ...]
    score: Spread
    genes: dict[str, Spread]
    # The mean of what each term's weight multiplies.
    term_means: tuple[float, ...]
    # Of a patient's root mean square z-score over the genes.
    distance: Spread

    @pydantic.model_validator(mode="after")
    def _bands_rise(self) -> Self:
        if len(self.scores) != len(self.percentiles):
            raise ValueError("scores and percentiles differ in length")
        if (np.diff([self.scores, self.percentiles]) <= 0).any():
            raise ValueError("scores and percentiles must rise")
        return self


class Signature(Frozen):
    """A prognostic score: the sum of each term's weight times its value. Higher is worse."""

    # 2 adds the classes and SDs of covariates, and is written only where there are some.
    format_version: Literal[1, 2] = 1
    name: str
    title: str
    # A composite may mix genes, pairs, trees and clinical covariates.
    kind: Literal["linear", "pairs", "composite"]
    terms: tuple[AnyTerm, ...]
    transform: Transform = "none"
    unit: str | None = None  # of the expression that it was built on
    endpoint: Endpoint | None = None
    cutoff: Cutoff | None = None
    risk: RiskModel | None = None
    training: Training | None = None  # None: nobody has said
    reference: Reference | None = None
    citation: str | None = None

    @pydantic.model_validator(mode="after")
    def _terms_fit_the_kind(self) -> Self:
        if self.kind not in ("composite", kind_of(self.terms)) and self.terms:
            raise ValueError(f"its terms are not all of the kind {self.kind}")
        if self.kind != "linear" and self.transform != "none":
            raise ValueError("gene pairs and composites cannot be z-scored")
        if self.transform == "training-z" and any(None in (t.mean, t.sd) for t in self.gene_terms):
            raise ValueError("each gene needs its training mean and sd")
        if self.reference and (
            len(self.reference.term_means) != len(self.terms)
            or self.reference.genes.keys() != set(self.weighted_genes)
        ):
            raise ValueError("its reference describes other terms")
        return self

    @property
    def genes(self) -> list[str]:
        return list(dict.fromkeys(gene for term in self.terms for gene in term.genes))

    @property
    def gene_terms(self) -> list[Term]:
        """Its single genes and pairs."""
        return [term for term in self.terms if isinstance(term, Term)]

    @property
    def covariates(self) -> list[Covariate]:
        return [term for term in self.terms if isinstance(term, Covariate)]

    @property
    def covariate_names(self) -> list[str]:
        return list(dict.fromkeys(term.covariate for term in self.covariates))

    @property
    def is_empty(self) -> bool:
        return not any(term.weight for term in self.terms)

    @property
    def has_pairs(self) -> bool:
        return any(term.other for term in self.gene_terms)

    @property
    def weighted_genes(self) -> list[str]:
        return list(dict.fromkeys(g for term in self.terms if term.weight for g in term.genes))

    @property
    def formula(self) -> str:
        def shaped(term: AnyTerm) -> str:
            if isinstance(term, Term) and term.other:
                return f"[{term.label}]"
            return term.label if self.transform == "none" else f"z({term.label})"

        parts = (
            f"{'−' if term.weight < 0 else '+'} {abs(term.weight):.6g} × {shaped(term)}"
            for term in self.terms[:MOST_TERMS_SHOWN]
        )
        more = len(self.terms) - MOST_TERMS_SHOWN
        rest = f" + {more:,} more terms, which `vesica signature show` lists" * (more > 0)
        return (" ".join(parts).removeprefix("+ ") or "0") + rest

    def to_model(self) -> FrozenModel:
        document = self.model_dump(mode="json", exclude={"name"}, exclude_none=True)
        return FrozenModel(self.name, document)

    @classmethod
    def from_model(cls, model: FrozenModel) -> "Signature":
        if model.document.get("kind") not in KINDS:
            raise NotApplicableError(
                f"{model.name} is no linear or pair signature: see `vesica list signatures`."
            )
        try:
            return cls.model_validate({**model.document, "name": model.name})
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            place = "".join(f"{part}: " for part in first["loc"] if part != "Term")
            raise VesicaError(
                f"The signature {model.name} cannot be read ({place}{first['msg']}):"
                " export it again, with this version of vesica."
            ) from None


def kind_of(terms: Sequence[AnyTerm]) -> Literal["linear", "pairs", "composite"]:
    if all(isinstance(term, Term) and term.other is None for term in terms):
        return "linear"
    is_paired = all(isinstance(term, Term) and term.other is not None for term in terms)
    return "pairs" if is_paired else "composite"


def find_signature(library: Library, name: str) -> Signature | None:
    """The signature of that name; None where the name is another model's, or no model's."""
    if name in library.models and library.models[name].kind in KINDS:
        return Signature.from_model(library.models[name])
    return None
