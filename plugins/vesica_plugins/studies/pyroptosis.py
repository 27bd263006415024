"""Pyroptosis subtypes by NMF, and a LASSO signature of the genes that differ between them.

Other genes make it a study of its own, which replaces nothing of the paper's and judges no claim:
--genes hallmark:HALLMARK_APOPTOSIS, or your own after `vesica load reference --file NAME=FILE`.
"""

from pathlib import Path
from typing import Any

from pydantic import Field

from vesica.analysis import Result, Step, Steps, workflow
from vesica_plugins.methods.lasso import Rule
from vesica_plugins.recipes.replay import Call, call
from vesica_plugins.recipes.signature_study import Scored, SignatureOptions, SignatureStudy
from vesica_plugins.recipes.study import STUDY_TABLES, Name
from vesica_plugins.selection.freezing import CutoffRule


class Options(SignatureOptions):
    name: Name = "pyroptosis"
    """The study's name, which begins that of all that it makes. Other --genes are added to it."""
    genes: str = "pyroptosis"
    """The genes to start from: a collection of gene sets, COLLECTION:SET, or a kept list."""
    cox_p: float = Field(0.05, gt=0, le=1)
    """Cluster on the genes whose Cox p-value is below this."""
    rank: int | None = Field(None, ge=2, le=20)
    """The number of subtypes; by default the rank survey chooses."""
    nmf_runs: int = Field(30, ge=2, le=1000)
    """Random starts of NMF for each rank."""
    fdr: float = Field(0.05, gt=0, le=1)
    """The false discovery rate of the genes that differ between subtypes."""
    min_change: float = Field(1.0, ge=0)
    """Their smallest log2 fold change."""
    rule: Rule = "min"
    """The LASSO's penalty."""
    cutoff: CutoffRule = "median"
    """The cut-off between high and low risk."""
    pathways: str = "kegg"
    """The gene sets for GSVA and over-representation."""
    checkpoints: str = "checkpoints"
    """The immune checkpoint genes."""


def recipe(o: Options) -> dict[str, Call]:
    prognostic, subtype, differing = (f"{o.name}-{s}" for s in ("prognostic", "subtype", "degs"))
    calling = {"fdr": o.fdr, "min_change": o.min_change}
    fitting = {"rule": o.rule, "cutoff": o.cutoff, "seed": o.seed, "endpoint": o.endpoint}
    return {
        "Cox filter": call(
            "cox-filter", genes=o.genes, max_p=o.cox_p, endpoint=o.endpoint, name=prognostic
        ),
        "subtypes": call(
            "nmf", genes=prognostic, rank=o.rank, runs=o.nmf_runs, seed=o.seed, name=subtype
        ),
        "DEGs": call("differential-filter", genes="all", groups=subtype, **calling, name=differing),
        "LASSO": call("lasso", genes=differing, **fitting, name=f"{o.name}-rebuilt"),
    }


@workflow(tables=STUDY_TABLES)
def pyroptosis(steps: Steps, options: Options) -> Result:
    study = SignatureStudy(steps, options, Path(__file__).with_suffix(".toml"))
    _against_normal(study, options)
    built = study.rebuild(recipe(options))
    cells = _explain_subtypes(study, options)
    for scored in study.test("pyroptosis-6", built):
        scored.associate("clinic", ["grade", *scored.split("t3-4", "t2-4")])
        scored.associate("checkpoints", [f"set:{options.checkpoints}"])
        for picture in ("pca", "tsne"):
            scored.step(picture, picture, groups=scored.name, name=f"{scored.name}-{picture}")
        if scored.is_training:
            _explain_score(scored, f"{options.name}-subtype", cells)
            study.merged_picture(scored.groups)
    return study.result()


def _against_normal(study: SignatureStudy, o: Options) -> None:
    compared: dict[str, Any] = {"groups": "tissue", "genes": o.genes}
    if o.has_other_subject:  # `differences` takes whole collections only
        name = f"{o.name}-against-normal"
        study.step("against normal", "differential-filter", o.train, **compared, name=name)
    else:
        study.step("against normal", "differences", o.train, **compared)


def _explain_subtypes(study: SignatureStudy, o: Options) -> Step:
    subtype, found = f"{o.name}-subtype", study.done("subtypes", o.train)

    def step(label: str, analysis: str, *needs: Step, **options: object) -> Step:
        return study.step(label, analysis, o.train, [found, *needs], **options)

    for endpoint in ("os", "dss", "pfs", "dfs"):
        options = {"signature": subtype, "endpoint": endpoint, "trained_on": [o.train]}
        step(f"subtypes, {endpoint}", "validate", **options)
    step("subtypes, PCA", "pca", groups=subtype, name=f"{subtype}-pca")
    gsva = step("GSVA", "pathway-scores", sets=o.pathways, method="gsva")
    step("subtypes, pathways", "association", gsva, of=subtype, against=f"{o.pathways}-gsva:*")
    cells = step("immune cells", "immune-ssgsea")
    step("subtypes, immune cells", "association", cells, of=subtype, against="immune-ssgsea:*")
    calling = {"groups": subtype, "fdr": o.fdr, "min_change": o.min_change}
    step("GO", "over-representation", sets=["go-bp", "go-cc", "go-mf"], **calling)
    step("KEGG", "over-representation", sets=o.pathways, **calling)
    return cells


def _explain_score(scored: Scored, subtype: str, cells: Step) -> None:
    clinic = ["age", "sex", "grade", "stage", "t_stage", "m_stage", "n_stage"]
    scored.step("Cox", "cox-model", term=[scored.name, *clinic])
    scored.step("Sankey", "sankey", groups=[subtype, scored.groups, "stage", "event:os"])
    scored.associate("subtype", [subtype])
    scored.associate("immune cells by risk", ["immune-ssgsea:*"], cells, method="pearson")
    scored.survival_by("joint survival", "tmb", scored.step("TMB", "tmb"))
    scored.step("waterfall", "mutations", groups=scored.name)
    scored.step("immunophenoscore", "ips")
    scored.associate("IPS", ["ips", "imported:tcia:*"])
    scored.step("CellMiner", "drug-correlation", signature=scored.name, partial=True)
