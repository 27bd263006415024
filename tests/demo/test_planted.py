"""What the docs say is planted is there."""

import numpy as np
import polars as pl
import pytest

from vesica_etl.simulate import biology, patients
from vesica_etl.simulate.cohorts import write_cohort
from vesica_etl.simulate.resources import demo_resources


def rate(people, endpoint):
    return people[endpoint].sum() / people[f"{endpoint}_days"].sum()


@pytest.mark.parametrize("endpoint", ["pfs", "rfs"])
def test_bcg_helps_the_progressing_subtype_alone(endpoint):
    people = patients.non_invasive(np.random.default_rng(1), "P", 60_000).filter(is_t1=False)
    for (subtype,), group in people.group_by("subtype"):
        ratio = rate(group.filter(bcg=True), endpoint) / rate(group.filter(bcg=False), endpoint)
        assert ratio == pytest.approx(0.25 if subtype == "progressing" else 1, rel=0.15)


def test_the_basal_subtype_dies_sooner():
    people = patients.invasive(np.random.default_rng(1), "P", 5000)
    assert rate(people.filter(subtype="basal"), "os") > 2 * rate(
        people.filter(subtype="luminal"), "os"
    )


def test_expression_is_tpm_and_shows_sex():
    rng = np.random.default_rng(1)
    people = patients.invasive(rng, "P", 100)
    values = biology.tpm(people, rng)
    np.testing.assert_allclose(values.sum(axis=0), 1e6)
    of = dict(zip(biology.panel()["gene"], values, strict=True))
    assert (of["RPS4Y1"] > of["XIST"]).tolist() == people["male"].to_list()


def test_the_subtypes_are_a_leading_component_of_every_layer(demo_warehouse):
    cohort = demo_warehouse.library.cohort("demo-tcga")
    is_basal = (cohort.variable("true_subtype").cast(pl.String) == "basal").to_numpy()
    for layer in ("expression", "mirna", "methylation", "copy_number"):
        values = cohort.matrix(layer).values
        values = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
        components = np.linalg.svd(values, full_matrices=False)[2][:2]
        explained = sum(np.corrcoef(component, is_basal)[0, 1] ** 2 for component in components)
        assert explained > 0.7, layer


def test_the_files_are_the_same_every_time(tmp_path):
    first, second = (write_cohort("demo-tcga", tmp_path / run).parent for run in "ab")
    assert all(file.read_bytes() == (second / file.name).read_bytes() for file in first.iterdir())


def test_simulated_gene_sets_cannot_pass_for_real_ones():
    for resource in demo_resources():
        assert resource.name.startswith("demo-") and resource.title.startswith("Simulated")
        assert resource.table["gene"].is_in(biology.panel()["gene"].to_list()).all()
