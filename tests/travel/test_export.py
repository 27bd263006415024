import hashlib
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import vesica
from tests.validation.simulated import cohort_of
from vesica.api import signatures
from vesica.errors import VesicaError
from vesica.library import Library
from vesica_plugins.portable.anonymous import anonymous_training
from vesica_plugins.portable.document import json_schema
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.signatures.training import patient_keys, role_of, trained_on


def test_the_published_schema_is_the_models():
    published = Path(__file__).parents[2] / "docs" / "signature.schema.json"
    assert published.read_text() == json_schema(), "run `vesica signature schema` into the file"


def test_another_warehouse_predicts_the_same(databases, home, patients, saved, classifier):
    file = saved(patients[:, :20])
    names = ["frozen-z", "pairs", classifier("naive-bayes"), classifier("adaboost")]
    with databases.copy("empty") as url, vesica.connect(url) as elsewhere:
        for name in names:
            exported = file.with_name("exported.json")
            exported.write_text(signatures.export(home, name))
            assert signatures.import_file(elsewhere, exported) == name
            here, there = (w.predict(name, file, "tpm", logged=True) for w in (home, elsewhere))
            assert here.samples["note"].is_null().all()
            assert_frame_equal(here.wide(), there.wide(), check_exact=True)
            assert signatures.export(elsewhere, name) == exported.read_text()


def test_the_file_holds_nothing_of_one_patient(home, classifier):
    text, cohort = signatures.export(home, "mine"), home.library.cohort("demo-tcga")
    signature = Signature.model_validate_json(text)
    assert "SIM-" not in text
    assert np.allclose(np.diff(signature.risk.days), 30.4375)
    assert signature.risk.last_day % (365.25 / 2) == 0
    scores = home.query("select value from signature_scores where signature = 'mine'")["value"]
    own = np.concatenate([scores, cohort.genes(signature.genes).values.ravel()])
    numbers = np.array(re.findall(r"-?\d+\.\d+", json.dumps(json.loads(text)["reference"])), float)
    assert np.abs(own[:, None] - numbers[numbers % 1 != 0]).min() > 1e-9

    elsewhere = replace(cohort, name="renamed", library=Library())
    assert patient_keys(cohort) and role_of(elsewhere, signature.training) == "overlapping"
    assert role_of(home.library.cohort("demo-geo-a"), signature.training) == "external"
    with pytest.raises(VesicaError, match="training patients' values"):
        signatures.export(home, classifier("knn"))


def test_no_id_can_be_found_by_hashing_guesses():
    keys = ["tcga:TCGA-ZZ-0001", "geo:GSM1", "lund:P07", "values:0123abcd"]
    training = anonymous_training(trained_on(cohort_of("a", [1] * 4, [1] * 4, keys=keys)))
    text = training.model_dump_json()
    found = [key for key in keys if hashlib.sha256(key.encode()).hexdigest()[:16] in text]
    assert found == ["values:0123abcd"]
    for key, role in [("tcga:TCGA-ZZ-0001", "overlapping"), ("geo:GSM2", "external")]:
        assert role_of(cohort_of("b", [1], [1], keys=[key]), training) == role


def test_the_commands_and_their_refusals(cli, tmp_path):
    table, file = tmp_path / "own.csv", tmp_path / "copy.json"
    table.write_text("gene,coefficient\nKRT5,0.123456789\nGATA3,-2\n")
    assert cli("signature", "import", table).stdout == "Imported own.\n"
    assert "+ 0.123456789 * KRT5\n  - 2.0 * GATA3" in cli("signature", "show", "own").stdout
    cli("signature", "export", "own", "--output", file)
    assert cli("signature", "import", file).exit_code == 0
    document = json.loads(file.read_text())
    for change, cause in [
        ({"title": "Other"}, "--replace"),
        ({"format_version": 3}, "upgrade vesica"),
        ({"terms": [{"gene": "A", "weight": "much"}]}, "terms: 0: weight"),
        ({"name": "pyroptosis-6"}, "published"),
    ]:
        file.write_text(json.dumps(document | change))
        refused = cli("signature", "import", file)
        assert refused.exit_code == 1 and cause in refused.stderr
    assert cli("signature", "import", file, "--name", "own", "--replace").exit_code == 0


def test_a_damaged_classifier_is_refused(home, classifier, tmp_path):
    document = json.loads(signatures.export(home, classifier("naive-bayes")))
    document["features"][0][1].pop()
    (file := tmp_path / "cut.json").write_text(json.dumps(document))
    with pytest.raises(VesicaError, match="arrays do not fit"):
        signatures.import_file(home, file, name="cut")
