import gzip
import hashlib
from dataclasses import replace

import pytest

from vesica.api.reference import load_reference
from vesica.errors import VesicaError
from vesica_etl.reference import genes
from vesica_etl.reference.descriptor import descriptors
from vesica_etl.reference.gather import gather


def changes(account):
    return {entry.name: entry.changed for entry in account.entries}


def test_a_repeated_load_and_a_dry_run_change_nothing(warehouse, gene_files):
    assert changes(load_reference(warehouse, gene_files, dry_run=True)) == {"genes": True}
    assert warehouse.query("select * from genes").is_empty()
    account = load_reference(warehouse, gene_files)
    assert changes(account) == {"genes": True}
    assert not account.failed
    assert "cibersortx.stanford.edu" in account.missing["lm22"]
    assert changes(load_reference(warehouse, gene_files)) == {"genes": False}
    found = warehouse.query("select gene_id, biotype from genes where symbol = 'TP53'")
    assert found.rows() == [("ENSG00000000002", "protein_coding")]


def test_what_is_broken_does_not_stop_the_rest(warehouse, tmp_path):
    (tmp_path / "mine.gmt").write_text("A\tna\tTP53\tIL8\n")
    (tmp_path / "LM22.txt").write_text("Gene symbol\tB cells\nCD19\t1\nCD8A\tmuch\nCD4\t2\n")
    files = {"lm22": tmp_path / "LM22.txt", "mine": tmp_path / "mine.gmt"}
    account = load_reference(warehouse, files=files)
    assert account.failed
    assert changes(account) == {"mine": True}
    assert "'much' is not a number" in str(account)


def test_downloads_go_on_past_a_host_that_refuses(mirror, gene_files, monkeypatch):
    gtf = gzip.compress((gene_files / "gencode.v36.annotation.gtf").read_bytes())
    checksum = "md5:" + hashlib.md5(gtf).hexdigest()
    monkeypatch.setattr(genes, "GENCODE", replace(genes.GENCODE, checksum=checksum))
    mirror.serve(genes.GENCODE.url, gtf)
    mirror.serve(genes.HGNC.url, (gene_files / "hgnc_complete_set.txt").read_bytes())
    mirror.serve(descriptors()["reactome"].file.url, b"REACTOME_X\thttps://x\tTP53\n")
    gathered = gather(None, (), {})
    assert gathered.catalogue.symbols(["IL8"]) == ["CXCL8"]
    assert list(gathered.resources) == ["reactome"]
    assert descriptors()["hallmark"].file.url in gathered.absent["hallmark"]
    assert "--only gdsc" in gathered.absent["gdsc"]
    assert "--file epic=TRef.rda" in gathered.absent["epic"]
    assert not any("GDSC" in request for request in mirror.requests)


def test_terms_are_shown_before_a_download_on_request(mirror, capfd):
    assert "404" in gather(None, ["gdsc-response"], {}).absent["gdsc"]
    assert "internal research and teaching only" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("only", "name", "cause"),
    [
        (["halmark"], "mine", "did you mean 'hallmark'"),
        ([], "My sets", "lower-case"),
        ([], "nci60", "nci60-activity"),
        ([], "genes", "--from"),
    ],
)
def test_wrong_names(gene_files, only, name, cause):
    with pytest.raises(VesicaError, match=cause):
        gather(None, only, {name: gene_files / "hgnc_complete_set.txt"})


def test_the_order_of_loads_does_not_matter(cli, warehouse, gene_files, tmp_path):
    (tmp_path / "counts.csv").write_text(
        "gene,S1,S2\nIL8,30,5\nENSG00000000002.4,20,9\n9-Sep,7,70\n__no_feature,99,9\n"
    )
    (tmp_path / "clinical.csv").write_text("id,days,dead\nS1,100,1\nS2,200,0\n")
    flags = [
        *("--expression", tmp_path / "counts.csv", "--scale", "counts"),
        *("--clinical", tmp_path / "clinical.csv", "--time", "days", "--time-unit", "days"),
        *("--event", "dead"),
    ]

    def values(cohort):
        query = "select symbol, sample, value from expression where cohort = %s order by 1, 2"
        return warehouse.query(query, [cohort])

    cli("load", "before", *flags)
    assert "IL8" in values("before")["symbol"]
    cli("load", "reference", "--from", gene_files)
    cli("load", "after", *flags)
    assert set(values("before")["symbol"]) == {"CXCL8", "SEPTIN9", "TP53"}
    assert values("before").equals(values("after"))
    assert warehouse.query("select distinct unit from cohorts").item() == "log2(TPM+1)"
