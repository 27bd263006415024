"""`vesica validate`, as a user runs it, on a real database."""

import json

import polars as pl
import pytest

from tests.validation.simulated import PLANTED, simulate
from vesica.api.loading import load
from vesica.api.signature_files import read_signature
from vesica.api.validation import validate
from vesica.catalogue import Catalogue
from vesica.errors import VesicaError
from vesica_plugins.signatures.signature import find_signature

TABLE = "gene,coefficient\n" + "".join(f"{gene},{weight}\n" for gene, weight in PLANTED.items())


def load_simulated(warehouse, folder, name, seed, without=(), names=None, **flags):
    cohort = simulate(name, seed, 200, genes=40)
    matrix = cohort.matrix()
    values = pl.DataFrame(matrix.values, list(matrix.samples), orient="row")
    genes = values.insert_column(0, pl.Series("gene", matrix.features).replace(names or {}))
    genes.filter(~pl.col("gene").is_in(list(without))).write_csv(folder / f"{name}.csv")
    clinical = cohort.patients.join(cohort.survival, "patient")
    clinical["sample", "age", "stage", "setting", "days", "event"].write_csv(
        folder / "clinical.csv"
    )
    files = {"expression": folder / f"{name}.csv", "clinical": folder / "clinical.csv", **flags}
    load(warehouse, name, **files, scale="log2", time="days", time_unit="days", event="event")


@pytest.fixture
def table(tmp_path):
    (tmp_path / "mine.csv").write_text(TABLE)
    return tmp_path / "mine.csv"


def test_a_users_table_from_withheld_to_verdict(warehouse, cli, table, tmp_path):
    load_simulated(warehouse, tmp_path, "first", 1)
    load_simulated(warehouse, tmp_path, "second", 2)
    load_simulated(warehouse, tmp_path, "panel", 3, without=["G1"])

    shown = cli("validate", table, "--cohort", "first,panel").stdout
    assert "panel lacks G1 of mine: --partial scores 2 of its 3 terms" in shown
    assert "withheld until" in shown

    assert "It holds" in cli("validate", "mine", "--trained-on", "first", "--partial").stdout
    verdicts = (
        "select variant, cohorts, holds, beats_random, adds_to_clinic from verdicts order by 1"
    )
    assert warehouse.query(verdicts).row(0) == ("", 1, "yes", "yes", "yes")
    roles = "select cohort, role, variant from validation where metric = 'c_index' order by 1"
    assert warehouse.query(roles).rows() == [
        ("first", "training", ""),
        ("panel", "external", "partial 2 of 3"),
        ("second", "external", ""),
    ]
    head = warehouse.query("select * from validation_cohorts where cohort = 'second'").row(
        0, named=True
    )
    assert head["cutoff_source"] == "frozen: the median in first"
    assert "estimated in first" in head["risk_source"]
    assert "fitted to os in first" in head["null_method"]

    validate(warehouse, "mine", ["second"], where="age > 60")
    validate(warehouse, "G5", ["second"], trained_on=["elsewhere"])
    variants = warehouse.query("select variant from verdicts where signature = 'mine' order by 1")
    assert variants["variant"].to_list() == ["", "partial 2 of 3", "where age > 60"]
    ranks = """select signature from signature_ranks
        where cohort = 'second' and subset = '' order by rank"""
    assert warehouse.query(ranks)["signature"].to_list() == ["mine", "G5"]

    cli("drop", "panel", "--yes")
    kept = warehouse.query(
        "select variant, holds from verdicts where signature = 'mine' order by 1"
    )
    assert kept.rows() == [("", "yes"), ("where age > 60", "yes")]

    table.write_text("gene,coefficient\nG0,1\n")
    validate(warehouse, table, ["first"], trained_on=["first"])
    assert warehouse.query(ranks)["signature"].to_list() == ["G5"]

    (tmp_path / "pyroptosis-6.csv").write_text(TABLE)
    for mistake, options, message in [
        ("mine", {"trained_on": ["elsewhere"]}, "on record as trained on first"),
        (table, {"trained_on": ["frist"]}, "'frist' is not loaded"),
        (tmp_path / "pyroptosis-6.csv", {}, "is taken"),
        ("pyroptosis6", {}, "did you mean 'pyroptosis-6'"),
        ("mine", {"endpoints": ["pfs"]}, "has no pfs endpoint"),
        ("mine", {"z_score": True}, "--z-score goes with a table"),
    ]:
        with pytest.raises(VesicaError, match=message):
            validate(warehouse, mistake, **options)


def test_a_published_signature_with_no_training_on_record_takes_trained_on(warehouse, tmp_path):
    genes = find_signature(warehouse.library, "anoikis-3").genes
    names = {f"G{i}": gene for i, gene in enumerate(genes)}
    for seed, cohort in enumerate("abc"):
        load_simulated(warehouse, tmp_path, cohort, seed, names=names)
    verdict = "select holds <> 'withheld', cohorts from verdicts where signature = 'anoikis-3'"
    validate(warehouse, "anoikis-3", ["b"])
    assert warehouse.query(verdict).rows() == [(False, 0)]
    validate(warehouse, "anoikis-3", trained_on=["a"])
    assert warehouse.query(verdict).rows() == [(True, 2)]
    load_simulated(warehouse, tmp_path, "c", 9, names=names, replace=True)
    assert warehouse.query(verdict).rows() == [(True, 1)]


def test_the_leaderboard_and_verdicts_outlast_a_change_to_one_validation(
    warehouse, table, tmp_path
):
    for seed, cohort in enumerate("ab"):
        load_simulated(warehouse, tmp_path, cohort, seed)
    for name in (table, "G5"):
        validate(warehouse, name, trained_on=["elsewhere"])
    ranked = "select signature from leaderboard where cohort = 'b' order by 1"
    judged = "select signature from verdicts order by 1"
    warehouse.run("validate", "b", signature="mine", horizon=["2y"])
    for query in (ranked, judged):
        assert set(warehouse.query(query)["signature"]) == {"G5", "mine"}
    warehouse.run("cox-refit", "a", gene=["G0", "G1"], name="mine")
    for query in (ranked, judged):
        assert warehouse.query(query)["signature"].to_list() == ["G5"]
    runs = "select count(*) from runs"
    before = warehouse.query(runs).item()
    warehouse.run("score", "a", signature="mine")
    assert warehouse.query(runs).item() == before + 1


def test_a_corrected_training_cohort_changes_the_role_in_cohorts_not_named(warehouse, tmp_path):
    for seed, cohort in enumerate("abc"):
        load_simulated(warehouse, tmp_path, cohort, seed)
    validate(warehouse, "G0", trained_on=["elsewhere"])
    validate(warehouse, "G0", ["b"], trained_on=["a"])
    for table in ("validation", "leaderboard"):
        roles = warehouse.query(f"select distinct cohort, role from {table} order by 1")
        assert roles.rows() == [("a", "training"), ("b", "external"), ("c", "external")]
    assert warehouse.query("select cohorts from verdicts").rows() == [(2,)]


@pytest.mark.parametrize(
    "text",
    [
        "Gene Symbol;Coef\nG0;0,5\nG1;−0,4\nG2;0,3\n",
        '"","beta","p"\n"G0",0.5,0.1\n"G9",0,1\n"G1",-0.4,0.2\n"G2",0.3,0.3\n',
    ],
)
def test_a_table_is_read_as_people_save_it(table, text):
    clean = read_signature(table, Catalogue())
    table.write_text(text)
    assert read_signature(table, Catalogue()) == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gene,hr\nA,1.2\n", "a signature's header is"),
        ("gene,coefficient\nA,1\nB,\n", "line 3: the coefficient is missing"),
        ("gene,coefficient\nA,1\na,2\n", "repeats line 2"),
        ("gene,coefficient\n1-Mar,1\n", "MARCHF1 or MTARC1"),
        ("gene,coefficient\nA,0\n", "other than zero"),
        ("gene_a,gene_b,coefficient\nA,A,1\n", "paired with itself"),
    ],
)
def test_a_doubtful_table_is_refused(table, text, message):
    table.write_text(text)
    with pytest.raises(VesicaError, match=message):
        read_signature(table, Catalogue())


def test_an_exported_signature_is_read_back_unless_its_format_is_newer(table):
    signature, exported = read_signature(table, Catalogue()), table.with_suffix(".json")
    exported.write_text(json.dumps(signature.to_model().document))
    assert read_signature(exported, Catalogue()) == signature
    exported.write_text(json.dumps({**signature.to_model().document, "format_version": 99}))
    with pytest.raises(VesicaError, match="format_version"):
        read_signature(exported, Catalogue())
