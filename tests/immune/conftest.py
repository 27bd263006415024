import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.dataset import Resource
from vesica.layer import Layer
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.tables import SAMPLE_SCORES
from vesica.vocabulary import LOG2_TPM


@pytest.fixture
def cohort_of():
    """A cohort in memory, with reference tables given by name."""

    def build(genes, values, unit=LOG2_TPM, tables=None, catalogue=None):
        samples = [f"S{i:02}" for i in range(np.shape(values)[1])]
        resources = {
            name: Resource(name, name, "", "", table, "gene_set" in table.columns)
            for name, table in (tables or {}).items()
        }
        return Cohort(
            "simulated",
            pl.DataFrame({"patient": samples, "sample": samples}),
            layers={"expression": Layer(Matrix(genes, samples, np.float32(values)), unit)},
            library=Library(resources, catalogues={"genes": catalogue} if catalogue else {}),
        )

    return build


@pytest.fixture
def scores_in():
    def read(result):
        rows = result.tables[SAMPLE_SCORES].partition_by("name")
        return {part["name"][0]: part["value"].to_numpy() for part in rows}

    return read
