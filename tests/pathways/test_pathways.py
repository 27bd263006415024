from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vesica.catalogue import Catalogue
from vesica.errors import NotApplicableError, VesicaError
from vesica.tables import SAMPLE_SCORES
from vesica_plugins.analyses.gsea import GSEA, GSEA_CURVES, gsea
from vesica_plugins.analyses.merge import MERGED_MAP, MERGED_UNADJUSTED, merge
from vesica_plugins.analyses.over_representation import OVER_REPRESENTATION, over_representation
from vesica_plugins.analyses.pathway_scores import pathway_scores
from vesica_plugins.analyses.pca import pca
from vesica_plugins.analyses.regulons import REGULON_ACTIVITY, regulons
from vesica_plugins.analyses.tsne import tsne
from vesica_plugins.explain.sample_map import SAMPLE_MAP


def test_over_representation_counts_only_measured_annotated_genes(cohort):
    rows = over_representation(cohort, groups="risk", sets="sets").tables[OVER_REPRESENTATION]
    found = rows.filter(pl.col("fdr") < 0.05, pl.col("direction") != "both")
    assert found.select("direction", "gene_set", "set_size", "background").rows() == [
        ("up", "raised", 20, 260),
        ("down", "lowered", 20, 260),
    ]


def test_a_users_list_is_tested_as_it_is(cohort):
    genes = ["g40", "G41", "G42", "G299", "UNKNOWN"]
    rows = over_representation(cohort, gene=genes, sets="sets").tables[OVER_REPRESENTATION]
    assert rows.select("gene_set", "genes", "listed").rows() == [("aging", "G40 G41 G42", 3)]
    assert rows["fdr"].item() == pytest.approx(13 * 20 * 19 * 18 / (260 * 259 * 258))
    with pytest.raises(VesicaError, match="either --groups or --gene"):
        over_representation(cohort, sets="sets")


def test_gsea_finds_the_planted_sets_and_its_curves_peak_at_the_score(cohort):
    tables = gsea(cohort, groups="risk", sets="sets", permutations=400).tables
    ranked = tables[GSEA].sort("nes")
    assert (ranked["gene_set"][0], ranked["gene_set"][-1]) == ("lowered", "raised")
    assert set(ranked.filter(pl.col("fdr") <= 0.05)["gene_set"]) == {"lowered", "raised"}
    peak = tables[GSEA_CURVES].filter(gene_set="raised")["running_sum"].max()
    assert peak == pytest.approx(ranked["es"][-1])


def test_gsea_permutes_genes_where_samples_are_too_few(cohort):
    rows = gsea(cohort.take(np.arange(10)), groups="risk", sets="sets", permutations=100).tables
    assert rows[GSEA]["permuted"].unique().to_list() == ["genes"]


def test_regulators_are_activated_or_inhibited_by_their_targets_signs(cohort):
    rows = regulons(cohort, groups="risk", sets="signed").tables[REGULON_ACTIVITY]
    assert rows.drop_nulls("state").select("regulator", "state", "z_score").rows() == [
        ("lowered", "inhibited", pytest.approx(-(20**0.5))),
        ("raised", "activated", pytest.approx(20**0.5)),
    ]
    with pytest.raises(NotApplicableError, match="has no signs"):
        regulons(cohort, groups="risk", sets="sets")


def test_a_raw_score_stands_alone_and_a_cohort_scaled_one_is_labelled(cohort):
    def scores(n, **options):
        rows = pathway_scores(cohort.take(np.arange(n)), sets="sets", **options).tables
        return rows[SAMPLE_SCORES].filter(sample=cohort.samples[0])

    assert scores(2).equals(scores(9))
    assert not scores(2)["is_cohort_scaled"].any()
    assert scores(9, scaled=True)["is_cohort_scaled"].all()
    assert scores(20, method="gsva")["is_cohort_scaled"].all()
    with pytest.raises(NotApplicableError, match="GSVA needs 10 samples"):
        scores(9, method="gsva")


def test_non_coding_genes_outside_the_sets_are_not_ranked(cohort):
    genes = pl.DataFrame({"symbol": ["G0", "G299"], "biotype": "lncRNA"})
    library = replace(cohort.library, catalogues={"genes": Catalogue(genes)})
    known = replace(cohort, library=library)
    assert "on 299 genes" in pathway_scores(known, sets="sets").summary
    assert "on 300 genes" in pathway_scores(known, sets="sets", all_genes=True).summary


def test_ssgsea_refuses_z_scores(make_cohort):
    with pytest.raises(NotApplicableError, match="use --method gsva"):
        pathway_scores(make_cohort(unit="z-score"), sets="sets")


def gap(rows, column):
    """How far apart two classes lie on a map, in its standard deviations."""
    means = rows.group_by(column).agg(pl.col("x", "y").mean()).select("x", "y").to_numpy()
    return np.linalg.norm(means[0] - means[1]) / np.hypot(rows["x"].std(), rows["y"].std())


@pytest.mark.parametrize("method", [pca, tsne])
def test_maps_part_the_planted_groups_and_repeat(cohort, method):
    rows = method(cohort, groups="risk").tables[SAMPLE_MAP]
    assert gap(rows, "label") > 1.5
    assert rows.equals(method(cohort, groups="risk").tables[SAMPLE_MAP])


@pytest.mark.parametrize("correction", ["combat", "quantile", "both"])
def test_merging_removes_the_platform_and_keeps_the_groups(make_cohort, correction):
    cohorts = [make_cohort("a"), make_cohort("b", seed=1, shift=3)]
    tables = merge(cohorts, correction=correction, groups="risk", gene="G1").tables
    before, after = tables[MERGED_MAP].partition_by("stage")
    assert gap(before, "cohort") > 1.5 > 0.3 > gap(after, "cohort")
    assert gap(after, "label") > 1.5
    means = tables[SAMPLE_SCORES].group_by("cohort").agg(pl.col("value").mean())["value"]
    assert means[0] == pytest.approx(means[1], abs=0.4)


def test_merging_lists_constant_genes_and_never_mixes_in_simulated_cohorts(make_cohort):
    first, second = make_cohort("a"), make_cohort("b", seed=1)
    first.layer().read().values[7] = 0
    assert merge([first, second]).tables[MERGED_UNADJUSTED]["symbol"].to_list() == ["G7"]
    with pytest.raises(NotApplicableError, match="never pooled"):
        merge([first, replace(second, is_simulated=False)])
