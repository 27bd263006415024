"""Superset's settings. Its own state is an SQLite file and a key, both in SUPERSET_HOME."""

import os
from pathlib import Path

from superset.config import TALISMAN_CONFIG

_HOME = Path(os.environ["SUPERSET_HOME"])

SECRET_KEY = (_HOME / "secret_key").read_text()
SQLALCHEMY_DATABASE_URI = f"sqlite:///{_HOME / 'superset.db'}?check_same_thread=false"

# A load or a run shows at once.
DATA_CACHE_CONFIG = {"CACHE_TYPE": "NullCache", "CACHE_NO_NULL_WARNING": True}
# A cohort's title is text, whatever it holds.
FEATURE_FLAGS = {"ESCAPE_MARKDOWN_HTML": True}
LOG_LEVEL = "WARNING"

# Superset's pages would report each visit to scarf.sh.
_POLICY = TALISMAN_CONFIG["content_security_policy"]
_POLICY["img-src"] = [source for source in _POLICY["img-src"] if "scarf.sh" not in source]
