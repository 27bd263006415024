"""The published signatures that come with vesica."""

import json
import re
from pathlib import Path

import pytest

from tests.validation.simulated import PLANTED
from tests.validation.test_command import load_simulated
from vesica import registry
from vesica.models import FrozenModel
from vesica.store.models import publish_all
from vesica_plugins.plugin import vesica_signatures
from vesica_plugins.signatures.signature import Signature

ROOT = Path(__file__).parents[2]
FILES = {path.stem: path for path in sorted(vesica_signatures())}
# Their papers are cited with the studies that reproduce them.
OF_THE_STUDIES = {"pyroptosis-6", "immune-pairs-30", "lncrna-pairs-15"}
# A new signature does not join these: without its cohort it gets no verdict.
COHORT_NOT_STATED = {"anoikis-3", "immune-pairs-29"}


def read(name):
    return Signature.from_model(FrozenModel(name, json.loads(FILES[name].read_bytes())))


@pytest.mark.parametrize("name", FILES)
def test_a_file_loads_with_as_many_terms_as_its_name_says(name):
    terms = read(name).terms
    assert len(terms) == len({term.label for term in terms}) == int(name.rpartition("-")[2])


@pytest.mark.parametrize("name", sorted(FILES.keys() - OF_THE_STUDIES))
def test_a_file_says_where_it_comes_from(name):
    signature = read(name)
    assert re.search(r"doi:10\.\d+/|PMID:\d+|github\.com/", signature.citation)
    assert signature.unit or "scale" in signature.citation, "give the scale, or say why not"
    if name not in COHORT_NOT_STATED:
        assert signature.endpoint and signature.training.cohorts


@pytest.mark.parametrize("name", sorted(FILES.keys() - COHORT_NOT_STATED))
def test_tcga_under_another_name_is_not_external_to_what_it_trained(name):
    training = read(name).training
    assert ("tcga-blca" in training.cohorts) == ("tcga" in training.key_spaces)


def test_the_library_is_in_sql(warehouse):
    stored = "select signature, gene, other_gene, weight from published_weights order by position"
    rows = [(name, t.gene, t.other, t.weight) for name in FILES for t in read(name).terms]
    assert sorted(warehouse.query(stored).rows(), key=lambda row: row[0]) == rows


def test_a_new_file_reaches_sql_when_it_is_used_and_leaves_with_a_build(
    warehouse, tmp_path, monkeypatch
):
    load_simulated(warehouse, tmp_path, "lab", 1)
    file, broken = tmp_path / "new-3.json", tmp_path / "broken.json"
    broken.write_text("{")
    monkeypatch.setattr(registry, "signatures", lambda: {"new-3": file, "broken": broken})
    weights = "select weight from signature_weights where signature = 'new-3' order by position"
    for factor in (1, 2):
        terms = [{"gene": gene, "weight": factor * weight} for gene, weight in PLANTED.items()]
        file.write_text(json.dumps({"kind": "linear", "title": "New", "terms": terms}))
        warehouse.run("score", "lab", signature="new-3")
        assert warehouse.query(weights)["weight"].to_list() == [t["weight"] for t in terms]
    publish_all(warehouse.db)
    assert warehouse.query("select distinct signature from published_weights").item() == "new-3"


def test_the_page_has_each_signature_among_the_sources_and_among_the_results():
    page = (ROOT / "docs" / "library.md").read_text("utf-8")
    assert sorted(re.findall(r"^\| `([\w-]+)` \|", page, re.MULTILINE)) == sorted([*FILES] * 2)
