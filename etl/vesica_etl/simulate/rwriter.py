"""Just enough of R's serialization ("R Internals", 1.8) to save a CountDataSet.

The `rdata` package writes neither S4 objects nor environments.
"""

import struct
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

_SYMBOL, _PAIRS, _ENVIRONMENT, _CHARACTERS, _INTEGERS, _REALS = 1, 2, 4, 9, 13, 14
_STRINGS, _LIST, _S4, _EMPTY_ENVIRONMENT, _NULL = 16, 19, 25, 242, 254
_IS_OBJECT, _HAS_ATTRIBUTES, _HAS_TAG, _IS_UTF8, _IS_S4 = 1 << 8, 1 << 9, 1 << 10, 8 << 12, 16 << 12

Members = Mapping[str, bytes]


def count_data_set(
    name: str, counts: np.ndarray, samples: pl.DataFrame, features: pl.DataFrame
) -> bytes:
    """The content of an .RData file. The first column of each frame holds its row names."""
    dimnames = _list([_strings(features[:, 0].to_list()), _strings(samples[:, 0].to_list())])
    matrix = _integers(counts.ravel("F"), dim=_integers(np.array(counts.shape)), dimnames=dimnames)
    assays = _words(_ENVIRONMENT, 0, _EMPTY_ENVIRONMENT) + _pairs({"counts": matrix})
    slots = {
        "assayData": assays + _words(_NULL, _NULL),
        "phenoData": _s4("AnnotatedDataFrame", "Biobase", {"data": _data_frame(samples)}),
        "featureData": _s4("AnnotatedDataFrame", "Biobase", {"data": _data_frame(features)}),
    }
    header = b"RDX2\nX\n" + _words(2, 0x040200, 0x020300)
    return header + _pairs({name: _s4("CountDataSet", "DESeq", slots)})


def _words(*numbers: int) -> bytes:
    return struct.pack(f">{len(numbers)}i", *numbers)


def _characters(text: str | None) -> bytes:
    if text is None:
        return _words(_CHARACTERS, -1)
    return _words(_CHARACTERS | _IS_UTF8, len(text.encode())) + text.encode()


def _pairs(members: Members) -> bytes:
    head = _words(_PAIRS | _HAS_TAG, _SYMBOL)
    cells = (head + _characters(name) + value for name, value in members.items())
    return b"".join(cells) + _words(_NULL)


def _vector(kind: int, length: int, body: bytes, attributes: Members) -> bytes:
    flags = kind | _HAS_ATTRIBUTES * bool(attributes) | _IS_OBJECT * ("class" in attributes)
    return _words(flags, length) + body + (_pairs(attributes) if attributes else b"")


def _integers(values: np.ndarray, **attributes: bytes) -> bytes:
    return _vector(_INTEGERS, len(values), values.astype(">i4").tobytes(), attributes)


def _strings(values: Sequence[str | None], **attributes: bytes) -> bytes:
    return _vector(_STRINGS, len(values), b"".join(map(_characters, values)), attributes)


def _list(members: Sequence[bytes], **attributes: bytes) -> bytes:
    return _vector(_LIST, len(members), b"".join(members), attributes)


def _data_frame(frame: pl.DataFrame) -> bytes:
    rows, *columns = frame.get_columns()
    members = [
        _vector(_REALS, len(column), column.to_numpy().astype(">f8").tobytes(), {})
        if column.dtype.is_numeric()
        else _strings(column.to_list())
        for column in columns
    ]
    attributes = {"row.names": _strings(rows.to_list()), "class": _strings(["data.frame"])}
    return _list(members, names=_strings(frame.columns[1:]), **attributes)


def _s4(name: str, package: str, slots: Members) -> bytes:
    kind = _strings([name], package=_strings([package]))
    return _words(_S4 | _IS_OBJECT | _HAS_ATTRIBUTES | _IS_S4) + _pairs({**slots, "class": kind})
