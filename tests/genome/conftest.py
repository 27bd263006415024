import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.library import Library


@pytest.fixture
def assayed():
    """Patients P0, P1… with samples S0, S1…, of which the first `tested` were assayed."""

    def build(assay, rows, patients, tested=None, groups=None, library=None):
        people = pl.DataFrame(
            [(f"P{i}", f"S{i}") for i in range(patients)], ["patient", "sample"], orient="row"
        )
        done = people.head(patients if tested is None else tested).with_columns(assay=pl.lit(assay))
        frames = {assay: rows, "assay_samples": done}
        cohort = Cohort("simulated", people, frames=frames, library=library or Library())
        return cohort.with_variable("groups", "risk", groups) if groups else cohort

    return build
