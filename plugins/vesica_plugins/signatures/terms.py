"""What a signature's weights multiply: a gene or pair, a set of trees, a clinical covariate."""

import hashlib
from typing import Literal, Self

import numpy as np
import polars as pl
import pydantic
from numpy.typing import NDArray
from pydantic import Field

from vesica.vocabulary import CLINICAL_LEVELS
from vesica.words import class_of
from vesica_plugins.methods.trees import forest_probabilities

# Positive nodes, of which nobody has said how many: N1 or worse, and no more is known.
UNCOUNTED_NODES = "N+"


class Frozen(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Trees(Frozen):
    """The mean of some trees' leaves. Nodes lie end to end, and a leaf leads to itself."""

    label: str
    weight: float
    genes: tuple[str, ...] = Field(min_length=1)
    roots: tuple[int, ...] = Field(min_length=1)
    # For each node: a position in `genes`, and the next node at or below the threshold, and above.
    feature: tuple[int, ...] = Field(min_length=1)
    threshold: tuple[float, ...]
    below: tuple[int, ...]
    above: tuple[int, ...]
    leaf: tuple[float, ...]

    @pydantic.model_validator(mode="after")
    def _nodes_exist(self) -> Self:
        columns = (self.feature, self.threshold, self.below, self.above, self.leaf)
        if len(set(map(len, columns))) > 1:
            raise ValueError("its nodes' lists differ in length")
        if not {*self.roots, *self.below, *self.above} <= set(range(len(self.leaf))):
            raise ValueError("a branch leads to no node")
        if not set(self.feature) <= set(range(len(self.genes))):
            raise ValueError("a node names no gene")
        return self

    def values(self, genes: NDArray[np.float32]) -> NDArray[np.float64]:
        """From its own genes by patients. NaN where one has no value."""
        names = ("roots", "feature", "threshold")
        arrays = {name: np.array(getattr(self, name)) for name in names}
        arrays |= {"children": np.array([self.below, self.above]), "shares": np.array(self.leaf)}
        return np.where(np.isnan(genes).any(axis=0), np.nan, forest_probabilities(arrays, genes.T))


class Covariate(Frozen):
    """A clinical number or stored score or, with `levels`, 1 for those classes and else 0."""

    covariate: str = Field(min_length=1)
    source: Literal["column", "score"] = "column"
    weight: float
    levels: tuple[str, ...] | None = None
    is_logged: bool = False  # ln(1 + x)
    # The value of a patient for whom it is not recorded: the training patients' mean.
    unknown: float
    sd: float | None = Field(default=None, ge=0)  # of a number, in the training patients
    # The classes that ten or more of them had, and digests of the others, which may be one
    # patient's own words.
    classes: tuple[str, ...] | None = None
    rare: tuple[str, ...] | None = None

    @property
    def genes(self) -> tuple[str, ...]:
        return ()

    @property
    def variable(self) -> str:
        return f"{self.source}:{self.covariate}"

    @property
    def label(self) -> str:
        if self.levels:
            return f"[{self.covariate} is {' or '.join(self.levels)}]"
        return f"ln(1 + {self.covariate})" if self.is_logged else self.covariate

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return CLINICAL_LEVELS.get(self.covariate, ()) if self.source == "column" else ()

    def values(self, recorded: pl.Series) -> NDArray[np.float64]:
        """NaN where a value cannot be read: see `why_unread`."""
        if recorded.dtype.is_numeric() and not self.levels:
            numbers = recorded.cast(pl.Float64)
            if self.is_logged:
                numbers = numbers.set((numbers < 0).fill_null(False), np.nan).log1p()
            return numbers.fill_null(self.unknown).to_numpy()
        texts = recorded.cast(pl.String).fill_null("").to_list()
        value_of = {text: self._value(text) for text in set(texts)}
        return np.array([value_of[text] for text in texts], np.float64)

    def _value(self, text: str) -> float:
        if (name := class_of(text)) is None:
            return self.unknown
        if not self.levels:
            return np.nan
        if name in map(class_of, self.levels):
            return 1.0
        if text == UNCOUNTED_NODES and text in self.vocabulary:
            return self.unknown
        is_known = name in map(class_of, self.vocabulary or self.classes or ())
        return 0.0 if is_known or digest(name) in (self.rare or ()) else np.nan

    def why_unread(self, value: str | float) -> str:
        given = f"{self.covariate} is {value!r}".removesuffix(".0")
        if self.levels:
            known = ", ".join(map(repr, self.vocabulary or self.classes or self.levels))
            return f"{given}, and the model knows {known}"
        return f"{given}, which is {'no number' if isinstance(value, str) else 'below zero'}"


def digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:8]
