import json
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(scope="session")
def r():
    """Inputs and R's results, from oracle/expected.R."""
    stored = json.loads((Path(__file__).parent / "oracle/expected.json").read_text())

    def arrays(value):
        if isinstance(value, dict):
            return {name: arrays(item) for name, item in value.items()}
        return np.array(value, dtype=float)

    as_written = {name: stored.pop(name) for name in ("versions", "sets", "batch")}
    return arrays(stored) | as_written
