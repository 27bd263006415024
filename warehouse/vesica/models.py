"""A frozen model is data: a JSON document and named arrays, never a pickle."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class FrozenModel:
    """The document has at least `kind` and `title`; the rest is for the plugin that made it."""

    name: str
    document: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return str(self.document["kind"])

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256(json.dumps(self.document, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name}{array.dtype}{array.shape}".encode())
            digest.update(np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()
