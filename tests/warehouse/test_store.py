from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import psycopg
import pytest

import vesica
from tests.warehouse.datasets import dataset, load
from vesica.api.reference import load_reference
from vesica.dataset import Measured
from vesica.db import restore
from vesica.db.frames import read_in_bulk
from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica.models import FrozenModel
from vesica_etl.reference.descriptor import descriptors


@pytest.mark.parametrize("samples", [1, 480, 481, 1000])
def test_a_matrix_comes_back_whole_in_python_and_in_sql(warehouse, samples):
    random = np.random.default_rng(samples)
    genes = [f"G{i}" for i in range(20)] + ["ΔNp63", "O'GENE"]
    values = random.normal(6, 2, (len(genes), samples)).astype(np.float32)
    values[random.random(values.shape) < 0.1] = np.nan
    load(warehouse, dataset(n=samples, genes=genes, values=values))
    some = ["O'GENE", "G3", "O'GENE"]
    assert np.array_equal(
        warehouse.library.cohort("lab").genes(some).values, values[[21, 3, 21]], equal_nan=True
    )
    whole = warehouse.library.cohort("lab").matrix()
    assert np.array_equal(whole.rows(genes).values, values, equal_nan=True)
    long = warehouse.query("select value from expression where symbol = 'ΔNp63' order by sample")
    assert long["value"].null_count() == np.isnan(values[20]).sum()
    assert np.array_equal(long["value"].to_numpy().astype(np.float32), values[20], equal_nan=True)


def test_the_same_data_in_another_order_changes_nothing(warehouse):
    first = dataset()
    matrix = first.layers["expression"].matrix
    turned = Matrix(matrix.features[::-1], matrix.samples[::-1], matrix.values[::-1, ::-1])
    again = replace(
        first, layers={"expression": Measured(turned, "log2")}, survival=first.survival.reverse()
    )
    assert load(warehouse, first) == "loaded"
    before = warehouse.query("select loaded_at, matrix_id from cohorts, core.matrices")
    assert load(warehouse, again) == "unchanged"
    assert warehouse.query("select loaded_at, matrix_id from cohorts, core.matrices").equals(before)


def test_other_data_needs_replace_and_a_failed_load_leaves_the_earlier_cohort(warehouse):
    load(warehouse, dataset())
    everything = "select * from expression join analysis_set using (cohort, sample) order by 2, 3"
    before = warehouse.query(everything)
    with pytest.raises(VesicaError, match="--replace"):
        load(warehouse, dataset(seed=1))
    broken = dataset(seed=1, sequenced=pl.DataFrame({"sample": ["no such sample"]}))
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        load(warehouse, broken, replace=True)
    assert warehouse.query(everything).equals(before)
    assert load(warehouse, dataset(n=5), replace=True) == "replaced"
    assert warehouse.query(everything).height == 5 * 3


def test_a_cohort_that_was_replaced_while_open_gives_no_values(warehouse):
    load(warehouse, dataset(genes=list("ABCDE")))
    cohort = warehouse.library.cohort("lab")
    cohort.genes(["A"])
    load(warehouse, dataset(seed=1), replace=True)
    with pytest.raises(VesicaError, match="after it was opened"):
        cohort.genes(["B"])


def test_a_users_own_reference_file_stays_until_it_is_named(warehouse, tmp_path):
    own, folder = tmp_path / "mine.gmt", tmp_path / "published"
    own.write_text("MINE\t-\tKRT5\n")
    folder.mkdir()
    (folder / descriptors()["hallmark"].file.name).write_text("PUBLISHED\t-\tTP53\n")
    load_reference(warehouse, files={"hallmark": own})
    assert load_reference(warehouse, folder).kept == ["hallmark"]
    assert list(warehouse.library.gene_sets("hallmark")) == ["MINE"]
    load_reference(warehouse, folder, only=["hallmark"])
    assert list(warehouse.library.gene_sets("hallmark")) == ["PUBLISHED"]
    assert load_reference(warehouse, folder).kept == []


def test_a_rarer_type_comes_as_text(warehouse):
    assert warehouse.query("select 7::oid, int4range(1, 3)").rows() == [("7", "[1, 3)")]


def test_a_model_comes_back_exactly_and_its_earlier_version_is_kept(warehouse):
    document = {"kind": "test", "title": "t", "weights": [0.1, 1e-300, 1e22]}
    model = FrozenModel("mine", document, {"layer": np.eye(2, dtype=np.float32)})
    warehouse.save_model(FrozenModel("mine", {"kind": "test", "title": "earlier"}))
    warehouse.save_model(model)
    assert warehouse.library.model("mine").checksum == model.checksum
    stored = warehouse.query("select title, is_current from frozen_models order by title")
    assert stored.rows() == [("earlier", False), ("t", True)]
    with pytest.raises(VesicaError, match="published"):
        warehouse.save_model(FrozenModel("pyroptosis-6", document))


def test_no_load_comes_between_a_restore_and_its_safety_backup(warehouse, monkeypatch):
    with vesica.connect() as other:
        other.db.execute("set lock_timeout = '50ms'")
        monkeypatch.setattr(restore.Archive, "revision", lambda _: "0001")
        monkeypatch.setattr(restore, "_holds_work", lambda _: load(other, dataset()))
        with pytest.raises(psycopg.errors.LockNotAvailable):
            restore.restore(warehouse.db, Path(__file__), replace=True)
        assert load(other, dataset()) == "loaded"


def test_a_bulk_read_equals_the_plain_one(warehouse):
    query = """select * from (values
        ('', null::text, true, 1.5::float8, 1), (E'a,\\n"b', ' NA ', null, null, null),
        ('t', 'null', false, -1e-300, 2)) as rows where column1 <> %s"""
    for absent in ("", "x"):
        assert read_in_bulk(warehouse.db, query, [absent]).equals(warehouse.query(query, [absent]))
