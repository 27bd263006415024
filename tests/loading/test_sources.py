"""Every built-in source, downloaded from a server on loopback that has its real layout."""

import gzip
import io
import tarfile

import numpy as np
import polars as pl
import pytest

from tests.loading.layouts import GEO, index, matrix, platform_table, series_matrix, tsv, workbook
from vesica import registry
from vesica.api.loading import read_source
from vesica.catalogue import Catalogue
from vesica.errors import VesicaError
from vesica_etl.descriptor import Descriptor, read_settings
from vesica_etl.harmonize.derive import derive
from vesica_etl.simulate.rwriter import count_data_set

XENA = "https://gdc-hub.s3.us-east-1.amazonaws.com/download/TCGA-BLCA"
CHOI = {
    "age (at specimen collection)": [60, 70],
    "age (at diagnosis)": [60, 70],
    "gender": ["male", "female"],
    "cstage": ["cT2N0M0", "cT3bN+M+"],
    "pstage": ["pT2N0M0", "pT3bN2M0"],
    "survival (mo)": [12, 24],
    "os censor": ["uncensored", "censored"],
    "dss censor": ["uncensored", "censored"],
}
LUND = {
    "sample histology": ["Urothelial carcinoma"] * 2,
    "tumor stage": ["T2^Nested", "T3"],
    "tumor grade": ["G3", "Gx"],
    "dead of disease": ["YES", "NO"],
    "follow up time (months)": [12, 24],
}
# source: the file under the series' folder, its platform's folder, and its fields
SERIES = {
    "gse13507": (
        "GSE13nnn/GSE13507/matrix/GSE13507",
        "GPL6nnn/GPL6102",
        {
            "biological source": ["primary bladder cancer"] * 2,
            "SEX": "MF",
            "AGE": [60, 70],
            "invasiveness": ["muscle invasive"] * 2,
            "intravesical therapy": ["No"] * 2,
            "systemic chemo": ["Yes", "No"],
            "stage": ["T2N0M0", "T3NxM0"],
            "grade": ["low", "high"],
            "overall survival": ["death", "survival"],
            "cancer specific survival": ["death", "survival"],
            "survival month": [12, 24],
        },
    ),
    "gse31684": (
        "GSE31nnn/GSE31684/matrix/GSE31684",
        "GPLnnn/GPL570",
        {
            "gender": ["male", "female"],
            "age at rc": [60, 70],
            "survival.months": [12, 24],
            "rc_stage": ["pT2", "pT3"],
            "plnd result": ["Positive", "Nx"],
            "rc grade": ["High", "high"],
            "last known status": ["DOD", "NED"],
            "post rc_chemo": ["No", "Yes"],
            "recurrence free survival months (distant and local)": [12, 24],
            "recurrence/dod": ["Yes", "No"],
        },
    ),
    "gse32894": (
        "GSE32nnn/GSE32894/matrix/GSE32894",
        "GPL6nnn/GPL6947",
        {
            "age": [60, 70],
            "gender": "MF",
            "tumor_stage": ["T2", "T3b"],
            "tumor_grade": ["G2", "G3"],
            "node_status": ["pN0", "pN1"],
            "time_to_dod_(months)": [12, 24],
            "dod_event_(yes/no)": ["yes", "no"],
        },
    ),
    "gse48075": ("GSE48nnn/GSE48075/matrix/GSE48075", "GPL6nnn/GPL6947", CHOI),
    "gse48277": ("GSE48nnn/GSE48277/matrix/GSE48277-GPL6947", "GPL6nnn/GPL6947", CHOI),
    "gse48277-gpl14951": ("GSE48nnn/GSE48277/matrix/GSE48277-GPL14951", "GPL14nnn/GPL14951", CHOI),
    "gse19915": ("GSE19nnn/GSE19915/matrix/GSE19915-GPL5186", "GPL5nnn/GPL5186", LUND),
    "gse19915-gpl3883": ("GSE19nnn/GSE19915/matrix/GSE19915-GPL3883", "GPL3nnn/GPL3883", LUND),
}


def serve_series(mirror, path, platform_folder, fields, **options):
    platform = platform_folder.split("/")[1]
    content = series_matrix(path.split("/")[1], platform, fields, **options)
    mirror.serve(f"{GEO}/series/{path}_series_matrix.txt.gz", content)
    if len(platform) < 8:
        annotation = f"{GEO}/platforms/{platform_folder}/annot/{platform}.annot.gz"
        mirror.serve(annotation, platform_table(platform))
    else:  # no curated table
        record = f"https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?targ=self&acc={platform}"
        mirror.serve(f"{record}&form=text&view=full", platform_table(platform, is_curated=False))


def outcomes(dataset):
    return sorted(set(dataset.survival.select("days", "event").rows()))


def genes(dataset):
    found = derive("expression", dataset.layers["expression"], Catalogue()).matrix
    return dict(zip(found.features, found.values.tolist(), strict=True))


@pytest.fixture
def without_checksums(monkeypatch):
    """The simulated files cannot have the published ones' checksums."""

    def settings(path):
        found = read_settings(path)
        for download in found.get("downloads", {}).values():
            if isinstance(download, dict):
                download.pop("checksum", None)
        return found

    monkeypatch.setattr("vesica_etl.resolve.read_settings", settings)


def test_every_built_in_source_is_valid_and_tested_here():
    for name, path in registry.sources().items():
        Descriptor.parse(read_settings(path), name)
    others = {"tcga-blca", "gse5479", "gse163899", "uromol", "imvigor210"}
    assert set(registry.sources()) == set(SERIES) | others


@pytest.mark.parametrize("source", SERIES)
def test_a_geo_source(mirror, source):
    serve_series(mirror, *SERIES[source])
    found, _ = read_source(source)
    assert outcomes(found) == [(365.25, True), (730.5, False)]
    assert found.patients.select("t_stage", "setting").rows() == [("T2", "mibc"), ("T3", "mibc")]
    assert genes(found) == {"KRT5": [5, 1.5]}
    assert "geo:GSM11" in found.patient_keys["key"]


def test_gse48075_is_known_within_gse48277(mirror, cli):
    for source in ("gse48075", "gse48277"):
        serve_series(mirror, *SERIES[source])
        loaded = cli("load", source)
    assert "shares 2 patients with gse48075" in loaded.stdout
    asked = len(mirror.requests)
    assert "nothing changed" in cli("load", "gse48075").stdout
    assert len(mirror.requests) == asked


def test_any_series_shows_its_fields_until_they_are_named(mirror):
    mirror.serve(f"{GEO}/series/GSEnnn/GSE77/matrix/", index("GSE77_series_matrix.txt.gz"))
    serve_series(mirror, "GSEnnn/GSE77/matrix/GSE77", "GPLnnn/GPL96", CHOI)
    with pytest.raises(
        VesicaError, match=r"(?s)--time.*\(1 to 9\).*censored \(1\), uncensored \(1\)"
    ):
        read_source("GSE77")
    flags = {"time": "survival (mo)", "time_unit": "months", "event": "os censor"}
    found, _ = read_source("GSE77", scale="log2", **flags)
    assert (found.name, found.platform) == ("gse77", "GPL96")
    assert outcomes(found) == [(365.25, True), (730.5, False)]
    assert genes(found) == {"KRT5": [5, 1.5]}


def test_a_series_on_two_platforms_asks_which(mirror):
    names = [f"GSE77-{platform}_series_matrix.txt.gz" for platform in ("GPL96", "GPL97")]
    mirror.serve(f"{GEO}/series/GSEnnn/GSE77/matrix/", index(*names))
    serve_series(mirror, "GSEnnn/GSE77/matrix/GSE77-GPL97", "GPLnnn/GPL97", CHOI)
    with pytest.raises(VesicaError, match="GPL96, GPL97"):
        read_source("gse77")
    assert read_source("gse77-gpl97", scale="log2", no_survival=True)[0].platform == "GPL97"


def test_gse163899_takes_its_supplementary_file_from_the_user(mirror, write):
    serve_series(
        mirror, "GSE163nnn/GSE163899/matrix/GSE163899", "GPLnnn/GPL1", {}, has_values=False
    )
    found, notes = read_source("gse163899")
    assert not found.layers
    assert "title: a (1), b (1)" in notes[0]
    assert "/GSE163899/suppl/" in notes[1]
    values = write("values.csv", "gene,b,a\nTP53,1,3\n")
    found, _ = read_source("gse163899", expression=values, scale="tpm", sample_column="title")
    assert found.layers["expression"].matrix.samples == ["GSM11", "GSM12"]
    assert genes(found) == {"TP53": [2, 1]}


def test_gse5479_says_which_file_to_fetch_by_hand(mirror, tmp_path):
    folder = f"{GEO}/series/GSE5nnn/GSE5479/suppl/GSE5479_Final_processed_data"
    mirror.serve(f"{folder}_1.txt", b"ID\t1082-1_DK\nSEQ1\t0.5\nSEQ1\t-100\n")
    mirror.serve(f"{folder}_2.txt", b"ID\t692-1\t7-2\t692-1\nSEQ1\t9\t0.5\t9\nSEQ1\t9\t-100\t9\n")
    with pytest.raises(VesicaError, match=r"supplemental_file_1.xls .*aacrjournals"):
        read_source("gse5479")
    supplement = {
        "Sample ID": ["1082-1", "7-2", "692-1", "692-1"],
        "AGE": [60] * 4,
        "SEX": [" M ", "F", "F", "M"],
        "Reevaluated pathological disease stage (*no reevaluation)": ["pTa", "pT1*"] * 2,
        "Reevaluated WHO grade (*no reevaluation)": ["HIGH", "PUNLMP*"] * 2,
        "Progression free survival": [12, 24, 1, 2],
        "Progression (0=no progression, 1=progression to T1, 2=progression to T2+)": [2, 0, 0, 1],
        "Death cause (0=alive, 1=dead from bladder cancer, 2=other specific cause)": [2, 3, 0, 0],
    }
    (tmp_path / "supplement.xlsx").write_bytes(workbook(supplement))
    found, _ = read_source("gse5479", clinical=tmp_path / "supplement.xlsx")
    assert found.survival.select("patient", "event", "competing").rows() == [
        ("1082-1", True, False),
        ("7-2", False, True),
    ]
    assert genes(found) == {"SEQ1": [0.5, 0.5]}
    assert found.left_out["item"].to_list() == ["692-1"]


def test_uromol(mirror):
    files = "https://www.ebi.ac.uk/biostudies/files/E-MTAB-4321"
    fields = {
        "age": [60, 60, 70, 80],
        "sex": ["male"] * 4,
        "disease staging": ["Ta", "Ta", "CIS", "T2-4"],
        "tumor grading": ["low grade"] * 4,
        "BCG treatment": ["yes", "yes", "no", "no"],
        "progression free survival": [12, 12, 24, 0],
        "progression to T2+": ["yes", "yes", "no", "no"],
    }
    sdrf = {f"Characteristics[{name}]": values for name, values in fields.items()}
    sources = {"Source Name": ["U1", "U1", "U2", "U3"], "Scan Name": list("abcd")}
    mirror.serve(f"{files}/E-MTAB-4321.sdrf.txt", tsv(sources | sdrf))
    labels = {"gene.type": ["protein_coding"], "gene.status": ["KNOWN"], "gene.name": ["TP53"]}
    values = matrix(
        "tracking_id", ["ENSG00000141510.11"], ["U1", "U2", "U3"], [[1, 3, 7]], **labels
    )
    mirror.serve(f"{files}/UROMOL_gene_fpkm_gtf.txt", values)
    found, _ = read_source("uromol")
    assert outcomes(found) == [(365.25, True), (730.5, False)]
    assert found.patients["setting"].to_list() == ["nmibc", "nmibc", "mibc"]
    assert found.patients["bcg"].to_list() == [True, False, False]
    assert genes(found) == {"TP53": [1, 2, 3]}


def test_imvigor210_from_its_package(mirror, request):
    samples = {
        "id": ["SAM000000000001", "SAM000000000002"],
        "Best Confirmed Overall Response": ["PR", "NE"],
        "FMOne mutation burden per MB": [18.0, 3.0],
        "Sex": ["M", "F"],
        "Intravesical BCG administered": ["Y", "N"],
        "Baseline ECOG Score": [0.0, 1.0],
        "Met Disease Status": ["Liver", "LN Only"],
        "Received platinum": ["Y", "N"],
        "ANONPT_ID": ["10001", "10002"],
        "os": [12.0, 24.0],
        "censOS": [1.0, 0.0],
    }
    features = {"id": ["7157", "3852"], "symbol": ["TP53", "KRT5"], "length": [1000.0, 3000.0]}
    counts = np.array([[100, 100], [300, 0]])
    cds = count_data_set("cds", counts, pl.DataFrame(samples), pl.DataFrame(features))
    package = io.BytesIO()
    with tarfile.open(fileobj=package, mode="w:gz") as archive:
        entry = tarfile.TarInfo("IMvigor210CoreBiologies/data/cds.RData")
        entry.size = len(cds)
        archive.addfile(entry, io.BytesIO(cds))
    folder = "http://research-pub.gene.com/IMvigor210CoreBiologies/packageVersions"
    mirror.serve(f"{folder}/IMvigor210CoreBiologies_1.0.0.tar.gz", package.getvalue())
    with pytest.raises(VesicaError, match="checksum"):
        read_source("imvigor210")
    request.getfixturevalue("without_checksums")
    found, notes = read_source("imvigor210")
    assert outcomes(found) == [(365.25, True), (730.5, False)]
    assert found.patients.select("patient", "response").rows() == [("10001", "PR"), ("10002", None)]
    assert genes(found)["TP53"] == pytest.approx(np.log2([500_001, 1_000_001]))
    assert found.clinical_values.filter(name="tmb")["number"].to_list() == [18, 3]
    assert "fmone.RData" in notes[0]


def serve_tcga(mirror):
    patients = ["TCGA-ZZ-0001", "TCGA-ZZ-0002", "TCGA-YY-0003"]
    vials = [f"{patient}-01A" for patient in patients[:2]]
    cdr = {"": [1, 2, 3], "bcr_patient_barcode": patients, "type": ["BLCA", "BLCA", "BRCA"]}
    cdr |= {"age_at_initial_pathologic_diagnosis": [60] * 3, "gender": ["MALE"] * 3}
    cdr |= {"ajcc_pathologic_tumor_stage": ["Stage I", "[Not Available]", "Stage X"]}
    for endpoint in ("OS", "DSS", "DFI", "PFI"):
        cdr |= {endpoint: [1, 0, 1], f"{endpoint}.time": [100, 200, "#N/A"]}
    address = "https://api.gdc.cancer.gov/data/1b5f413e-a8d1-4d10-92eb-7c4ae739ed81"
    mirror.serve(address, workbook(cdr, "TCGA-CDR"))
    calls = {"sample": vials, "gene": ["TP53", None], "chrom": ["chr17", None], "start": [7, -1]}
    calls |= {"end": [7, -1], "ref": ["C", None], "alt": ["T", None]}
    places = {"sample": vials, "Chrom": [1, 1], "Start": [1, 1], "End": [9, 9]}
    files = {
        "clinical": tsv({"sample": vials, "ajcc_pathologic_t.diagnoses": ["T2a", "T4"]}),
        "star_counts": matrix("Ensembl_ID", ["ENSG00000141510.18"], vials, [[10, 5.2095]]),
        "mirna": matrix("miRNA_ID", ["hsa-let-7a-1"], vials, [[10, 2]]),
        "methylation450": matrix("Composite Element REF", ["cg00000029"], vials, [[0.5, None]]),
        "somaticmutation_wxs": tsv(calls | {"effect": ["missense_variant", None]}),
        "masked_cnv_DNAcopy": tsv(places | {"value": [0.1, -0.4]}),
    }
    for name, content in files.items():
        mirror.serve(f"{XENA}.{name}.tsv.gz", gzip.compress(content))
    hub = "https://tcga-xena-hub.s3.us-east-1.amazonaws.com/download/TCGA.BLCA.sampleMap%2F"
    gistic = matrix("Gene Symbol", ["TP53"], [vial[:15] for vial in vials], [[-2, 1]])
    mirror.serve(
        f"{hub}Gistic2_CopyNumber_Gistic2_all_thresholded.by_genes.gz", gzip.compress(gistic)
    )


def test_tcga_holds_back_its_largest_layer_until_asked(mirror, without_checksums):
    serve_tcga(mirror)
    found, notes = read_source("tcga-blca")
    assert set(found.layers) == {"expression", "mirna", "copy_number"}
    assert any("--layers all" in note for note in notes)
    assert not any("methylation" in path for path in mirror.requests)
    assert found.layers["expression"].matrix.values.tolist() == [[1023, 36]]
    assert found.samples.height == found.sequenced.height == found.segments.height == 2
    assert found.mutations.select("gene", "classification").rows() == [
        ("TP53", "Missense_Mutation")
    ]
    assert found.patients.select("t_stage", "setting").rows() == [("T2", "mibc"), ("T4", "mibc")]
    assert found.survival.height == 8
    assert "methylation" in read_source("tcga-blca", layers=["all"])[0].layers
