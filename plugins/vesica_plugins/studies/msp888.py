"""MSP888: three subtypes of non-muscle-invasive tumours, a deep classifier and the benefit of BCG.

Consensus clusters of the training cohort are named by their marker genes and learned by a network,
which then subtypes the other cohorts. The paper gives neither its genes nor its weights, so the
classifier exists rebuilt only.
"""

from pathlib import Path
from typing import Any, ClassVar

from pydantic import Field

from vesica.analysis import Result, Step, Steps, workflow
from vesica.errors import NotApplicableError
from vesica_plugins.recipes.study import STUDY_TABLES, Name, Study, StudyOptions

from ._subtypes import cohorts_with, column_among, endpoints_of, note_factors, note_patients

# The genes by which the paper describes each subtype; a minus marks one that is low.
SUBTYPES = {
    "EP": "FGFR3 FANCB -B2M -HLA-B -HLA-DPA1 -HLA-DQA1 -HLA-DRA",
    "REC.BCG+": "NOTCH1 CCND1 CD44 MMP7 WNT10A ITGA3 TGFBR2 -FGFR3",
    "DP.BCG+": "FOXM1 TOP2A CCNB1 CCNB2 CDC25A",
}
GENES = sorted({gene.removeprefix("-") for genes in SUBTYPES.values() for gene in genes.split()})
# For each endpoint, the subtype that the paper sets against the other two.
AT_RISK = {"pfs": ("DP.BCG+", "dp-bcg"), "rfs": ("REC.BCG+", "rec-bcg")}
# Other classes to compare the subtypes with, as UROMOL's tables spell their columns.
CLASSES = {
    "lund": ["LundTax"],
    "uromol": ["UROMOL2016_classification"],
    "eortc": ["EORTC_risk", "EORTC risk score", "EORTC_risk_score_NMIBC", "EORTC"],
    "cis": ["CIS in disease course", "CIS_in_disease_course_ori", "Concomitant_CIS", "CIS"],
}
# The clinical rows of the paper's Table 1: who is exposed, and who is the reference.
FACTORS = {
    "female": ("sex = 'female'", "sex = 'male'"),
    "over 65": ("age > 65", "age <= 65"),
    "T1": ("t_stage = 'T1'", "t_stage = 'Ta'"),
}


class Options(StudyOptions):
    # Trained elsewhere, it is not the paper's classifier.
    NEUTRAL: ClassVar[frozenset[str]] = (StudyOptions.NEUTRAL - {"train"}) | {"sets", "regulons"}

    name: Name = "msp888"
    """The name of the study, its classifier and its grouping."""
    train: str = "gse13507"
    """The cohort to find the subtypes in."""
    patients: str = "setting = 'nmibc'"
    """The patients of each cohort to use, as an SQL condition."""
    min_sd: float = 0.9
    """Cluster on the genes whose standard deviation is above this."""
    resamples: int = 1000
    """Subsamples of the consensus clustering."""
    max_p: float = 0.001
    """A marker's p-value is below this."""
    top: int = 200
    """Markers of each subtype, up and again down."""
    hidden: list[int] = Field(default=[600, 300, 100, 300, 600])
    """The size of a hidden layer; repeat it for each."""
    epochs: int = 1000
    """Epochs as an autoencoder, and again as a classifier."""
    sets: list[str] = Field(default=["hallmark", "reactome"])
    """A collection of pathways; may be repeated."""
    regulons: str = "trrust"
    """The signed regulons that give the activation z-scores."""
    min_genes: int = 1000
    """The recipe selects from a transcriptome: it skips a training cohort with fewer genes."""


@workflow(tables=STUDY_TABLES)
def msp888(steps: Steps, options: Options) -> Result:
    study = Study(steps, options, Path(__file__).with_suffix(".toml"))
    train, name, where = options.train, options.name, options.patients
    clusters = study.step(
        "clusters",
        "consensus-clusters",
        train,
        _has_genes(steps, options),
        where=where,
        name=f"{name}-clusters",
        min_sd=options.min_sd,
        resamples=options.resamples,
        seed=options.seed,
        label=[f"{subtype}={genes}" for subtype, genes in SUBTYPES.items()],
    )
    found: dict[str, Any] = {"needs": clusters, "where": where, "groups": f"{name}-clusters"}
    for endpoint in AT_RISK:
        study.step(
            endpoint,
            "validate",
            train,
            clusters,
            where=where,
            signature=f"{name}-clusters",
            endpoint=endpoint,
            trained_on=[train],
        )
    study.step("markers", "markers", train, **found, max_p=options.max_p, top=options.top)
    study.step("pathways", "over-representation", train, **found, sets=options.sets)
    study.step("pathway network", "pathway-network", train, **found, sets=options.sets)
    study.step("regulators", "regulons", train, **found, sets=options.regulons)
    _describe(study, options, train, f"{name}-clusters", clusters)
    training = found | options.model_dump(include={"max_p", "top", "hidden", "epochs", "seed"})
    network = study.step("network", "network-classifier", train, **training, name=name)
    others = cohorts_with(study, where)
    for cohort in others:
        calls = _classify(study, options, cohort, network, training)
        _outcomes(study, options, cohort, calls)
        _describe(study, options, cohort, name, calls)
    for endpoint in AT_RISK if others else ():
        study.step(
            f"{endpoint} pooled",
            "compare-groups",
            others,
            network,
            where=where,
            groups=name,
            reference="EP",
            endpoint=endpoint,
        )
    for cohort, endpoint in (("uromol", "pfs"), ("gse5479", "rfs")):
        note_factors(study, cohort, where, endpoint, FACTORS)
    return study.result()


def _has_genes(steps: Steps, options: Options) -> Step:
    try:
        genes = len(steps.library.cohort(options.train).layer().features)
    except NotApplicableError as error:
        return Step("", options.train, skipped=str(error))
    reason = f"{options.train} has only {genes:,} genes here: choose another cohort with --train."
    return Step("", options.train, skipped=reason if genes < options.min_genes else None)


def _classify(
    study: Study, options: Options, cohort: str, network: Step, training: dict[str, Any]
) -> Step:
    """A platform with too few of the genes gets a network of its own, on those that it has."""
    calling: dict[str, Any] = {"where": options.patients, "name": options.name}
    calling["against_rest"] = [subtype for subtype, _ in AT_RISK.values()]
    calls = study.step("subtypes", "classify", cohort, network, classifier=options.name, **calling)
    if calls or not network:
        return calls
    own = f"{options.name}-for-{cohort}"
    narrower = study.step(
        f"network for {cohort}",
        "network-classifier",
        options.train,
        **training,
        name=own,
        measured_in=cohort,
    )
    return study.step("subtypes", "classify", cohort, narrower, classifier=own, **calling)


def _outcomes(study: Study, options: Options, cohort: str, calls: Step) -> None:
    name, where = options.name, options.patients
    endpoints = endpoints_of(study, cohort)
    for endpoint in [e for e in AT_RISK if e in endpoints] or endpoints:
        given: dict[str, Any] = {"needs": calls, "where": where, "endpoint": endpoint}
        study.step(endpoint, "validate", cohort, **given, signature=name)
        if endpoint in AT_RISK:
            one = f"{name}:{AT_RISK[endpoint][1]}-or-not"
            study.step(
                f"{endpoint} Cox",
                "validate",
                cohort,
                **given,
                signature=one,
                trained_on=[options.train],
                adjust=["t_stage"],
            )
            study.step(f"{endpoint} by BCG", "treatment-benefit", cohort, **given, groups=name)


def _describe(study: Study, options: Options, cohort: str, groups: str, calls: Step) -> None:
    given: dict[str, Any] = {"needs": calls, "where": options.patients}
    published = [
        name
        for name in ("base47", "uromol-2021")
        if study.step(name, "classify", cohort, **given, classifier=name)
    ]
    columns = [
        column_among(study.steps.library.cohort(cohort), names)
        for names in CLASSES.values()
        if calls
    ]
    against = ["t_stage", "grade", *published, *filter(None, columns)]
    study.step("agreement", "agreement", cohort, **given, groups=groups, against=against)
    study.step("genes", "association", cohort, **given, of=[groups], against=GENES)
    note_patients(study, cohort, options.patients, groups, CLASSES)
