import polars as pl
import pytest
import xlsxwriter

from vesica.errors import VesicaError

TABLE = "id,time,event,centre\nS1,5,1,Lund\nS2,6,0,Bern\n"
MATRIX = "gene,S1,S2\nTP53,5,7\n"


def test_a_dry_run_gives_the_account_and_writes_nothing(load, rows):
    tried = load(TABLE, MATRIX, "--dry-run")
    assert "2 analysable patients" in tried.stdout
    assert "nothing was written" in tried.stdout
    assert rows("select * from cohorts") == []


def test_other_data_needs_replace_and_a_failure_leaves_the_cohort_whole(load, rows):
    load(TABLE, MATRIX)
    other = MATRIX.replace("7", "8")
    assert "--replace" in load(TABLE, other).stderr
    assert load(TABLE.replace("6,0", "6,2"), other, "--replace").exit_code == 1
    assert rows("select max(value) from expression") == [(7,)]
    assert "Replaced" in load(TABLE, other, "--replace").stdout
    assert rows("select max(value) from expression") == [(8,)]


def test_drop_says_what_will_go_and_asks(load, cli, rows):
    load(TABLE, MATRIX)
    for answer in ("n\n", ""):
        kept = cli("drop", "lab", input=answer)
        assert kept.exit_code == 1
        assert "2 patients, 2 samples" in kept.stdout
    assert rows("select cohort from cohorts") == [("lab",)]
    assert cli("drop", "lab", input="y\n").exit_code == 0
    assert rows("select * from samples") == []
    assert "no cohort" in cli("drop", "lab", "--yes").stderr


def test_a_workbook_with_its_own_names_and_dates(cli, tmp_path, rows):
    path = tmp_path / "Klinik.xlsx"
    table = pl.DataFrame(
        {
            "Arm": ["A", "A", "B"],
            "Probe": ["S1", "S2", "S3"],
            "Alter": [61, 72, 50],
            "Geschlecht": [1, 2, 1],
            "OP": ["2020-01-01"] * 3,
            "Zuletzt": ["2020-03-01", "2021-01-01", "2021-01-01"],
            "Status": ["tot", "lebt", "lebt"],
        }
    ).with_columns(pl.col("OP", "Zuletzt").str.to_date())
    with xlsxwriter.Workbook(path) as book:
        table.select("Arm", "Alter").write_excel(book, "Entwurf")
        table.write_excel(book, "Daten")
    flags = "--sheet Daten --id Probe --where Arm=A --column age=Alter --column sex=Geschlecht"
    flags += " --recode sex:1=male --recode sex:2=female --baseline Arm --setting nmibc"
    flags += " --start-date OP --end-date Zuletzt --event Status --event-value tot --endpoint dss"
    assert cli("load", "klinik", "--clinical", path, *flags.split()).exit_code == 0
    query = "select patient, age, sex, setting, endpoint, days, event from clinical"
    assert rows(query + " join survival using (cohort, patient) order by 1") == [
        ("S1", 61, "male", "nmibc", "dss", 60, True),
        ("S2", 72, "female", "nmibc", "dss", 366, False),
    ]
    assert rows("select name from clinical_columns where is_baseline") == [("Arm",)]
    assert rows("select number from clinical_values where name = 'Alter' order by 1") == [
        (61,),
        (72,),
    ]


def test_a_descriptor_finds_its_files_beside_it(cli, write, rows):
    write("study/samples.csv", "sample,case,kind\nS1,P1,tumour\nS2,P1,adjacent normal\n")
    write("study/cases.csv", "case,months,status\np1,12,2\nP2,3,1\n")
    write("study/values.csv", MATRIX)
    descriptor = write(
        "study/trial.toml",
        """
        title = "A trial"
        clinical = [{ file = "samples.csv" }, { file = "cases.csv", level = "patient" }]
        expression = { file = "values.csv", scale = "log2" }
        columns = { patient = "case", tissue = "kind" }
        endpoints.os = { time = "months", unit = "months", event = "status", event_values = [1, 2] }

        [endpoints.dss]
        time = "months"
        unit = "months"
        event = "status"
        event_values = 1
        competing_values = 2
        origin = "cystectomy"
        """,
    )
    assert cli("load", descriptor).exit_code == 0
    assert rows(
        "select cohort, endpoint, sample, event, competing from analysis_set order by 2"
    ) == [
        ("trial", "dss", "S1", False, True),
        ("trial", "os", "S1", True, False),
    ]
    assert rows("select time_origin from endpoints where endpoint = 'dss'") == [("cystectomy",)]
    assert ("P2", "no sample") in rows("select item, reason from exclusions")


def test_mistakes_name_their_way_out(cli, write, rows):
    table, matrix = write("c.csv", TABLE), write("e.csv", MATRIX)
    misspelt = write("a.toml", 'title = "A"\nclinical = { file = "c.csv", shet = "x" }')
    for arguments, expected in [
        (["tcga-bcla"], "did you mean tcga-blca"),
        (["lab", "--expression", matrix], "--scale"),
        (["lab", "--clinical", table, "--time", "time", "--event", "event"], "--time-unit"),
        (["lab", "--clinical", table, "--time", "time", "--time-unit", "days"], "--event"),
        (["lab", "--clinical", table, "--column", "age=Alter"], "no column 'Alter'"),
        (["lab", "--clinical", table, "--column", "age"], "--column age=Alter"),
        (["lab", "--clinical", table, "--column", "colour=centre"], "not one of the fields"),
        (["lab", "--clinical", table.with_name("absent.csv")], "no file"),
        (["lab", "--clinical", table, "--layers", "mirna"], "no layer 'mirna'"),
        (["my lab", "--clinical", table], "cannot name a cohort"),
        (["reference", "--scale", "tpm"], "--scale is for a cohort"),
        ([misspelt], "clinical.shet"),
        ([write("b.toml", "title = ")], "not valid TOML"),
        (["uromol", "--from", table.parent], "UROMOL_gene_fpkm_gtf.txt is not under"),
    ]:
        result = cli("load", *arguments)
        assert result.exit_code == 1, arguments
        assert expected in result.stderr
    assert rows("select * from cohorts") == []


def test_a_matrix_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr("vesica_etl.formats.matrix.MAX_VALUES", 1)
    assert "over the limit" in load(TABLE, MATRIX).stderr


@pytest.mark.parametrize("text", ["'); drop table core.cohorts; --", "=1+1\\N", "Zürich %s"])
def test_text_stays_text(load, rows, text):
    load(f"id,time,event,{text}\n{text},5,1,{text}\n")
    assert rows("select patient, name, value from clinical_values where number is null") == [
        (text, text, text)
    ]


def test_python_takes_one_value_where_a_flag_repeats(read):
    table = "id,time,event,ecog\nA,5,DOD,1\nB,6,NED,0\n"
    found = read(
        table, "gene,A,B\nTP53,5,7\n", event_value="DOD", baseline="ecog", layers="expression"
    )
    assert found.survival["event"].to_list() == [True, False]
    assert found.clinical_columns.filter("is_baseline")["name"].to_list() == ["ecog"]
    coded = read("id,time,event\nA,5,0\nB,6,1\n", event_value=0)
    assert coded.survival["event"].to_list() == [True, False]
    with pytest.raises(VesicaError, match="event_vaule: there is no such key"):
        read(table, event_vaule="DOD")
