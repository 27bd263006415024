"""R's saved objects, without R. Nothing in a file is run; only what is asked for is converted."""

import lzma
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.files import open_bytes, unpacked_size
from vesica_etl.formats.layout import unique_names

MAX_R_BYTES = 1_000_000_000


@dataclass(frozen=True, eq=False)
class RValue:
    """A node of the tree that the `rdata` package parses."""

    node: Any

    @property
    def kind(self) -> str:
        return str(self.node.info.type.name)

    @cached_property
    def attributes(self) -> dict[str, "RValue"]:
        """An S4 object's slots are its attributes."""
        return _pairs(self.node.attributes)

    @property
    def classes(self) -> list[str]:
        return self.attributes["class"].strings() if "class" in self.attributes else []

    def items(self) -> dict[str, "RValue"]:
        """The members of a list or an environment, by name."""
        if self.kind == "ENV":
            table = self.node.value.hash_table
            chains = [self.node.value.frame, *(table.value or ())]
            return {name: value for chain in chains for name, value in _pairs(chain).items()}
        if self.kind != "VEC":
            return {}
        names = self.attributes["names"].strings() if "names" in self.attributes else None
        names = unique_names(names or [""] * len(self.node.value))
        return {name: _wrap(node) for name, node in zip(names, self.node.value, strict=True)}

    def strings(self) -> list[str]:
        return self.text().fill_null("").to_list()

    def text(self) -> pl.Series:
        """A vector's values as text, as R would print them; null for NA."""
        if self.kind == "STR":
            return pl.Series([_string(cell) for cell in self.node.value], dtype=pl.String)
        numbers = pl.Series(self.numbers(np.float64)).fill_nan(None)
        if "factor" in self.classes:
            return self.attributes["levels"].text().gather(numbers.cast(pl.Int64) - 1)
        if "Date" in self.classes:
            return numbers.cast(pl.Int32).cast(pl.Date).cast(pl.String)
        if self.kind == "LGL":
            return numbers.cast(pl.Boolean).cast(pl.String).str.to_uppercase()
        return numbers.cast(pl.String).str.strip_suffix(".0")

    def numbers(self, dtype: type = np.float32) -> np.ndarray:
        with np.errstate(invalid="ignore"):  # R's NA is a signalling NaN
            return np.asarray(np.ma.filled(self.node.value.astype(dtype), np.nan))

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("INT", "REAL")

    def dimnames(self) -> list[list[str]]:
        """A matrix's row and column names; positions where it has none."""
        sizes = self.attributes["dim"].node.value
        given = self.attributes["dimnames"].node.value if "dimnames" in self.attributes else None
        names = [_wrap(node) for node in given or ()]
        return [
            names[axis].strings()
            if names and names[axis].kind == "STR"
            else [str(i + 1) for i in range(size)]
            for axis, size in enumerate(sizes)
        ]

    def matrix(self) -> Matrix:
        features, samples = self.dimnames()
        values = self.numbers().reshape(len(samples), len(features)).T
        return Matrix(features, samples, np.ascontiguousarray(values))

    def frame(self, index: str) -> pl.DataFrame:
        """A data frame as text, with its row names in the column `index`."""
        rows = self.attributes["row.names"].text()
        if rows.len() == 2 and rows[0] is None:  # R's short form of 1…n
            rows = pl.int_range(1, abs(int(rows[1])) + 1, eager=True).cast(pl.String)
        columns = {
            name: column.text()
            for name, column in self.items().items()
            if column.kind in ("STR", "INT", "REAL", "LGL") and len(column.node.value) == rows.len()
        }
        names = unique_names([index, *columns])
        return pl.DataFrame(dict(zip(names, [rows, *columns.values()], strict=True)))


def is_r_file(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith((".rda", ".rdata", ".rds"))


def read_objects(path: Path) -> dict[str, RValue]:
    """The objects in an .RData or .rda file by name; that of an .rds goes by the file's stem."""
    from rdata.parser import parse_data

    with open_bytes(path) as stream:
        if unpacked_size(path) > MAX_R_BYTES:
            raise VesicaError(
                f"{path.name} is over the limit of {MAX_R_BYTES // 10**9} GB for an R file;"
                " save the one object alone, or write its matrix as text."
            )
        content = stream.read()
    try:
        with warnings.catch_warnings(action="ignore"):  # about the file's extension
            root = parse_data(content).object
    except (
        NotImplementedError,
        ValueError,
        EOFError,
        OSError,
        IndexError,
        lzma.LZMAError,
    ) as error:
        raise VesicaError(
            f"{path.name} is incomplete or is not an R data file that can be read without R;"
            " download it again, or save the one object with saveRDS()."
        ) from error
    return _pairs(root) or {path.stem: _wrap(root)}


def _wrap(node: Any) -> RValue:
    return RValue(node.referenced_object or node)


def _string(node: Any) -> str | None:
    is_latin1 = node.info.gp & 4
    if node.value is None:
        return None
    return str(node.value.decode("latin-1" if is_latin1 else "utf-8", "replace"))


def _pairs(node: Any) -> dict[str, RValue]:
    pairs = {}
    while node is not None and node.info.type.name == "LIST":
        if node.tag is not None:
            pairs[_string(_wrap(node.tag).node.value) or ""] = _wrap(node.value[0])
        node = node.value[1]
    return pairs
