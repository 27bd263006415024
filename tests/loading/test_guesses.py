"""Where a load has to choose between readings, a wrong one must never pass in silence."""

import numpy as np
import pytest

from tests.loading.test_identity import SAMPLES, matrix, shared
from vesica.api.loading import read_source
from vesica.errors import VesicaError

TWO = "id,time,event\nS1,5,1\nS2,6,0\n"
DATES = {"start_date": "from", "end_date": ["seen", "died"]}


def outcomes(found):
    return found.survival.select("days", "event").rows()


@pytest.mark.parametrize(
    "name", ["CNSR", "Censored (1=yes)", "os_censoring", "aliveAtLastVisit", "event-free"]
)
def test_a_column_in_which_one_may_mean_no_event_must_be_declared(read, name):
    table, flags = f"id,t,{name}\nA,5,1\nB,6,0\n", {"time": "t", "time_unit": "days", "event": name}
    with pytest.raises(VesicaError, match="--event-value"):
        read(table, **flags)
    assert outcomes(read(table, **flags, event_value=["0"])) == [(5, False), (6, True)]


@pytest.mark.parametrize("name", ["status (0=alive; 1=dead)", "progression-free survival event"])
def test_a_name_that_gives_the_usual_coding_needs_no_flag(read, name):
    flags = {"time": "5 year limit", "time_unit": "days", "event": name, "endpoint": "pfs"}
    assert outcomes(read(f"id,5 year limit,{name}\nA,5,1\n", **flags)) == [(5, True)]


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("id,time,event\nA,5,1:Alive\nB,6,0:Dead", {}, "--event-value"),
        ("id,time,event\nA,5,recurrence\nB,6,no recurrence", {}, "another --endpoint"),
        ("id,time,event\nA,5,recurrence\nB,6,dead", {"endpoint": "rfs"}, "--competing-value"),
        ("id,time,event\nA,5,DOD\nB,6,DOC\nC,7,NED", {"event_value": ["DOD"]}, "also holds 'doc'"),
        ("id,time,event,RFS_status\nA,5,1,0", {"event": "RFS_status"}, "--endpoint"),
        ("id,time,event,os_months\nA,5,1,60", {"time": "os_months"}, "its name says months"),
        ("id,time,event\n" + "".join(f"S{n},{6 * n},1\n" for n in range(20)), {}, "too short"),
        ("id,time,event,time\nA,5,1,3", {}, "two columns named 'time'"),
        ("id,time,event\nB,5,1\nA,soon,1", {}, "row of 'A'"),
    ],
)
def test_follow_up_that_is_not_what_was_declared_is_refused(read, table, flags, message):
    with pytest.raises(VesicaError, match=message):
        read(table, **flags)


def test_short_follow_up_loads_where_the_name_confirms_the_unit(read):
    table = "id,days,dead\n" + "".join(f"S{n},{n + 1},1\n" for n in range(20))
    assert read(table, time="days", time_unit="days", event="dead").survival["days"].max() == 20


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,2015-01-01,9999-12-31,,0", "'A' are 7,985 years apart"),
        ("A,15-03-20,16-04-21,,0", "or the year"),
        ("A,2015-01-01,2015-02-01,,0\nB,2015-01-01,2015-02-01,2016-01-01,1", "'died' first"),
    ],
)
def test_dates_that_would_give_a_wrong_time_are_refused(read, rows, message):
    with pytest.raises(VesicaError, match=message):
        read(f"id,from,seen,died,dead\n{rows}\n", **DATES, event="dead")


def test_an_unknown_date_of_death_is_no_sign_of_life(read):
    table = "id,from,seen,died\nA,2020-01-01,2020-01-05,2020-01-11\nB,2020-01-01,2020-01-05,unknown"
    assert outcomes(read(table, **DATES, event="died")) == [(10, True), (4, None)]


@pytest.mark.parametrize(
    ("table", "samples"),
    [
        ("No.,sample,age\n1,3,50\n2,1,60\n3,2,70", "1,2,3"),
        (",id,age\n1,3,50\n3,4,60\n4,1,70", "1,3,4"),
        ("patient,normal,tumour\nP1,N1,T1\nP2,N2,", "N1,N2,T1"),
    ],
)
def test_two_columns_that_may_name_the_samples_are_refused(read, table, samples):
    with pytest.raises(VesicaError, match=r"both .* --id"):
        read(table, f"gene,{samples}\nTP53,1,2,3\n")


def test_numbered_samples_are_not_confused_with_other_numbers(read):
    found = read("patient,time,event\n1,2,1\n2,1,0\n", "gene,1,2\nTP53,1,2\n")
    assert outcomes(found) == [(2, True), (1, False)]


def test_where_also_leaves_out_the_samples_of_the_other_rows(read):
    found = read(
        "id,site\nS1,bladder\nS2,ureter\n", "gene,s1,s2\nTP53,1,2\n", where={"site": ["bladder"]}
    )
    assert found.samples["sample"].to_list() == ["S1"]
    assert found.left_out["item"].to_list() == ["s2"]


def test_outcomes_beside_the_genes_never_become_genes(read):
    sheet = "id,time,event,PFS.time,age,OS9,TP53\n101,5,1,3,60,2,3\n205,6,0,4,70,4,5\n"
    for found in (read(sheet, sheet), read(expression=sheet)):
        values = found.layers["expression"].matrix
        assert (list(values.samples), list(values.features)) == (["101", "205"], ["OS9", "TP53"])


def test_statistics_and_empty_columns_are_not_samples(read):
    found = read(TWO, "gene,S1,S2,logFC,adj.P.Val\nTP53,1,NA,1,0.2\n")
    assert list(found.layers["expression"].matrix.samples) == ["S1"]
    assert found.left_out["item"].to_list() == ["S2"]


def test_a_group_column_tells_normal_samples_only_if_it_has_both_kinds(read):
    assert read("id,Group\nA,Tumor\nB,Normal\n").samples["tissue"].to_list() == [
        "primary",
        "normal",
    ]
    assert set(read("id,Group\nA,treated\nB,control\n").samples["tissue"]) == {"primary"}


def test_no_setting_rests_on_codes_or_overlooks_the_nodes(read):
    assert read("id,stage\nA,0\nB,1\n").patients["setting"].count() == 0
    assert read("id,stage\nA,T1N0\nB,T1N2\n").patients["setting"].to_list() == ["nmibc", "mibc"]


def test_a_patient_typed_in_two_cases_counts_once(read):
    assert read("sample,patient\nA,P1\nB,p1\n").patients["patient"].to_list() == ["P1"]


def test_coarse_panels_of_two_labs_share_nobody_and_one_panel_is_known_again(read):
    def panel(seed, samples, decimals, genes):
        values = np.random.default_rng(seed).normal(0, 0.4, (genes, len(samples)))
        return (values + 2 * np.arange(genes)[:, None]).round(decimals)

    one, other = (read(expression=matrix(panel(seed, SAMPLES, 0, 6), SAMPLES)) for seed in (1, 2))
    assert shared(one, other) == 0
    values = panel(1, SAMPLES, 2, 3)
    again = read(expression=matrix(values[:, ::-1], [f"T{n}" for n in range(30)]))
    assert shared(read(expression=matrix(values, SAMPLES)), again) == 30


def test_a_ragged_row_is_left_out_only_of_a_file_that_is_otherwise_whole(write):
    write("fpkm.tsv", "gene\tS1\tS2\nTP53\t1\t2\nKRT5\t3\t4\nKRT14\t5\n")
    text = 'title = "T"\n[expression]\nfile = "fpkm.tsv"\nscale = "fpkm"\nwhole_rows = '
    found, _ = read_source(write("lab.toml", text + "2"))
    assert found.layers["expression"].matrix.values.tolist() == [[1, 2], [3, 4]]
    assert found.left_out["item"].to_list() == ["fpkm.tsv, line 4"]
    with pytest.raises(VesicaError, match="incomplete"):
        read_source(write("lab.toml", text + "3"))
