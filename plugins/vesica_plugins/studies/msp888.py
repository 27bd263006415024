"""MSP888: three subtypes of non-muscle-invasive tumours, a deep classifier and the benefit of BCG.

Consensus clusters of the training cohort are named by their marker genes and learned by a network,
which then subtypes the other cohorts. The paper gives neither its genes nor its weights, so the
classifier exists rebuilt only.
"""

from functools import partial
from pathlib import Path
from typing import ClassVar

from pydantic import Field

from vesica.analysis import Result, Step, Steps, workflow
from vesica.errors import NotApplicableError
from vesica_plugins.recipes.study import STUDY_TABLES, Name, Study, StudyOptions

from ._subtypes import cohorts_with, column_among, endpoints_of, note_patients, on, picked

# The genes by which the paper describes each subtype; a minus marks one that is low.
SUBTYPES = {
    "EP": "FGFR3 FANCB -B2M -HLA-B -HLA-DPA1 -HLA-DQA1 -HLA-DRA",
    "REC.BCG+": "NOTCH1 CCND1 CD44 MMP7 WNT10A ITGA3 TGFBR2 -FGFR3",
    "DP.BCG+": "FOXM1 TOP2A CCNB1 CCNB2 CDC25A",
}
GENES = sorted({gene.removeprefix("-") for genes in SUBTYPES.values() for gene in genes.split()})
# For each endpoint, the subtype that the paper sets against the other two.
AT_RISK = {"pfs": "DP.BCG+", "rfs": "REC.BCG+"}
# Other classes to compare the subtypes with, as UROMOL's tables spell their columns.
CLASSES = {
    "lund": ["LundTax"],
    "uromol": ["UROMOL2016_classification"],
    "eortc": ["EORTC_risk", "EORTC risk score", "EORTC_risk_score_NMIBC", "EORTC"],
    "cis": ["CIS in disease course", "CIS_in_disease_course_ori", "Concomitant_CIS", "CIS"],
}
# The clinical rows of the paper's Table 1, and its cohorts.
FACTORS = {"is-t1": "t_stage = 'T1'", "is-female": "sex = 'female'", "is-over-65": "age > 65"}
TABLE_1 = {"uromol": "pfs", "gse5479": "rfs"}


class Options(StudyOptions):
    NEUTRAL: ClassVar[frozenset[str]] = StudyOptions.NEUTRAL | {"sets", "regulons"}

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
    o, groups = options, f"{options.name}-clusters"
    labels = [f"{subtype}={genes}" for subtype, genes in SUBTYPES.items()]
    finding = picked(o, "min_sd", "resamples", "seed") | {"name": groups, "label": labels}
    first = on(study, o.train, o.patients, _has_genes(steps, o))
    clusters = first("clusters", "consensus-clusters", **finding)
    step = on(study, o.train, o.patients, clusters)
    for endpoint in AT_RISK:
        step(endpoint, "validate", signature=groups, endpoint=endpoint, trained_on=[o.train])
    step("markers", "markers", groups=groups, max_p=o.max_p, top=o.top)
    step("pathways", "over-representation", groups=groups, sets=o.sets)
    step("pathway network", "pathway-network", groups=groups, sets=o.sets)
    step("regulators", "regulons", groups=groups, sets=o.regulons)
    _describe(study, o, o.train, groups, clusters)
    training = picked(o, "max_p", "top", "hidden", "epochs", "seed") | {"groups": groups}
    learn = partial(step, analysis="network-classifier", **training)
    network, others = learn("network", name=o.name), cohorts_with(study, o.patients)
    for cohort in others:
        classify = partial(on(study, cohort, o.patients), "subtypes", "classify", name=o.name)
        calls = classify(network, classifier=o.name)
        if network and not calls:
            # A platform with too few of the genes gets a network on those that it has.
            own = f"{o.name}-for-{cohort}"
            calls = classify(learn(own, name=own, measured_in=cohort), classifier=own)
        _outcomes(study, o, cohort, calls)
        _describe(study, o, cohort, o.name, calls)
    pool = on(study, others, o.patients, network)
    for endpoint in AT_RISK if others else ():
        pool(
            f"{endpoint} pooled", "compare-groups", groups=o.name, reference="EP", endpoint=endpoint
        )
    for cohort in sorted(set(TABLE_1) & set(study.others())):
        step = on(study, cohort, o.patients)
        known = [
            name for name, test in FACTORS.items() if step(name, "condition", name=name, test=test)
        ]
        step("factors", "cox-model", term=known or list(FACTORS), endpoint=TABLE_1[cohort])
    return study.result()


def _has_genes(steps: Steps, o: Options) -> Step:
    try:
        genes = len(steps.library.cohort(o.train).layer().features)
    except NotApplicableError as error:
        return Step("", o.train, skipped=str(error))
    reason = f"{o.train} has only {genes:,} genes here: choose another cohort with --train."
    return Step("", o.train, skipped=reason if genes < o.min_genes else None)


def _outcomes(study: Study, o: Options, cohort: str, calls: Step) -> None:
    step, endpoints = on(study, cohort, o.patients, calls), endpoints_of(study, cohort)
    for endpoint in [e for e in AT_RISK if e in endpoints] or endpoints:
        step(endpoint, "validate", signature=o.name, endpoint=endpoint)
        if endpoint in AT_RISK:
            at_risk = f"\"{o.name}\" = '{AT_RISK[endpoint]}'"
            terms = {f"{o.name}-{endpoint}-risk": at_risk, "is-t1": FACTORS["is-t1"]}
            for name, test in terms.items():
                step(name, "condition", name=name, test=test)
            step(f"{endpoint} Cox", "cox-model", term=list(terms), endpoint=endpoint)
            step(f"{endpoint} by BCG", "treatment-benefit", groups=o.name, endpoint=endpoint)


def _describe(study: Study, o: Options, name: str, groups: str, calls: Step) -> None:
    step = on(study, name, o.patients, calls)
    against = [c for c in ("base47", "uromol-2021") if step(c, "classify", classifier=c)]
    if calls:
        cohort = study.steps.library.cohort(name)
        against += filter(None, (column_among(cohort, names) for names in CLASSES.values()))
    step("agreement", "agreement", groups=groups, against=[*against, "t_stage", "grade"])
    step("shares", "association", of=[groups], against=[*against, "t_stage", "grade", "event:pfs"])
    step("genes", "association", of=[groups], against=GENES)
    note_patients(study, name, o.patients, groups, CLASSES)
