"""The tables inside R data files, which is how most methods publish their references."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.robjects import RValue, read_objects

ROW_NAME = "row_name"


def r_value(path: Path, steps: Sequence[str]) -> RValue:
    """The file's first object, or the part of it that the steps name."""
    value = _first_object(path, path.stat().st_mtime_ns)
    for step in steps:
        if step not in (members := value.items()):
            raise VesicaError(f"{path.name} holds no '{step}'; check that it is the right file.")
        value = members[step]
    return value


def r_table(path: Path, steps: Sequence[str]) -> pl.DataFrame:
    """A matrix or a data frame, with its row names first; names; or a GeneSetCollection."""
    value = r_value(path, steps)
    if "data.frame" in value.classes:
        return value.frame(ROW_NAME)
    if value.is_numeric and "dim" in value.attributes:
        rows, columns = value.dimnames()
        numbers = value.numbers(np.float64).reshape(len(columns), len(rows))
        names = unique_names([ROW_NAME, *columns])
        return pl.DataFrame(dict(zip(names, [rows, *numbers], strict=True)), nan_to_null=True)
    if value.kind == "STR":
        return value.text().to_frame(ROW_NAME)
    if "GeneSetCollection" in value.classes:
        slots = [member.attributes for member in value.items().values()]
        names = [each["setName"].strings()[0] for each in slots]
        genes = [each["geneIds"].strings() for each in slots]
        return pl.DataFrame({"gene_set": names, "gene": genes}).explode("gene")
    raise VesicaError(f"{path.name} holds no table; check that it is the right file.")


@lru_cache(maxsize=1)  # several tables come from one file
def _first_object(path: Path, modified: int) -> RValue:
    return next(iter(read_objects(path).values()))
