"""Tab-separated text, gzipped where the name says so."""

import gzip
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl


def save(path: Path, content: str | bytes) -> None:
    data = content.encode() if isinstance(content, str) else content
    is_packed = path.suffix in (".gz", ".RData")
    path.write_bytes(gzip.compress(data, compresslevel=1, mtime=0) if is_packed else data)


def tsv(frame: pl.DataFrame) -> str:
    return frame.write_csv(separator="\t", float_precision=4, null_value="NA", quote_style="never")


def matrix_tsv(labels: dict[str, Sequence[str]], samples: Sequence[str], values: np.ndarray) -> str:
    numbers = pl.DataFrame(values, schema=list(samples), orient="row", nan_to_null=True)
    return tsv(pl.DataFrame(labels).hstack(numbers))
