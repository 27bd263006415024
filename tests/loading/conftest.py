import gzip
from pathlib import Path
from textwrap import dedent

import pytest

from tests.genes.conftest import mirror  # noqa: F401
from vesica.api.loading import read_source

OUTCOME = {"time": "time", "time_unit": "days", "event": "event"}


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = Path(tmp_path, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        content = dedent(text).lstrip("\n").encode()
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return write_file


@pytest.fixture
def read(write):
    """A lab's files, given as text, through everything but the database."""

    def read_lab(clinical=None, expression=None, **flags):
        if clinical:
            flags["clinical"] = write("clinical.csv", clinical)
            if "time,event" in clinical:
                flags = OUTCOME | flags
        if expression:
            flags = {"expression": write("expression.csv", expression), "scale": "log2"} | flags
        return read_source("lab", **flags)[0]

    return read_lab


@pytest.fixture
def load(cli, write):
    """`vesica load` of a lab's files. A table with the columns time and event has follow-up."""

    def load_lab(clinical, expression=None, *flags, name="lab"):
        arguments = ["--clinical", write("clinical.csv", clinical)]
        if "time,event" in clinical:
            arguments += ["--time", "time", "--time-unit", "days", "--event", "event"]
        if expression:
            arguments += ["--expression", write("expression.csv", expression), "--scale", "log2"]
        return cli("load", name, *arguments, *flags)

    return load_lab


@pytest.fixture
def rows(warehouse):
    return lambda query: warehouse.query(query).rows()
