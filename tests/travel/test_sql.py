import numpy as np
import polars as pl
import pytest

from vesica.errors import NotApplicableError
from vesica.store import artifacts
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature


def test_the_view_equals_python(home, saved):
    """Beside the demo: two blocks, holes, ties, another case, an alias, z-scores and a few."""
    genes = ["anxa1", "FKBP10", "CTSE", "ECM1", "NEW-ARL4C"]
    values = np.random.default_rng(0).normal(0, 1, (len(genes), 500)).round(1)
    values[0, 3] = values[2, 490] = np.nan
    rows = pl.DataFrame(values, orient="row").fill_nan(None).insert_column(0, pl.Series("g", genes))
    home.load("wide", expression=saved(rows), scale="log2")
    home.load("centred", expression=saved(rows), scale="z-score")
    home.load("few", expression=saved(rows[:, :4]), scale="log2")
    home.db.execute("insert into core.gene_names values ('ARL4C', 'NEW-ARL4C')")
    home.db.execute("insert into core.genes (symbol) values ('NEW-ARL4C')")
    artifacts.update(home.db, {artifacts.CATALOGUE: "one alias"})
    library, scored = home.library, set()
    found = home.query("select * from signature_scores")
    for name in library.models:
        for cohort in map(library.cohort, ["demo-tcga", "demo-geo-a", "wide", "centred", "few"]):
            try:
                scores = score_cohort(Signature.from_model(library.model(name)), cohort).values
            except NotApplicableError:
                scores = np.full(len(cohort), np.nan)
            expected = {s: v for s, v in zip(cohort.samples, scores, strict=True) if v == v}
            own = found.filter(signature=name, cohort=cohort.name).select("sample", "value")
            assert dict(own.rows()) == pytest.approx(expected, abs=1e-10), (name, cohort.name)
            scored |= {(name, cohort.name)} if expected else set()
    assert {("pairs", "wide"), ("cohort-z", "centred"), ("immune-pairs-30", "demo-tcga")} <= scored
    assert not {("pairs", "centred"), ("cohort-z", "few")} & scored
