"""A Cox signature of pairs of immune-related lncRNAs, chosen by a thousand repeats of the LASSO."""

from pathlib import Path

from pydantic import Field

from vesica.analysis import Result, Steps, workflow
from vesica_plugins.recipes.replay import Call, call
from vesica_plugins.recipes.signature_study import Scored, SignatureOptions, SignatureStudy
from vesica_plugins.recipes.study import STUDY_TABLES, Name
from vesica_plugins.selection.freezing import CutoffRule

CHECKPOINTS = ["CTLA4", "LAG3", "CD274", "PDCD1", "TIGIT", "LGALS9", "HAVCR2", "PDCD1LG2"]
DECONVOLUTIONS = ["xcell", "timer", "quantiseq", "mcp-counter", "epic", "cibersort"]
DRUGS = ["cisplatin", "gemcitabine", "methotrexate", "vinblastine", "doxorubicin"]


class Options(SignatureOptions):
    NEUTRAL = SignatureOptions.NEUTRAL | {"resampled_repeats"}

    name: Name = "lncrna-pairs"
    """The study's name, which begins that of all that it makes. Other --genes are added to it."""
    lncrnas: str = "biotype:lncRNA"
    """The candidates: a biotype or a collection of gene sets."""
    genes: str = "immport"
    """The collection of gene sets that a candidate must follow."""
    min_r: float = Field(0.4, ge=0, lt=1)
    """Its correlation with one of those genes must be above this."""
    correlation_p: float = Field(0.001, gt=0, le=1)
    """And its p-value below this."""
    fdr: float = Field(0.05, gt=0, le=1)
    """The false discovery rate of tumour against normal."""
    min_change: float = Field(1.5, ge=0)
    """The smallest log2 fold change there."""
    min_share: float = Field(0.2, ge=0, le=0.5)
    """A pair must be 1 in this share of the patients, and 0 in as many."""
    cox_p: float = Field(0.05, gt=0, le=1)
    """The LASSO takes the pairs whose Cox p-value is below this."""
    repeats: int = Field(1000, ge=1, le=10_000)
    """Repeats of the cross-validated LASSO."""
    resampled_repeats: int = Field(20, ge=1, le=10_000)
    """Its repeats within each rerun of the honest figure."""
    min_frequency: float = Field(0.1, ge=0, lt=1)
    """Keep the pairs that more than this share of the repeats selected."""
    cutoff: CutoffRule = "youden"
    """The cut-off between high and low risk; Youden's point is at one year."""


def recipe(o: Options, repeats: int) -> dict[str, Call]:
    related, differing, pairs, chosen = (
        f"{o.name}-{s}" for s in ("related", "degs", "prognostic", "lasso")
    )
    following = {"against": o.genes, "min_r": o.min_r, "max_p": o.correlation_p}
    calling = {"groups": "tissue", "fdr": o.fdr, "min_change": o.min_change}
    pairing = {"min_share": o.min_share, "max_p": o.cox_p, "endpoint": o.endpoint}
    repeating = {"repeats": repeats, "min_frequency": o.min_frequency, "seed": o.seed}
    fitting = {"cutoff": o.cutoff, "endpoint": o.endpoint}
    return {
        "co-expression": call("coexpression", genes=o.lncrnas, **following, name=related),
        "against normal": call("differential-filter", genes=related, **calling, name=differing),
        "pairs": call("gene-pairs", genes=differing, **pairing, name=pairs),
        "LASSO": call("lasso", genes=pairs, **repeating, endpoint=o.endpoint, name=chosen),
        "refit": call("cox-refit", genes=chosen, **fitting, name=f"{o.name}-rebuilt"),
    }


@workflow(tables=STUDY_TABLES)
def lncrna_pairs(steps: Steps, options: Options) -> Result:
    study = SignatureStudy(steps, options, Path(__file__).with_suffix(".toml"))
    fewer = min(options.repeats, options.resampled_repeats)
    built = study.rebuild(recipe(options, options.repeats), resampled=recipe(options, fewer))
    for scored in study.test("lncrna-pairs-15", built, roc="km"):
        scored.step(
            "each pair", "cox-filter", genes=scored.name, max_p=1, name=f"{scored.name}-terms"
        )
        _clinic(scored, options.endpoint)
        _treatment(scored)
    return study.result()


def _clinic(scored: Scored, endpoint: str) -> None:
    splits = scored.split("over-65", "stage-3-4", "t3-4", "node-positive")
    graded = ["sex", "stage", "t_stage", "n_stage", "m_stage"]
    scored.associate("clinic", ["event:os", "grade", *graded, *splits])
    scored.step("Cox", "cox-model", term=[scored.name, "age", *graded], endpoint=endpoint)
    beside = {"signature": [scored.name], "term": ["age", *graded], "horizon": ["1y"]}
    is_partial = "partial" in scored.validation.variant
    scored.step(
        "ROC beside the clinic", "compare-roc", **beside, endpoint=endpoint, partial=is_partial
    )


def _treatment(scored: Scored) -> None:
    # Where a method's reference was not brought, its published values stand in if imported.
    families = [m if scored.step(m, m) else f"imported:{m}" for m in DECONVOLUTIONS]
    scored.associate("immune cells", [f"{family}:*" for family in (*families, "cibersort-abs")])
    scored.associate("checkpoints", CHECKPOINTS)
    predicted = scored.step("IC50", "ic50")
    scored.associate("drugs", [f"ic50:{drug}" for drug in DRUGS], predicted)
