"""The TCGA matrix into arrays, beside a COPY into an indexed table of one row a value."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Comparison, Measurement, timed, warehouse
from vesica.db.connection import Connection, scalar
from vesica.matrix import Matrix
from vesica.store.matrices import read_matrix, write_matrix

# The peer at its best: binary COPY, integer keys, and the index built afterwards.
_ROW = np.dtype(
    {
        "names": ["fields", "_1", "gene", "_2", "sample", "_3", "value"],
        "formats": [">i2", ">i4", ">i4", ">i4", ">i4", ">i4", ">f4"],
    }
)
_GENES_A_WRITE = 2000


def _one_row_a_value(db: Connection, matrix: Matrix) -> None:
    db.execute("create table long_peer (gene integer, sample integer, value real)")
    with db.cursor() as cursor, cursor.copy("copy long_peer from stdin (format binary)") as copy:
        copy.write(b"PGCOPY\n\xff\r\n\0" + bytes(8))
        for first in range(0, len(matrix.features), _GENES_A_WRITE):
            values = matrix.values[first : first + _GENES_A_WRITE]
            rows = np.empty(values.shape, _ROW)
            rows["fields"], rows["_1"], rows["_2"], rows["_3"] = 3, 4, 4, 4
            rows["gene"], rows["sample"] = np.indices(values.shape)
            rows["gene"] += first
            rows["value"] = values
            copy.write(rows.tobytes())
        copy.write(b"\xff\xff")
    db.execute("alter table long_peer add primary key (gene, sample)")


def run() -> Iterator[Comparison | Measurement]:
    opened = warehouse()
    matrix = opened.library.cohort("tcga-blca").layer().read()
    shape = f"{len(matrix.features):,} × {len(matrix.samples)}"
    with opened.transaction(commit=False) as db:
        db.execute("insert into core.cohorts values ('benchmark', '', null, null, true, '{}')")
        db.execute("create table array_copy (like core.matrix_rows including all)")
        start = time.perf_counter()
        matrix_id = write_matrix(db, "benchmark", "expression", matrix, "", unit="log2")
        ours = time.perf_counter() - start
        peer, _ = timed(lambda: _one_row_a_value(db, matrix), repeats=1)
        assert np.array_equal(read_matrix(db, matrix_id).values, matrix.values)
        assert scalar(db, "select count(*) from long_peer") == matrix.values.size
        # Measured in a copy, as the real table has other cohorts and free space.
        db.execute(
            "insert into array_copy select * from core.matrix_rows where matrix_id = %s",
            [matrix_id],
        )
        sizes = [
            scalar(db, "select pg_total_relation_size(%s)", [t])
            for t in ("array_copy", "long_peer")
        ]
    yield Comparison(f"store the TCGA matrix, {shape}", ours, "COPY, one row a value", peer, 10)
    yield Measurement(
        "its size, against one row a value",
        f"{sizes[0] / 1e6:,.0f} MB against {sizes[1] / 1e6:,.0f} MB",
        "a fifth",
        5 * sizes[0] <= sizes[1],
    )
    seconds, rows = timed(lambda: opened.query("select * from expression where symbol = 'KRT7'"))
    across = f"one gene across {rows['cohort'].n_unique()} cohorts, {rows.height:,} rows"
    yield Measurement(across, f"{1000 * seconds:.1f} ms", "milliseconds", seconds < 0.05)
