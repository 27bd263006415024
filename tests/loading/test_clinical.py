from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from vesica.errors import VesicaError
from vesica.words import word
from vesica_etl.harmonize.dates import days_between
from vesica_etl.harmonize.spellings import READERS

SPELLINGS = {
    "sex": {"F": "female", "Male.": "male", "1": None},
    "stage": {"Stage IIIA": "III", "stage iv": "IV", "2": "II", "0is": "0", "high": None},
    "t_stage": {
        "pT3a": "T3",
        "ypT0": "T0",
        "cTaN0M0": "Ta",
        "CIS": "Tis",
        "Ta/Tis": "Ta",
        "T1 + CIS": "T1",
        "cTis/cT2N0M0": "T2",
        "T2^Nested": "T2",
        "T2-4": None,
        ">=T2": None,
        "TX": None,
        "taken": None,
    },
    "n_stage": {"pN2": "N2", "N+": "N+", "Negative": "N0", "NX": None},
    "m_stage": {"M1a": "M1", "cM0": "M0", "M+": "M1", "MX": None},
    "grade": {"High Grade": "high", "G2": "intermediate", "PUNLMP": "low", "III": "high"}
    | {"low-grade": "low", "G3 (high)": "high", "G1-G2": None, "G2-3": None, "G2/HG": None},
    "setting": {"non-muscle invasive": "nmibc", "Muscle-invasive": "mibc", "NMIBC": "nmibc"},
    "response": {"Complete Remission/Response": "CR", "pd": "PD", "CR/PR": None},
    "tissue": {
        "Solid Tissue Normal": "normal",
        "mucosa surrounding cancer": "normal",
        "Recurrent Tumor": "recurrent",
        "Primary Tumor": "primary",
        "non-metastatic tumour": "primary",
        "recurrent non-muscle invasive tumor": "recurrent",
        "non tumor": "normal",
        "para-cancer": "normal",
        "tumor-free mucosa": "normal",
        "lymph node tumor": None,
        "cancer cell line": None,
    },
}


@pytest.mark.parametrize("field", SPELLINGS)
def test_spellings(field):
    assert {text: READERS[field](word(text)) for text in SPELLINGS[field]} == SPELLINGS[field]


def test_a_stage_column_may_hold_tnm_and_gives_the_setting(read):
    patients = read("id,Stage\nA,pT1N0M0\nB,T3N2M0\nC,T2N0M1\nD,Stage II\nE,unknown\n").patients
    assert patients.select("stage", "t_stage", "n_stage", "m_stage", "setting").rows() == [
        (None, "T1", "N0", "M0", "nmibc"),
        (None, "T3", "N2", "M0", "mibc"),
        (None, "T2", "N0", "M1", "metastatic"),
        ("II", None, None, None, "mibc"),
        (None, None, None, None, None),
    ]


def test_what_cannot_be_read_is_null_and_listed(read):
    found = read("id,age,sex,grade\nA,65 y,M,1\nB,>89,other,2\nC,999,F,1\nD,70,F,1\nE,71,F,2\n")
    assert found.patients["age"].to_list() == [65, None, None, 70, 71]
    assert found.patients["grade"].count() == 0  # 1/2 may be low/high
    assert found.left_out["item"].to_list() == ["age '999'", "age '>89'", "sex 'other'"]


@pytest.mark.parametrize(
    "values", ["1 0", "TRUE false", "Dead Alive", "1:DECEASED 0:LIVING", "yes No", "1.0 0.0"]
)
def test_plain_event_spellings_need_no_flag(read, values):
    event, censored = values.split()
    found = read(f"id,time,event\nA,1,{event}\nB,2,{censored}\nC,3,unknown\n")
    assert found.survival["event"].to_list() == [True, False, None]


@pytest.mark.parametrize(
    ("table", "flags", "message"),
    [
        ("id,time,event\nA,1,DOD\nB,2,NED", {}, "--event-value"),
        ("id,time,event,alive\nA,1,0,1\nB,2,1,0", {"event": "alive"}, "--event-value"),
        ("id,time,event\nA,1,1\nB,2,2", {"event_value": ["3"]}, "never holds '3'"),
        ("id,time,event\nA,1,dead\nB,2,deceased", {"event_value": ["dead"]}, "also holds"),
        ("id,time,event\nA,2400,1", {"time_unit": "months"}, "200 years"),
        ("id,time,event\nA,44562,1", {}, "122 years"),
        ("id,time,event\nA,soon,1", {}, "'soon' is not a number"),
        ("id,time,event\nA,1,1\nA,2,1", {}, "several rows for 'A'"),
        ("id,age\nA,23000\nB,25000", {}, "no age in years"),
        ("id,sex\nA,1\nB,2", {"column": {"sex": "sex"}}, "--recode sex"),
        ("id,tissue\nA,tumor\nB,NAT", {}, "--recode tissue"),
    ],
)
def test_what_could_be_misread_is_refused(read, table, flags, message):
    with pytest.raises(VesicaError, match=message):
        read(table, **flags)


def test_thousands_separators_among_whole_days(read):
    for days in ("1.594", '"1,594"'):
        found = read(f"id,time,event\nA,812,1\nB,{days},0\n")
        assert found.survival["days"].to_list() == [812, 1594]
    assert read("id,time,event\nA,2.5,1\nB,1.594,0\n").survival["days"].to_list() == [2.5, 1.594]


def test_repeated_rows_keep_all_their_values(read):
    found = read("id,time,event,drug\nA,1,1,cisplatin\nA,1,1,BCG\n,5,0,BCG\n")
    assert found.survival.height == 1
    assert found.clinical_values.filter(name="drug")["value"].to_list() == ["BCG | cisplatin"]
    assert found.left_out["reason"].to_list() == ["the row has no id"]


def test_a_patient_has_the_primary_tumours_fields_and_no_disputed_outcome(read):
    found = read(
        """
        sample,patient,tissue,stage,time,event
        A1,A,recurrence,T3,10,1
        A2,A,primary,T1,400,1
        B1,B,primary,T2,50,1
        B2,B,primary,T2,60,0
        """
    )
    assert found.patients["t_stage"].to_list() == ["T1", "T2"]
    assert found.survival.select("patient", "days").rows() == [("A", 400)]
    assert found.left_out["item"].to_list() == ["B"]


@pytest.mark.parametrize(
    "layout",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y %H:%M", "%d-%b-%y", "%B %d, %Y", "%Y%m%d"],
)
def test_dates_in_any_layout_give_the_same_days(layout):
    offsets, days = np.random.default_rng(1).integers(0, 4000, (2, 40)).tolist()
    starts = [date(1995, 1, 1) + timedelta(offset) for offset in offsets]
    ends = [start + timedelta(n) for start, n in zip(starts, days, strict=True)]
    start, end = (pl.Series([day.strftime(layout) for day in some]) for some in (starts, ends))
    assert days_between(start, [end], None).to_list() == days


def test_day_and_month_are_never_guessed(read):
    flags = {"start_date": "from", "end_date": ["to"], "event": "dead"}
    table = "id,from,to,dead\nA,01/02/2020,01/03/2020,1\n"
    with pytest.raises(VesicaError, match="--date-order dmy"):
        read(table, **flags)
    assert read(table, **flags, date_order="dmy").survival["days"].item() == 29
    assert read(table, **flags, date_order="mdy").survival["days"].item() == 1
    with pytest.raises(VesicaError, match="mix day first"):
        read("id,from,to,dead\nA,13/02/2020,02/14/2020,1\n", **flags)
    with pytest.raises(VesicaError, match="'31/02/2020' in column 'to'"):
        read("id,from,to,dead\nA,13/02/2020,31/02/2020,1\n", **flags)


def test_a_date_of_death_is_the_event(read):
    table = (
        "id,from,died,seen\nA,2020-01-01,2020-01-11,2020-01-05\nB,43831,,2020-02-01\nC,43831,,\n"
    )
    found = read(table, start_date="from", end_date=["died", "seen"], event="died")
    assert found.survival.select("days", "event").rows() == [(10, True), (31, False)]
