"""A LASSO signature of pairs of immune genes, and what it says of immunity and immunotherapy."""

from pathlib import Path

from pydantic import Field

from vesica.analysis import Result, Steps, workflow
from vesica_plugins.methods.lasso import Rule
from vesica_plugins.recipes.replay import Call, call
from vesica_plugins.recipes.signature_study import Scored, SignatureOptions, SignatureStudy
from vesica_plugins.recipes.study import STUDY_TABLES, Name
from vesica_plugins.selection.freezing import CutoffRule

CHECKPOINTS = ["PDCD1", "CD274", "CTLA4", "LAG3", "BTLA", "HAVCR2"]
ESTIMATES = ["estimate:stromal", "estimate:immune", "estimate:purity"]
# The paper does not give its six rivals, so those that come with vesica stand in.
RIVALS = [
    "immune-pairs-29",
    "lncrna-pairs-15",
    "pyroptosis-6",
    "ferroptosis-6",
    "anoikis-3",
    "amino-acids-16",
]


class Options(SignatureOptions):
    NEUTRAL = SignatureOptions.NEUTRAL | {"pathways", "rival"}

    name: Name = "immune-pairs"
    """The study's name, which begins that of all that it makes. Other --genes are added to it."""
    genes: str = "immport"
    """The collection of gene sets whose genes are paired."""
    biotype: str = "protein_coding"
    """Pair genes of this biotype, or with "" of any. Our filter, and not the paper's."""
    most_variable: int = Field(100, ge=0)
    """Pair only the most variable genes, a filter that the paper implies; 0 pairs them all."""
    min_share: float = Field(0.2, ge=0, le=0.5)
    """A pair must be 1 in this share of the patients, and 0 in as many."""
    cox_p: float = Field(0.05, gt=0, le=1)
    """The LASSO takes the pairs whose Cox p-value is below this."""
    rule: Rule = "min"
    """The LASSO's penalty."""
    cutoff: CutoffRule = "youden"
    """The cut-off between high and low risk."""
    horizon: str = "1y"
    """The time of the ROC curve that gives Youden's point."""
    pathways: str = "kegg"
    """The gene sets for GSEA, beside GO."""
    rival: list[str] = Field(default=RIVALS, min_length=1)
    """A signature to compare with; repeat the flag for more."""


def recipe(o: Options) -> dict[str, Call]:
    pairs = f"{o.name}-prognostic"
    pairing = {"most_variable": o.most_variable, "min_share": o.min_share, "max_p": o.cox_p}
    fitting = {"rule": o.rule, "cutoff": o.cutoff, "horizon": o.horizon, "seed": o.seed}
    return {
        "pairs": call(
            "gene-pairs",
            genes=o.genes,
            biotype=o.biotype,
            **pairing,
            endpoint=o.endpoint,
            name=pairs,
        ),
        "LASSO": call(
            "lasso", genes=pairs, **fitting, endpoint=o.endpoint, name=f"{o.name}-rebuilt"
        ),
    }


@workflow(tables=STUDY_TABLES)
def immune_pairs(steps: Steps, options: Options) -> Result:
    study = SignatureStudy(steps, options, Path(__file__).with_suffix(".toml"))
    built = study.rebuild(recipe(options))
    for scored in study.test("immune-pairs-30", built, roc="km"):
        _clinic(scored)
        _immunity(scored)
        compared = {"signature": [scored.name, *options.rival], "endpoint": options.endpoint}
        scored.step("rivals", "compare-roc", **compared, partial=bool(scored.validation.variant))
        if scored.is_training:
            gsea = {"groups": scored.name, "seed": options.seed}
            scored.step("GSEA, GO", "gsea", sets=["go-bp", "go-cc", "go-mf"], **gsea)
            scored.step("GSEA, KEGG", "gsea", sets=options.pathways, **gsea)
    return study.result()


def _clinic(scored: Scored) -> None:
    age, stage, t, n = scored.split("over-69", "stage-3-4", "t3-4", "node-positive")
    scored.associate("clinic", [age, "sex", stage, t, n, "m_stage"])
    scored.step("Cox", "cox-model", term=[scored.name, age, "sex", stage, t, "m_stage", n])
    for name in (age, stage, t):
        scored.survival_by(f"subgroups by {name}", name)
    if not scored.is_training:
        scored.associate("response", ["responder"])


def _immunity(scored: Scored) -> None:
    # Without the LM22 file, published fractions stand in where they were imported.
    family = "cibersort" if scored.step("CIBERSORT", "cibersort") else "imported:cibersort"
    scored.associate("immune cells", [f"{family}:*"])
    scored.step("radar", "immune-groups", groups=scored.name, family=[family])
    scored.associate("checkpoints", CHECKPOINTS, method="pearson")
    estimate = scored.step("ESTIMATE", "estimate")
    scored.associate("microenvironment", ESTIMATES, estimate, method="pearson")
    for score in ESTIMATES[:2]:
        scored.step(f"survival by {score}", "validate", estimate, signature=score)
    tmb = scored.step("TMB", "tmb")
    scored.associate("TMB by risk", ["tmb"], tmb, method="pearson")
    scored.step("survival by tmb", "validate", tmb, signature="tmb")
