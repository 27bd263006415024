"""Two prognostic subtypes of muscle-invasive tumours, from an autoencoder over four layers.

The subtypes are described, learned by supervised classifiers on all layers and on each, and carried
to other cohorts by expression. They are chosen with the outcome, so the held-out separation is
reported beside the circular one.
"""

from functools import partial
from pathlib import Path
from typing import ClassVar, Literal, get_args

from pydantic import Field

from vesica.analysis import Result, Step, Steps, workflow
from vesica.vocabulary import LAYERS
from vesica_plugins.classifiers.features import LayerName
from vesica_plugins.methods.classifiers import Supervised
from vesica_plugins.recipes.study import STUDY_TABLES, Name, Study, StudyOptions

from ._subtypes import cohorts_with, endpoints_of, note_patients, on, picked

STAGE_II_TO_IV = "setting = 'mibc' and (stage is null or stage not in ('0', 'I'))"
# The paper's markers are those that its training cohort shares with these two.
MARKER_COHORTS = ("gse48277", "gse48277-gpl14951")
# Beside --sets, for the genes of the differing probes.
METHYLATION_SETS = ("go-bp", "go-cc", "go-mf", "kegg", "reactome")


class Options(StudyOptions):
    NEUTRAL: ClassVar[frozenset[str]] = StudyOptions.NEUTRAL | {"seeds", "honest_folds", "ihc"}

    name: Name = "multiomics"
    """The name of the study and of its grouping in each cohort."""
    train: str = "tcga-blca"
    """The cohort to find the subtypes in."""
    patients: str = STAGE_II_TO_IV
    """The patients of each cohort to use, as an SQL condition."""
    layer: list[LayerName] = Field(default_factory=list)
    """A layer; may be repeated. By default all, with copy number from the segments if possible."""
    hidden: list[int] = Field(default=[500, 100, 500])
    """The size of a hidden layer; repeat it for each."""
    epochs: int = 10
    """Epochs of the autoencoder."""
    max_p: float = 0.05
    """Cluster on the bottleneck's units whose Cox p is below this."""
    honest_folds: int = 5
    """Folds of the held-out separation."""
    seeds: int = 5
    """How many seeds to compare the clusters across."""
    top_genes: int = 100
    """Features that a classifier selects from expression."""
    top_others: int = 50
    """Features that it selects from each other layer."""
    algorithm: list[Supervised] = Field(default=list(get_args(Supervised)))
    """A classifier to try; may be repeated."""
    folds: int = 10
    """Folds in which the classifiers are compared."""
    repeats: int = 10
    """Their repeats for the classifier of all layers; the others have one."""
    min_probability: float = 0.5
    """A call with a lower probability is `unclassified`; the paper calls everyone."""
    method: Literal["deseq2", "limma"] = "deseq2"
    """The test of differential expression."""
    sets: str = "hallmark"
    """The gene sets of the enrichment analysis."""
    marker: str = "KRT7"
    """The gene to set against the risk score."""
    ihc: str = "multiomics-ihc"
    """A cohort of clinical data alone, with the columns proportion, strength and risk."""


@workflow(tables=STUDY_TABLES)
def multiomics(steps: Steps, options: Options) -> Result:
    study = Study(steps, options, Path(__file__).with_suffix(".toml"))
    o, layers = options, options.layer or _layers(steps, options.train)
    network = picked(o, "hidden", "epochs", "max_p", "seed") | {"layer": layers}
    encode = partial(on(study, o.train, o.patients), analysis="multiomics-clusters", **network)
    clusters = encode("clusters", name=o.name, folds=o.honest_folds, seeds=o.seeds)
    encode("printed loss", name=f"{o.name}-as-printed", loss="as-printed", folds=0, seeds=1)
    _describe(study, o, clusters)

    step = on(study, o.train, o.patients, clusters)
    learning = picked(o, "algorithm", "top_genes", "top_others", "folds", "min_probability", "seed")
    learn = partial(step, analysis="subtype-classifier", groups=o.name, repeats=1, **learning)
    joint = learn("all layers", name=f"{o.name}-all", layer=layers, repeats=o.repeats)
    step("test survival", "validate", joint, signature=f"{o.name}-all-test", trained_on=[o.train])
    for layer in layers:
        learn(f"{layer} alone", name=f"{o.name}-{layer}", layer=[layer])
    risk = step("risk score", "classify", classifier=f"{o.name}-expression")
    pair = {"of": [f"{o.name}-expression:s2"], "against": [o.marker]}
    step("marker", "association", risk, **pair, method="pearson")

    others = cohorts_with(study, o.patients)
    for cohort in others:
        # As in the paper, it is fitted again on those of its genes that the cohort has.
        own = f"{o.name}-for-{cohort}"
        there = on(study, cohort, o.patients, learn(own, name=own, measured_in=cohort))
        calls = there("subtypes", "classify", classifier=own, name=o.name)
        endpoint = "os" if "os" in endpoints_of(study, cohort) else "dss"
        there(
            "survival", "validate", calls, signature=o.name, endpoint=endpoint, trained_on=[o.train]
        )
        note_patients(study, cohort, o.patients, o.name)
    classified = [cohort for cohort in others if study.done("subtypes", cohort)]
    pool = partial(on(study, [o.train, *classified], o.patients, clusters), groups=o.name)
    if set(MARKER_COHORTS) <= set(classified):
        theirs = on(study, [o.train, *MARKER_COHORTS], o.patients, clusters)
        theirs("shared markers", "shared-markers", groups=o.name)
    else:
        pool("shared markers, in other cohorts", "shared-markers")
    pool("pooled", "compare-groups", reference="S1", trained_on=[o.train])
    scored = study.step("IHC score", "ihc-score", o.ihc)
    study.step("IHC by risk", "association", o.ihc, scored, of=["ihc"], against=["risk"])
    return study.result()


def _layers(steps: Steps, train: str) -> list[str]:
    if train not in steps.library.cohorts:
        return []
    cohort = steps.library.cohort(train)
    layers = [layer for layer in LAYERS if layer in cohort.layers]
    has_segments = "segments" in cohort.frame("assay_samples")["assay"]
    if has_segments and steps.library.catalogue.genes["start_position"].count():
        return [*(layer for layer in layers if layer != "copy_number"), "segments"]
    return layers


def _describe(study: Study, o: Options, clusters: Step) -> None:
    step = on(study, o.train, o.patients, clusters)
    step("survival", "validate", signature=o.name, trained_on=[o.train])
    burden = ["tmb"] if study.step("mutation burden", "tmb", o.train) else []
    step("clinical", "association", of=[o.name], against=["clinical", *burden])
    step("mutations", "mutations", groups=o.name)
    step("cytobands", "cytobands", groups=o.name)
    cells = "cibersort" if study.step("CIBERSORT", "cibersort", o.train) else "imported:cibersort"
    step("immune cells", "immune-groups", groups=o.name, family=[cells])
    step("genes", "differences", groups=o.name, method=o.method)
    step("enrichment", "gsea", groups=o.name, sets=[o.sets], seed=o.seed)
    step("methylation", "differences", groups=o.name, layer="methylation")
    loaded = [sets for sets in METHYLATION_SETS if sets in study.steps.library.resources]
    enriching = {"layer": "methylation", "sets": list(dict.fromkeys([*loaded, o.sets]))}
    step("methylated genes", "over-representation", groups=o.name, **enriching)
    note_patients(study, o.train, o.patients, o.name)
