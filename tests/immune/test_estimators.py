"""The registered estimators, on simulated references and planted mixtures."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from vesica.api.report import write_report
from vesica.catalogue import Catalogue
from vesica.dataset import Resource
from vesica.errors import NotApplicableError, VesicaError
from vesica.report.selection import Selection
from vesica.store.reference import write_resource
from vesica.tables import SAMPLE_SCORES
from vesica.vocabulary import LOG2_CPM, LOG2_TPM
from vesica_plugins.analyses.cibersort import CIBERSORT_FITS, cibersort
from vesica_plugins.analyses.epic import epic
from vesica_plugins.analyses.estimate import estimate
from vesica_plugins.analyses.immune_groups import IMMUNE_GROUPS, immune_groups
from vesica_plugins.analyses.immune_ssgsea import immune_ssgsea
from vesica_plugins.analyses.ips import ips
from vesica_plugins.analyses.mcp_counter import mcp_counter
from vesica_plugins.analyses.quantiseq import quantiseq
from vesica_plugins.analyses.timer import timer
from vesica_plugins.analyses.xcell import IMMUNE, STROMA, xcell
from vesica_plugins.immune.results import IMMUNE_MARKERS
from vesica_plugins.score_families import UNSCORED, member_names

RNG = np.random.default_rng(0)
GENES = [f"G{i}" for i in range(10_000)]
CELLS = ["Bcells", "T.cells.CD4", "Tregs", "Macrophages"]
MARKERS = {cell: GENES[30 * i : 30 * i + 30] for i, cell in enumerate(CELLS)}
SIGNATURE_GENES = GENES[:120]

PROFILES = np.repeat(RNG.lognormal(3, 1, (len(GENES), 1)), 5, axis=1)  # the last is the tumour
PROFILES[:120] = RNG.uniform(0, 2, (120, 5)) * [1, 1, 1, 1, 0]
PROFILES[np.arange(120), np.arange(120) // 30] = RNG.uniform(200, 600, 120)
PROFILES *= 1e6 / PROFILES.sum(axis=0)
SHARES = RNG.dirichlet([2, 2, 4, 2, 8], 16).T
NOISE = np.vstack([np.ones((120, 16)), RNG.lognormal(0, 0.1, (len(GENES) - 120, 16))])
LOGGED = np.log2(PROFILES @ SHARES * NOISE + 1)


def wide(values, columns, genes=GENES):
    return pl.DataFrame(values, columns, orient="row").with_columns(gene=pl.Series(genes))


def sets(members):
    rows = [(name, gene) for name, genes in members.items() for gene in genes]
    return pl.DataFrame(rows, ["gene_set", "gene"], orient="row")


def listed(genes):
    return pl.DataFrame({"gene": genes})


XCELLS = [*IMMUNE, *STROMA]
SIGNATURE = wide(PROFILES[:120, :4], CELLS, SIGNATURE_GENES)
TABLES = {
    "immune-cells": sets(MARKERS),
    "mcp-counter": sets(MARKERS).rename({"gene_set": "cell_type"}),
    "estimate": sets({"StromalSignature": GENES[:30], "ImmuneSignature": GENES[30:60]}),
    "estimate-genes": listed(GENES),
    "lm22": SIGNATURE,
    "quantiseq": SIGNATURE,
    "quantiseq-scaling": pl.DataFrame({"cell_type": CELLS, "scaling": [1.0] * 4}),
    "quantiseq-noisy": listed(["G0"]),
    "quantiseq-aberrant": listed(["G1"]),
    "epic": wide(PROFILES[:, :4], CELLS),
    "epic-variability": wide(PROFILES[:, :4] / 5, CELLS),
    "epic-genes": listed(SIGNATURE_GENES),
    "timer": wide(
        np.log2(np.tile(PROFILES, 3) * RNG.lognormal(0, 0.1, (len(GENES), 15)) + 1),
        [cell + repeat for repeat in ("", " (2)", " (3)") for cell in (*CELLS, "NK")],
    ),
    "timer-genes": listed(SIGNATURE_GENES),
    "xcell": sets({f"{cell}%x%1": GENES[30 * i : 30 * i + 30] for i, cell in enumerate(XCELLS)}),
    "xcell-genes": listed(GENES),
    "xcell-spillover-rnaseq": wide(np.eye(13), XCELLS, XCELLS).rename({"gene": "cell_type"}),
    "xcell-calibration-rnaseq": pl.DataFrame({"cell_type": XCELLS[::-1], "V2": 1.0, "V3": 0.5}),
    "ips": pl.DataFrame(
        {
            "gene": ["G0", "G30", "G60", "G61", "G90"],
            "factor": ["B2M", "PD-1", "Act CD8", "Act CD8", "Treg"],
            "class": ["MHC", "CP", "EC", "EC", "SC"],
            "weight": [1, -1, 1, 1, -1],
        }
    ),
}
CATALOGUE = Catalogue(pl.DataFrame({"symbol": GENES, "biotype": "protein_coding"}))
ESTIMATORS = [immune_ssgsea, estimate, mcp_counter, quantiseq, xcell, ips, cibersort, epic, timer]


def name_of(value):
    return value.function.__name__ if hasattr(value, "function") else None


def run(estimator, cohort):
    return estimator(cohort, **({"permutations": 19} if estimator is cibersort else {}))


@pytest.fixture
def mixed(cohort_of):
    def build(values=LOGGED, unit=LOG2_TPM, genes=GENES, **tables):
        return cohort_of(genes, values, unit, TABLES | tables, CATALOGUE)

    return build


def test_cibersort_gives_shares_of_the_immune_cells_and_their_amount(mixed, scores_in):
    result = run(cibersort, mixed())
    scores = scores_in(result)
    found = [scores[name] for name in member_names("cibersort", CELLS)]
    assert_allclose(found, SHARES[:4] / SHARES[:4].sum(axis=0), atol=1e-3)
    assert np.corrcoef(result.tables[CIBERSORT_FITS]["absolute_score"], 1 - SHARES[4])[0, 1] > 0.8
    assert_array_equal(scores["cibersort-p"], 0.05)


def test_quantiseq_gives_shares_of_all_cells_without_its_unreliable_genes(mixed, scores_in):
    values = LOGGED.copy()
    values[:2] = 10
    assert_allclose(list(scores_in(quantiseq(mixed(values))).values()), SHARES, atol=0.01)


def test_epic_counts_a_macrophage_as_holding_more_rna(mixed, scores_in):
    cells = SHARES / np.array([[0.4016], [0.4], [0.4], [1.4196], [0.4]])
    assert_allclose(list(scores_in(epic(mixed())).values()), cells / cells.sum(axis=0), atol=0.005)


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (timer, "timer:bcells"),
        (xcell, "xcell:b-cells"),
        (mcp_counter, "mcp-counter:bcells"),
        (immune_ssgsea, "immune-ssgsea:bcells"),
        (estimate, "estimate:stromal"),
    ],
    ids=name_of,
)
def test_scores_rise_with_the_planted_cells(mixed, scores_in, estimator, name):
    scores = scores_in(estimator(mixed()))
    assert np.corrcoef(scores[name], SHARES[0])[0, 1] > 0.85
    assert "timer:nk" not in scores


def test_ips_is_z_scored_over_coding_genes_alone(mixed, scores_in):
    z = (LOGGED - LOGGED.mean(axis=0)) / LOGGED.std(axis=0, ddof=1)
    silent = [f"LINC{i}" for i in range(5000)]
    cohort = mixed(np.vstack([LOGGED, np.zeros((5000, 16))]), genes=GENES + silent)
    expected = z[0] - z[30] + (z[60] + z[61]) / 2 - z[90]
    assert_allclose(scores_in(ips(cohort))["ips:sum"], expected, atol=1e-5)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name_of)
def test_a_score_moves_with_the_other_samples_only_where_it_is_labelled_so(mixed, estimator):
    whole, part = (run(estimator, mixed(LOGGED[:, :n])).tables[SAMPLE_SCORES] for n in (16, 10))
    both = part.join(whole, on=["sample", "name"]).drop_nans()
    moved = both.filter((pl.col("value") - pl.col("value_right")).abs() > 1e-6)
    assert moved["is_cohort_scaled"].all()
    assert (moved.height > 0) == both["is_cohort_scaled"].any()


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=name_of)
def test_each_estimator_refuses_the_scales_that_it_cannot_take(mixed, estimator):
    refused = ["z-score"] if estimator is mcp_counter else ["z-score", "log-ratio", LOG2_CPM]
    for unit in refused + ["log2"] * (estimator in (quantiseq, ips, epic, timer)):
        with pytest.raises(NotApplicableError, match="whose expression is in"):
            run(estimator, mixed(unit=unit))


@pytest.mark.parametrize("estimator", [e for e in ESTIMATORS if e is not mcp_counter], ids=name_of)
def test_a_small_panel_is_refused(mixed, estimator):
    with pytest.raises(NotApplicableError, match="genes"):
        run(estimator, mixed(LOGGED[:300:3], genes=GENES[:300:3]))


@pytest.mark.parametrize("estimator", [xcell, timer], ids=name_of)
def test_a_few_samples_cannot_be_scaled_against_each_other(mixed, estimator):
    with pytest.raises(NotApplicableError, match="at least 10"):
        estimator(mixed(LOGGED[:, :3]))


@pytest.mark.parametrize(
    ("estimator", "place"),
    [(cibersort, "cibersortx.stanford.edu"), (epic, "GfellerLab/EPIC"), (timer, "immunedeconv")],
    ids=name_of,
)
def test_a_reference_that_must_be_brought_says_where_it_is(cohort_of, estimator, place):
    with pytest.raises(NotApplicableError, match=f"{place}.*vesica load reference --file"):
        run(estimator, cohort_of(GENES, LOGGED))


def test_a_logged_signature_is_refused(mixed):
    logged = SIGNATURE.with_columns(pl.exclude("gene").log1p())
    with pytest.raises(VesicaError, match="not a linear scale"):
        run(cibersort, mixed(lm22=logged))


def test_a_cell_type_without_its_markers_is_null_with_the_reason(mixed, scores_in):
    result = mcp_counter(mixed(LOGGED[20:], genes=GENES[20:]))
    scores = scores_in(result)
    assert np.isnan(scores["mcp-counter:bcells"]).all()
    assert_allclose(scores["mcp-counter:tregs"], LOGGED[60:90].mean(axis=0), rtol=1e-6)
    assert set(result.tables[UNSCORED]["name"]) == {"mcp-counter:bcells"}
    assert result.tables[IMMUNE_MARKERS].row(0)[1:4] == ("Bcells", 10, 30)


def test_a_patient_without_expression_changes_nobodys_score(mixed):
    cohort = mixed()
    extra = pl.DataFrame({"patient": ["none"], "sample": ["none"]})
    larger = replace(cohort, patients=pl.concat([extra, cohort.patients]))
    assert estimate(larger).tables[SAMPLE_SCORES].equals(estimate(cohort).tables[SAMPLE_SCORES])


def test_a_gap_in_one_sample_labels_the_scores_as_tied_to_the_cohort(mixed):
    values = LOGGED.copy()
    values[5, 3] = np.nan
    rows = mcp_counter(mixed(values)).tables[SAMPLE_SCORES]
    assert rows["is_cohort_scaled"].all()
    assert rows["value"].is_finite().all()


def test_cell_types_that_would_share_a_name_are_refused():
    with pytest.raises(VesicaError, match="would both be"):
        member_names("x", ["CD4+", "CD4-"])


def test_groups_are_compared_within_each_family(mixed):
    from scipy.stats import mannwhitneyu

    cohort = (
        mixed()
        .with_variable("groups", "risk", ["low"] * 7 + ["high"] * 8 + [None])
        .with_variable("score", "epic:rising", np.arange(16.0))
        .with_variable("score", "epic:flat", np.zeros(16))
        .with_variable("score", "epic:unscored", np.full(16, np.nan))
        .with_variable("score", "tmb", np.arange(16.0))
    )
    rows = immune_groups(cohort, groups="risk").tables[IMMUNE_GROUPS]
    rising = rows.filter(name="epic:rising")
    assert set(rows["name"]) == {"epic:rising", "epic:flat"}
    assert rising.select("label", "n", "mean").rows() == [("low", 7, 3), ("high", 8, 10.5)]
    assert_allclose(rising["fdr"], mannwhitneyu(range(7), range(7, 15)).pvalue)
    with pytest.raises(NotApplicableError, match="no scores of xcell"):
        immune_groups(cohort, groups="risk", family=["xcell"])


def test_the_workflow_runs_what_it_can_and_the_report_draws_it(warehouse, cli, tmp_path):
    samples = [f"S{i}" for i in range(16)]
    wide(2**LOGGED - 1, samples).select("gene", *samples).write_csv(tmp_path / "tpm.csv")
    pl.DataFrame({"id": samples, "sex": ["female", "male"] * 8}).write_csv(tmp_path / "people.csv")
    SIGNATURE.select("gene", *CELLS).write_csv(tmp_path / "LM22.txt", separator="\t")
    files = ("--expression", tmp_path / "tpm.csv", "--clinical", tmp_path / "people.csv")
    cli("load", "mixtures", *files, "--scale", "tpm")
    with pytest.raises(NotApplicableError, match="vesica load reference"):
        warehouse.run("immune", "mixtures")
    cli("load", "reference", "--only", "lm22", "--file", f"lm22={tmp_path / 'LM22.txt'}")
    with warehouse.transaction() as db:
        for name in ("mcp-counter", "estimate", "estimate-genes"):
            write_resource(
                db, Resource(name, "Simulated", "", "", TABLES[name], name == "estimate")
            )

    done = cli("run", "immune", "--cohort", "mixtures", "--groups", "sex")
    report = write_report(warehouse, tmp_path / "report.html")

    assert "3 of 9 estimators ran" in done.stdout
    assert "TRef.rda" in done.stderr
    families = warehouse.query("select distinct family from immune_groups order by 1")["family"]
    assert families.to_list() == ["cibersort", "cibersort-abs", "mcp-counter"]
    assert report.problems == []
    assert "CIBERSORT fractions" in report.path.read_text()

    with warehouse.transaction() as db:  # as in a run from before the table had the column
        db.execute("update history.immune_groups set percentile = null")
    old = write_report(warehouse, tmp_path / "old.html", Selection(analyses=["immune-groups"]))
    assert (old.figures, old.problems) == (0, [])


def test_a_score_in_place_of_a_grouping_is_split_at_its_median(mixed):
    cohort = mixed().with_variable("score", "epic:rising", np.arange(16.0))
    rows = immune_groups(cohort, groups="epic:rising").tables[IMMUNE_GROUPS]
    assert rows.select("label", "n", "mean").rows() == [("low", 8, 3.5), ("high", 8, 11.5)]
