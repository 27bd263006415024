import io
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from typer.testing import CliRunner

from vesica.cli import app
from vesica.errors import VesicaError

FIRST = "SIM-T001-01A"


def test_it_equals_the_stored_score_and_the_breslow_curve(home, patients, saved):
    found = home.predict("mine", saved(patients), "tpm", logged=True)
    assert home.query("select count(*) from runs").item() == 0
    rows, stored = found.samples, home.run("score", "demo-tcga", signature="mine")
    assert rows["score"].to_numpy() == pytest.approx(
        stored.table("sample_scores").sort("sample")["value"], abs=1e-5
    )
    assert rows["group"].equals(stored.table("sample_groups").sort("sample")["label"])
    assert np.abs(rows["percentile"] - 100 * (rows["score"].rank() - 0.5) / rows.height).max() < 3
    sums = found.contributions.group_by("sample").agg(pl.sum("contribution", "above_mean"))
    assert sums.sort("sample")["contribution"].to_numpy() == pytest.approx(rows["score"])
    assert sums["above_mean"].mean() == pytest.approx(0, abs=0.02)

    followed = home.query(
        "select * from analysis_set where (cohort, endpoint) = ('demo-tcga', 'os')"
    )
    followed = followed.join(rows, on="sample")
    days, odds = followed["days"].to_numpy(), followed["score"].exp().to_numpy()
    deaths = days[followed["event"].to_numpy() & (days <= 3 * 365.25)]
    hazard = sum(1 / odds[days >= day].sum() for day in deaths)
    given = followed["survival_3y"].is_not_null().to_numpy()
    assert given.mean() > 0.98
    expected = np.exp(-hazard * odds[given])
    assert followed["survival_3y"].drop_nulls().to_numpy() == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("name", ["frozen-z", "pairs", "naive-bayes"])
def test_a_patient_is_the_same_alone_and_in_a_row(home, patients, saved, classifier, name):
    if name == "naive-bayes":
        classifier(name)
    # A neighbour who lacks a gene must change nothing either.
    others = patients[:, :9].with_columns(pl.when(pl.col("gene") != "ANXA1").then(pl.nth(2)))
    alone = patients.select("gene", FIRST)
    turned = alone.transpose(include_header=True, header_name="id", column_names="gene")
    found = [
        home.predict(name, saved(rows), "tpm", logged=True).wide().filter(sample=FIRST)
        for rows in (others, alone, turned)
    ]
    assert found[0]["note"].to_list() == [None]
    assert_frame_equal(found[0], found[1])
    assert_frame_equal(found[0], found[2])


def test_risks_are_withheld_from_the_unlike_alone(home, patients, saved):
    own = pl.col(FIRST)
    file = saved(
        patients.select(
            "gene",
            alike=own,
            brighter=own + 12,
            holed=pl.when(pl.col("gene") != "CTSE").then(own),
            **{"TCGA-ZZ-0001-11A": own},
        )
    )
    rows = home.predict("mine", file, "linear", logged=True).samples
    assert rows["survival_1y"].is_null().all()
    assert "its values are log2(x+1), and theirs log2(TPM+1)" in rows["note"][0] + rows["note"][1]

    file = saved(pl.read_csv(file).with_columns(pl.col("brighter").clip(0, 19)))
    rows = home.predict("mine", file, "tpm", logged=True).samples
    normal, alike, brighter, holed = rows.to_dicts()
    assert 1 > alike["survival_1y"] > alike["survival_3y"] > alike["survival_5y"] > 0
    assert brighter["score"] and brighter["survival_1y"] is None and "SD" in brighter["note"]
    assert normal["survival_1y"] is None and "normal tissue" in normal["note"]
    assert holed["score"] is None and "CTSE" in holed["note"]


def test_what_depends_on_a_cohort_or_lacks_a_gene_is_refused(home, patients, saved, classifier):
    file = saved(patients[:, :30].filter(pl.col("gene") != "CTSE"))
    for name, cause in [
        ("cohort-z", "depend on the others"),
        (classifier("naive-bayes", "cohort"), "depend on the others"),
        ("mine", "new.csv lacks CTSE"),
        ("mien", "no signature or classifier"),
    ]:
        with pytest.raises(VesicaError, match=cause):
            home.predict(name, file, "tpm", logged=True)
    row = home.predict("mine", file, "tpm", logged=True, partial=True).samples.row(0, named=True)
    assert "partial 2 of 3" in row["note"] and row["score"] and row["group"] is None


def test_every_format_has_the_score_and_the_notice(home, patients, saved):
    file = saved(patients.select("gene", pl.col(FIRST).alias("=cmd")))

    def printed(name, form):
        flags = ["--expression", str(file), "--scale", "tpm", "--logged", "--format", form]
        return CliRunner().invoke(app, ["predict", name, *flags], catch_exceptions=False).stdout

    table, csv, document = (printed("mine", form) for form in ("table", "csv", "json"))
    assert all("For research, not for" in text for text in (table, csv, document))
    (sample,), row = json.loads(document)["samples"], pl.read_csv(io.StringIO(csv))
    assert f"{sample['score']:.6g}" in table and "simulated" in table and "FKBP10" in table
    assert (row["sample"].item(), row["score"].item()) == ("'=cmd", sample["score"])
    assert row["contribution:ANXA1"].item() == sample["contributions"][0]["contribution"]
    assert "need the training cohort, tcga-blca" in printed("pyroptosis-6", "table")
