"""Enrichment among the genes of differing methylation probes, on the simulated demo."""

import pytest

from vesica.errors import NotApplicableError
from vesica_plugins.analyses.over_representation import OVER_REPRESENTATION, over_representation


def test_probes_are_tested_as_their_genes_once_those_are_known(cli, demo_warehouse, tmp_path):
    def enriched():
        cohort = demo_warehouse.library.cohort("demo-tcga")
        options = {"groups": "true_subtype", "layer": "methylation", "sets": ["demo-pathways"]}
        return over_representation(cohort, **options).tables[OVER_REPRESENTATION]

    with pytest.raises(NotApplicableError, match="--file methylation-probes=FILE"):
        enriched()
    (name, planted), *others = demo_warehouse.library.gene_sets("demo-pathways").items()
    rest = sorted({gene for _, genes in others for gene in genes} - set(planted))
    # The first 80 probes differ between the subtypes.
    genes = [planted[n % len(planted)] for n in range(80)]
    genes += [f"{rest[n % len(rest)]},{rest[0]}" for n in range(319)] + ["."]
    lines = [f"sim-cg{n:05}\t{gene}" for n, gene in enumerate(genes, start=1)]
    path = tmp_path / "probes.tsv"
    path.write_text("\n".join(["#id\tgene", *lines]))
    done = cli("load", "reference", "--file", f"methylation-probes={path}")
    assert done.exit_code == 0, done.stderr
    best = enriched().filter(direction="both").sort("p_value").row(0, named=True)
    assert (best["gene_set"], best["fdr"] < 0.001) == (name, True)
    assert best["background"] == len({*planted[:80], *rest[:319]})
