"""Which code a run used."""

import hashlib
import importlib.metadata
import os
import platform
import sys
from functools import cache
from pathlib import Path

_LIBRARIES = {
    "numpy": "numpy",
    "polars": "polars",
    "scipy": "scipy",
    "numba": "numba",
    "sklearn": "scikit-learn",
    "sksurv": "scikit-survival",
    "pydeseq2": "pydeseq2",
    "jax": "jax",
    "optax": "optax",
}


def code_checksums(module: str) -> dict[str, str]:
    """Of the core and of the package that a module is in. A version number can lag behind both."""
    return {f"code:{name}": _checksum(name) for name in ("vesica", module.partition(".")[0])}


@cache
def _checksum(package: str) -> str:
    digest = hashlib.sha256()
    for folder in getattr(sys.modules[package], "__path__", []):
        # os.walk, since `rglob` takes longer to list the files than they take to read.
        for parent, _, names in sorted(os.walk(folder)):
            for name in sorted(name for name in names if name.endswith((".py", ".json", ".toml"))):
                digest.update(Path(parent, name).read_bytes())
    return digest.hexdigest()


def versions(module: str) -> dict[str, str]:
    """Of Python, vesica, the plugin, and the numerical libraries that have been imported."""
    names = ["vesica", *(name for imported, name in _LIBRARIES.items() if imported in sys.modules)]
    if not module.startswith("vesica"):
        names += _distributions().get(module.partition(".")[0], [])
    return {"python": platform.python_version(), **{name: _version(name) for name in names}}


_version = cache(importlib.metadata.version)
_distributions = cache(importlib.metadata.packages_distributions)
