"""The real files, against the counts that their manifests give."""

import shutil
from pathlib import Path

import polars as pl
import pytest

from vesica.api.loading import read_source
from vesica.errors import VesicaError

COPIES = Path(__file__).parent / "copies"
# cohort: samples, endpoint, patients with follow-up, events
COUNTS = {
    "erasmus": (132, "pfs", 132, 51),
    "gse13507": (255, "os", 165, 69),
    "gse1827": (80, "os", 80, 44),
    "gse19915": (156, "dss", 142, 26),
    "gse31684": (93, "os", 93, 65),
    "gse48075": (142, "os", 73, 45),
    "gse48276": (23, "os", 23, 9),
    "gse5479": (301, "pfs", 301, 74),
    "gse83586": (307, "os", 0, 0),
    "imvigor210": (348, "os", 347, 231),
    "imvigor210-bladder": (195, "os", 194, 127),
    "imvigor210-wide": (86, "os", 86, 57),
    "uromol": (476, "pfs", 460, 31),
    "uromol-2021": (528, "pfs", 523, 51),
}


@pytest.fixture(scope="module")
def copies(shared_data):
    return {
        path.stem: read_source(path, folder=shared_data / "cohorts")[0]
        for path in COPIES.glob("*.toml")
    }


def test_every_copy_has_its_manifests_counts(copies):
    found = {}
    for name, cohort in copies.items():
        endpoint = COUNTS[name][1]
        followed = cohort.survival.filter(endpoint=endpoint)
        found[name] = (cohort.samples.height, endpoint, followed.height, followed["event"].sum())
    assert found == COUNTS
    assert copies["gse5479"].survival["competing"].sum() == 33


def test_imvigor210_has_232_deaths_by_sample_with_response_and_calls(copies):
    cohort = copies["imvigor210"]
    assert cohort.samples.join(cohort.survival, "patient")["event"].sum() == 232
    assert cohort.patients["response"].is_in(["CR", "PR"]).sum() == 68
    assert cohort.sequenced.height == 274


def test_only_the_cohorts_that_overlap_share_patients(copies):
    keys = pl.concat(c.patient_keys.with_columns(cohort=pl.lit(n)) for n, c in copies.items())
    pairs = keys.join(keys, "key").filter(pl.col("cohort") < pl.col("cohort_right"))
    assert set(
        pairs.group_by("cohort", "cohort_right").agg(pl.col("patient").n_unique()).rows()
    ) == {
        ("imvigor210", "imvigor210-bladder", 194),
        ("imvigor210", "imvigor210-wide", 86),
        ("uromol", "uromol-2021", 431),
    }


def test_tcga_with_all_its_layers(shared_data):
    counts = shared_data / "tcga/expression/TCGA-BLCA.htseq_counts.raw.tsv.gz"
    cohort, _ = read_source(
        "tcga-blca", folder=shared_data / "tcga", expression=counts, scale="counts"
    )
    measured = {name: len(layer.matrix.samples) for name, layer in cohort.layers.items()}
    assert measured == {"expression": 430, "mirna": 429, "methylation": 411, "copy_number": 408}
    assert (cohort.mutations.height, cohort.sequenced.height) == (149_836, 411)
    # The competing events are those of the workbook's own sheet of them.
    assert cohort.survival.group_by("endpoint").agg(pl.sum("event", "competing")).sort(
        "endpoint"
    ).rows() == [("dfs", 32, 26), ("dss", 124, 43), ("os", 181, 0), ("pfs", 177, 55)]
    assert cohort.clinical_values.filter(name="published_subtype").height == 408
    assert cohort.patients["t_stage"].count() > 370
    assert cohort.patients["setting"].unique().to_list() == ["mibc"]
    assert "tumor_status" not in cohort.clinical_columns.filter("is_baseline")["name"]


@pytest.mark.parametrize(
    ("source", "platform", "followed", "deaths"),
    [("gse19915", "GPL5186", 87, 26), ("gse19915-gpl3883", "GPL3883", 74, 4)],
)
def test_gse19915s_descriptors_read_geos_own_fields(
    shared_data, source, platform, followed, deaths
):
    table = shared_data / f"cohorts/gse19915/GSE19915-{platform}_full_pdata.csv.gz"
    survival = read_source(source, clinical=table, layers=[])[0].survival
    assert (survival.height, survival["event"].sum()) == (followed, deaths)


def test_a_real_series_that_is_not_built_in(shared_data):
    folder = shared_data / "cohorts/formats"
    with pytest.raises(VesicaError, match=r"vital status: Alive \(\d+\), Dead"):
        read_source("GSE78220", folder=folder)
    flags = {"time": "overall survival (days)", "time_unit": "days", "event": "vital status"}
    cohort, notes = read_source("GSE78220", folder=folder, **flags)
    assert cohort.samples.height == 28
    assert cohort.survival["event"].sum() > 0
    assert "suppl" in notes[-1]


def test_a_gdc_folder_with_tcgas_own_clinical_files(shared_data):
    cohort, _ = read_source(
        "gdc",
        expression=shared_data / "tcga/specimens/htseq",
        scale="counts",
        clinical=shared_data / "tcga/clinical/nationwidechildrens.org_clinical_patient_blca.txt.gz",
        id="bcr_patient_barcode",
        time="death_days_to",
        time_unit="days",
        event="vital_status",
    )
    assert cohort.samples["tissue"].to_list() == ["primary", "primary", "normal"]
    assert cohort.survival["event"].sum() == 182


def test_a_cbioportal_folder(shared_data, write):
    patients = (
        "#Id\tStatus\tMonths\nPATIENT_ID\tOS_STATUS\tOS_MONTHS\nTCGA-2F-A9KO\t1:DECEASED\t24\n"
    )
    folder = write("study/data_clinical_patient.txt", patients).parent
    files = {
        "clinical/cbioportal_*_data_clinical_sample.txt.gz": "data_clinical_sample.txt",
        "copy_number/*gistic*": "data_cna.txt",
    }
    for pattern, name in files.items():
        shutil.copy(next((shared_data / "tcga").glob(pattern)), folder / name)
    cohort, _ = read_source("study", cbioportal=folder)
    assert cohort.layers["copy_number"].matrix.values.shape == (1056, 408)
    assert cohort.survival.select("endpoint", "days", "event").rows() == [("os", 730.5, True)]
