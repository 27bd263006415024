"""What a signature's weights multiply: a gene or pair, a set of trees, a clinical covariate."""

from typing import Literal, Self

import numpy as np
import polars as pl
import pydantic
from numpy.typing import NDArray
from pydantic import Field

from vesica_plugins.methods.trees import forest_probabilities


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

    def values(self, recorded: pl.Series) -> NDArray[np.float64]:
        if self.levels:
            labels = recorded.cast(pl.String).str.to_lowercase()
            numbers = labels.is_in([level.lower() for level in self.levels]).cast(pl.Float64)
        else:
            numbers = recorded.clip(0).log1p() if self.is_logged else recorded
        return numbers.fill_null(self.unknown).to_numpy()
