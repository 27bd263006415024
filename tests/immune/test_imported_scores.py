"""`vesica scores`, on a small simulated cohort with TCGA's kind of barcodes."""

import hashlib

import pytest

import vesica
from vesica.api.loading import load
from vesica.api.scores import load_scores
from vesica.errors import VesicaError

ONE, TWO = "TCGA-ZZ-0001", "TCGA-ZZ-0002"
COHORTS = {
    "barcodes": [f"{ONE}-01A", f"{ONE}-01B", f"{ONE}-11A", f"{TWO}-01A"],
    "plain": ["1-a", "S1", "S10"],
}


@pytest.fixture(scope="module")
def warehouse(databases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cohorts")

    def fill(empty):
        for name, samples in COHORTS.items():
            rows = [["gene", *samples]]
            rows += [[f"G{g}", *(str(g + s / 3) for s in range(len(samples)))] for g in range(1, 9)]
            (folder / "x.csv").write_text("\n".join(map(",".join, rows)))
            load(empty, name, expression=folder / "x.csv", scale="log2", simulated=True)

    template = databases.template("imported_scores", fill)
    with databases.copy(template) as url, vesica.connect(url) as opened:
        yield opened


@pytest.fixture
def imported(warehouse, tmp_path):
    def read(text, cohort="barcodes", **options):
        (tmp_path / "theirs.csv").write_text(text)
        load_scores(warehouse, tmp_path / "theirs.csv", cohort, **options)
        rows = warehouse.query(
            "select sample, name, value from sample_scores where cohort = %s", [cohort]
        )
        return {(s, name.removeprefix("imported:theirs:")): v for s, name, v in rows.iter_rows()}

    return read


def test_a_patients_value_goes_to_the_tumour_that_stands_for_them(imported):
    assert imported(f"patient,IPS\n{ONE},8\nTCGA-ZZ-0099,3") == {(f"{ONE}-01A", "ips"): 8}


def test_dotted_aliquots_are_matched_by_vial_and_averaged(imported):
    text = "id,x\nTCGA.ZZ.0001.01A.11R.A28M.07,1\nTCGA.ZZ.0001.01A.21R.A28M.07,2\n"
    text += "TCGA.ZZ.0001.01B.11R.A28M.07,7\nTCGA.ZZ.0001.11A.11R.A28M.07,9\n"
    assert imported(text) == {
        (f"{ONE}-01A", "x"): 1.5,
        (f"{ONE}-01B", "x"): 7,
        (f"{ONE}-11A", "x"): 9,
    }


def test_normal_tissue_and_metastases_never_stand_in_for_the_tumour(imported):
    assert imported(f"id,x\n{ONE}-11,9\n{TWO}-06,5\n{TWO}-11,4") == {(f"{ONE}-11A", "x"): 9}


def test_the_column_of_samples_is_found_and_text_is_passed_over(imported):
    text = f"Cohort,Patient,Tumor_Sample,Per Mb\nBLCA,{ONE},{ONE}-11,2.5\nBLCA,{TWO},{TWO}-01,NA"
    assert imported(text) == {(f"{ONE}-11A", "per-mb"): 2.5, (f"{TWO}-01A", "per-mb"): None}


def test_samples_may_stand_in_the_header(imported):
    text = "cell_type,S1,X1.a\nB cell_TIMER,0.1,0.2\nT cell CD4+_TIMER,0.3,0.4"
    assert imported(text, "plain", skip=["B cell_TIMER"]) == {
        ("S1", "t-cell-cd4-timer"): 0.3,
        ("1-a", "t-cell-cd4-timer"): 0.4,
    }


def test_row_numbers_are_no_score_and_columns_can_be_chosen(imported):
    text = '"","id","a","b"\n"1","S1",5,6\n"2","S100",7,8'
    assert imported(text, "plain") == {("S1", "a"): 5, ("S1", "b"): 6}
    assert imported(text, "plain", columns=["B"]) == {("S1", "b"): 6}


def test_one_columns_decimal_comma_explains_anothers_thousands(imported):
    scores = imported("id;purity;calls\nS1;0,76;1.250\nS10;0,5;87", "plain")
    assert (scores["S1", "purity"], scores["S1", "calls"]) == (0.76, 1250)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x\nS2,1", {}, "names no sample or patient of plain"),
        ("id,x\nS1,1\nS1,2", {}, "2 rows for 'S1', with different values"),
        ("id,x\nS1,1\nS10,2\n1-a,3O", {}, "line 4, column 'x': '3O' is not a number"),
        ("id,x\nS1,high", {}, "0 columns of numbers"),
        ("id,x\nS1,1", {"columns": ["y"]}, "has no column 'y'"),
        ("id,CD4+,CD4-\nS1,1,2", {}, "would both be"),
        ("type,S1,S10\nB,1,2\nB,3,4", {}, "two rows named 'B'"),
    ],
)
def test_mistakes_are_named(imported, text, options, message):
    with pytest.raises(VesicaError, match=message):
        imported(text, "plain", **options)


def test_the_command_records_where_the_values_came_from(warehouse, cli, tmp_path):
    file = tmp_path / "export.csv"
    file.write_text("id,x\nS1,1\nS2,2")
    done = cli("scores", file, "--cohort", "plain", "--name", "theirs", "--citation", "Simulated")
    run = warehouse.query(
        "select runs::text from runs where analysis = 'scores' order by run_id desc limit 1"
    ).item()
    assert "imported:theirs:x" in done.stdout
    assert "went to no sample: 1, such as 'S2'" in done.stdout
    assert "Simulated" in run
    assert hashlib.sha256(file.read_bytes()).hexdigest() in run
