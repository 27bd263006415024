"""The options of a search."""

from typing import Literal

from pydantic import Field

from vesica.analysis import BaseOptions
from vesica.vocabulary import Endpoint
from vesica_plugins.selection.lists import Name


class Options(BaseOptions):
    name: Name = "discovered"
    """The frozen model's name. The best without covariates is NAME-genes."""
    endpoint: Endpoint = "os"
    """The endpoint."""
    genes: str = "all"
    """A collection of gene sets, COLLECTION:SET, biotype:protein_coding and the like, or `all`."""
    most_variable: int = Field(5000, ge=0, le=20_000)
    """Search this many of them, the most variable in each training set; 0 is all."""
    max_genes: int | None = Field(None, ge=1)
    """The most genes that the model may need."""
    platform: list[str] = Field(default_factory=list)
    """Keep to the genes and default covariates of this cohort. Its outcomes are not read."""
    clinical: bool = True
    """Try each learner with the clinical covariates too."""
    covariate: list[str] = Field(default_factory=list)
    """These baseline columns, in place of all but race and ethnicity."""
    score: list[str] = Field(default_factory=list)
    """A stored score, such as tmb, as one more covariate."""
    learner: list[str] = Field(default_factory=list)
    """Only these learners."""
    against: list[Literal["pyroptosis", "immune-pairs", "lncrna-pairs"]] = Field(
        default_factory=list
    )
    """Rerun this paper's recipe in the same folds."""
    folds: int = Field(5, ge=2, le=10)
    """Outer folds. Several cohorts are left out one at a time instead."""
    repeats: int = Field(5, ge=1, le=100)
    """Repeats of the outer folds."""
    shuffles: int = Field(0, ge=0, le=1000)
    """Run the search on this many shuffles of the outcomes too, with one repeat each."""
    seed: int = Field(0, ge=0)
    """The seed of every random step."""
