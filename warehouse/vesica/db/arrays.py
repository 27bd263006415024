"""Matrices as one `real[]` per feature and block of samples, by binary COPY."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from vesica.db.connection import Connection, scalar
from vesica.errors import VesicaError
from vesica.matrix import Matrix

# Four such arrays fill a page; with 500 samples only three fit.
BLOCK = 480
_ROWS_A_CHUNK = 2048
_SIGNATURE = b"PGCOPY\n\xff\r\n\0" + bytes(8)
_REAL_OID = 700


def write_values(db: Connection, matrix_id: int, matrix: Matrix) -> None:
    with db.cursor() as cursor:
        with cursor.copy("copy core.matrix_samples from stdin") as copy:
            for column, sample in enumerate(matrix.samples):
                copy.write_row((matrix_id, sample, column // BLOCK, column % BLOCK + 1))
        with cursor.copy("copy core.matrix_rows from stdin (format binary)") as copy:
            copy.write(_SIGNATURE)
            for chunk in _encoded(matrix_id, matrix):
                copy.write(chunk)
            copy.write(b"\xff\xff")


def _encoded(matrix_id: int, matrix: Matrix) -> Iterator[bytes]:
    head = struct.Struct(">hiqi")
    names = [feature.encode() for feature in matrix.features]
    for block, first in enumerate(range(0, len(matrix.samples), BLOCK)):
        for start in range(0, len(names), _ROWS_A_CHUNK):
            values = matrix.values[start : start + _ROWS_A_CHUNK, first : first + BLOCK]
            rows, width = values.shape
            # After the name, a row is all 4-byte words: block, position and the array, each
            # behind its length, as is each element.
            words = np.empty((rows, 10 + 2 * width), dtype=">i4")
            words[:, :10] = (4, block, 4, 0, 20 + 8 * width, 1, 0, _REAL_OID, width, 1)
            words[:, 3] = np.arange(start, start + rows)
            words[:, 10::2] = 4
            words.view(">f4")[:, 11::2] = values
            parts: list[bytes | memoryview] = []
            for name, tail in zip(names[start : start + rows], words, strict=True):
                parts += (head.pack(5, 8, matrix_id, len(name)), name, tail.data)
            yield b"".join(parts)


def read_samples(db: Connection, matrix_id: int) -> list[str]:
    query = "select sample from core.matrix_samples where matrix_id = %s order by block, slot"
    samples = [sample for (sample,) in db.execute(query, [matrix_id])]
    if not samples:
        _check_stored(db, matrix_id)
    return samples


def read_features(db: Connection, matrix_id: int) -> list[str]:
    query = """select json_agg(feature order by position) from core.matrix_rows
        where matrix_id = %s and block = 0"""
    features = list(scalar(db, query, [matrix_id]) or [])
    if not features:
        _check_stored(db, matrix_id)
    return features


def _check_stored(db: Connection, matrix_id: int) -> None:
    """A cohort that is kept outside a run, as in a notebook, can outlive its matrices."""
    if not scalar(db, "select count(*) from core.matrices where matrix_id = %s", [matrix_id]):
        raise VesicaError(
            "This cohort was dropped, replaced or given a new gene catalogue after it was opened:"
            " take it from the library again."
        )


def read_values(
    db: Connection,
    matrix_id: int,
    features: Sequence[str],
    samples: int,
    positions: Sequence[int] | None = None,
) -> NDArray[np.float32]:
    """The whole matrix, whose features these are; or those of them at distinct positions."""
    chosen = np.arange(len(features)) if positions is None else np.asarray(positions, np.intp)
    row_at = np.empty(len(features), dtype=np.intp)
    row_at[chosen] = np.arange(len(chosen))
    values = np.empty((len(chosen), samples), dtype=np.float32)
    names = None if positions is None else [features[position] for position in positions]
    statement = """copy (select position, block, vals from core.matrix_rows
        where matrix_id = %(id)s and (%(names)s::text[] is null or feature = any(%(names)s))
    ) to stdout (format binary)"""
    pending: dict[int, list[bytes]] = {}

    def decode(messages: list[bytes]) -> None:
        raw = np.frombuffer(b"".join(messages), np.uint8).reshape(len(messages), -1)
        words = raw[:, 2:].view(">i4")
        elements = words[:, 11::2].view(">f4")
        for block in np.unique(words[:, 3]):
            here = words[:, 3] == block
            columns = slice(block * BLOCK, block * BLOCK + elements.shape[1])
            values[row_at[words[here, 1]], columns] = elements if here.all() else elements[here]
        messages.clear()

    with db.cursor() as cursor, cursor.copy(statement, {"id": matrix_id, "names": names}) as copy:
        # The server sends one row a message. Rows of one width are decoded together.
        for number, message in enumerate(copy):
            row = message[len(_SIGNATURE) :] if number == 0 else message
            if len(row) > 2:
                same_width = pending.setdefault(len(row), [])
                same_width.append(row)
                if len(same_width) == _ROWS_A_CHUNK:
                    decode(same_width)
    for rest in filter(None, pending.values()):
        decode(rest)
    if not pending:
        _check_stored(db, matrix_id)
    return values
