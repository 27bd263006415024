"""Options that several analyses have in common."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from vesica import variants
from vesica.analysis import BaseOptions

# From Python, one name needs no brackets.
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
LayerName = Literal["expression", "mirna", "methylation", "copy_number"]


class ContrastOptions(BaseOptions):
    groups: str
    """A grouping; a score, taken per standard deviation; or `tissue`, for tumour against normal."""
    level: str | None = None
    """The class to test. By default the second of two, or each of several."""
    reference: str | None = None
    """The class to test against. By default the first of two, or all the others."""
    adjust: Names = Field(default_factory=list)
    """A clinical column, score or grouping to adjust for; repeat the flag for more."""

    @property
    def variant(self) -> str:
        return variants.combined(
            f"level {self.level}" if self.level else "",
            f"reference {self.reference}" if self.reference else "",
            f"adjusted for {', '.join(sorted(self.adjust))}" if self.adjust else "",
        )


class CallOptions(ContrastOptions):
    fdr: float = Field(default=0.05, gt=0, le=1)
    """The false discovery rate at which a feature is called up or down."""
    min_change: float | None = Field(default=None, ge=0)
    """The smallest change that is called: by default 1 (log2 fold change); 0.1 in methylation's
    beta; 0.2 in copy number; 0.5 in z-scores, and per standard deviation of a score."""


class SetSizeOptions(BaseOptions):
    min_size: int = Field(default=10, ge=1)
    """Sets with fewer measured genes are left out."""
    max_size: int = Field(default=500, ge=1)
    """Sets with more measured genes are left out."""
