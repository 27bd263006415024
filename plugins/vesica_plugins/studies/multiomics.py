"""Two prognostic subtypes of muscle-invasive tumours, from an autoencoder over four layers.

The subtypes are described, learned by supervised classifiers on all layers and on each, and carried
to other cohorts by expression. They are chosen with the outcome, so the held-out separation is
reported beside the circular one.
"""

from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from vesica.analysis import Result, Step, Steps, workflow
from vesica.vocabulary import LAYERS
from vesica_plugins.classifiers.features import LayerName
from vesica_plugins.recipes.study import STUDY_TABLES, Name, Study, StudyOptions

from ._subtypes import cohorts_with, endpoints_of, note_patients

STAGE_II_TO_IV = "setting = 'mibc' and (stage is null or stage not in ('0', 'I'))"


class Options(StudyOptions):
    NEUTRAL: ClassVar[frozenset[str]] = StudyOptions.NEUTRAL | {"seeds", "honest_folds", "ihc"}

    name: Name = "multiomics"
    """The name of the study, its grouping and its expression classifier."""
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
    folds: int = 10
    """Folds in which the classifiers are compared."""
    repeats: int = 10
    """Their repeats for the classifier of all layers; the others have one."""
    sets: str = "hallmark"
    """The gene sets of the enrichment analysis."""
    marker: str = "KRT7"
    """The gene to set against the risk score."""
    ihc: str = "multiomics-ihc"
    """A cohort of clinical data alone, with the columns proportion, strength and risk."""


@workflow(tables=STUDY_TABLES)
def multiomics(steps: Steps, options: Options) -> Result:
    study = Study(steps, options, Path(__file__).with_suffix(".toml"))
    train, name, where = options.train, options.name, options.patients
    layers = options.layer or _layers(steps, train)
    network = options.model_dump(include={"hidden", "epochs", "max_p", "seed"}) | {
        "where": where,
        "layer": layers,
    }
    clusters = study.step(
        "clusters",
        "multiomics-clusters",
        train,
        **network,
        name=name,
        folds=options.honest_folds,
        seeds=options.seeds,
    )
    study.step(
        "printed loss",
        "multiomics-clusters",
        train,
        **network,
        name=f"{name}-as-printed",
        loss="as-printed",
        folds=0,
        seeds=1,
    )
    _describe(study, options, clusters)
    learning = options.model_dump(include={"top_genes", "top_others", "folds", "seed"})
    learning |= {"needs": clusters, "where": where, "groups": name, "repeats": 1}
    learned = _learn(study, options, layers, learning)
    others = [
        cohort
        for cohort in cohorts_with(study, where)
        if _carry(study, options, cohort, learned, learning)
    ]
    study.step(
        "shared markers", "shared-markers", [train, *others], clusters, where=where, groups=name
    )
    study.step(
        "pooled",
        "compare-groups",
        [train, *others],
        clusters,
        where=where,
        groups=name,
        reference="S1",
    )
    scored = study.step("IHC score", "ihc-score", options.ihc)
    study.step("IHC by risk", "association", options.ihc, scored, of=["ihc"], against=["risk"])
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


def _describe(study: Study, options: Options, clusters: Step) -> None:
    train, name = options.train, options.name
    given: dict[str, Any] = {"needs": clusters, "where": options.patients}
    study.step("survival", "validate", train, **given, signature=name, trained_on=[train])
    burden = study.step("mutation burden", "tmb", train)
    study.step(
        "clinical",
        "association",
        train,
        **given,
        of=[name],
        against=["clinical", *["tmb"] * bool(burden)],
    )
    given["groups"] = name
    study.step("mutations", "mutations", train, **given)
    study.step("cytobands", "cytobands", train, **given)
    family = "cibersort" if study.step("CIBERSORT", "cibersort", train) else "imported:cibersort"
    study.step("immune cells", "immune-groups", train, **given, family=[family])
    study.step("genes", "differences", train, **given, method="deseq2")
    study.step("enrichment", "gsea", train, **given, sets=[options.sets], seed=options.seed)
    study.step("methylation", "differences", train, **given, layer="methylation")
    note_patients(study, train, options.patients, name)


def _learn(study: Study, options: Options, layers: list[str], learning: dict[str, Any]) -> Step:
    """Returns the classifier of expression, which other cohorts can take."""
    train, name, where = options.train, options.name, options.patients
    joint = study.step(
        "all layers",
        "subtype-classifier",
        train,
        **learning | {"repeats": options.repeats},
        name=f"{name}-all",
        layer=layers,
    )
    study.step(
        "test survival",
        "validate",
        train,
        joint,
        where=where,
        signature=f"{name}-all-test",
        trained_on=[train],
    )
    for layer in sorted(set(layers) - {"expression"}):
        study.step(
            f"{layer} alone",
            "subtype-classifier",
            train,
            **learning,
            name=f"{name}-{layer}",
            layer=[layer],
        )
    alone = study.step(
        "expression alone", "subtype-classifier", train, **learning, name=f"{name}-expression"
    )
    risk = study.step(
        "risk score", "classify", train, alone, where=where, classifier=f"{name}-expression"
    )
    study.step(
        "marker",
        "association",
        train,
        risk,
        where=where,
        of=[f"{name}-expression:s2"],
        against=[options.marker],
        method="pearson",
    )
    return alone


def _carry(
    study: Study, options: Options, cohort: str, learned: Step, learning: dict[str, Any]
) -> Step:
    """As in the paper, the classifier is fitted again on those of its genes that a cohort has."""
    name, where, own = options.name, options.patients, f"{options.name}-for-{cohort}"
    refitted = study.step(
        f"classifier for {cohort}",
        "subtype-classifier",
        options.train,
        **learning | {"needs": learned},
        name=own,
        measured_in=cohort,
    )
    calls = study.step(
        "subtypes", "classify", cohort, refitted, where=where, classifier=own, name=name
    )
    endpoint = "os" if "os" in endpoints_of(study, cohort) else "dss"
    study.step(
        "survival",
        "validate",
        cohort,
        calls,
        where=where,
        signature=name,
        endpoint=endpoint,
        trained_on=[options.train],
    )
    note_patients(study, cohort, where, name)
    return calls
