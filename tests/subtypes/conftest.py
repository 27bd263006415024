import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def from_r():
    return json.loads((Path(__file__).parent / "oracle" / "expected.json").read_text())
