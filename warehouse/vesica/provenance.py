"""Which code a run used."""

import hashlib
import importlib.metadata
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
    module = sys.modules[package]
    folders = map(Path, getattr(module, "__path__", []))
    for path in sorted(path for folder in folders for path in folder.rglob("*")):
        if path.suffix in (".py", ".json", ".toml"):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def versions(module: str) -> dict[str, str]:
    """Of Python, vesica, the plugin, and the numerical libraries that have been imported."""
    names = ["vesica", *(name for imported, name in _LIBRARIES.items() if imported in sys.modules)]
    if not module.startswith("vesica"):
        names += _distributions().get(module.partition(".")[0], [])
    return {"python": platform.python_version(), **{name: _version(name) for name in names}}


_version = cache(importlib.metadata.version)
_distributions = cache(importlib.metadata.packages_distributions)
