"""A download from the GDC's portal: a file per aliquot, and a sample sheet that says whose."""

from pathlib import Path

import numpy as np
import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.grid import open_grid
from vesica_etl.formats.labels import Columns
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.matrix import check_size, collect_matrix
from vesica_etl.formats.table import find_column, read_table

# layer: the sheet's Data Type, and the column of values where the file has a header
_LAYERS = {
    "expression": ("Gene Expression Quantification", "unstranded"),
    "mirna": ("miRNA Expression Quantification", "read_count"),
    "methylation": ("Methylation Beta Value", "Beta_value"),
}
_SUMMARY_ROWS = ("__", "N_")


def read_gdc_folder(folder: Path, *, layer: str = "expression") -> Contents:
    """Raw counts with their summary rows, or beta values.

    Of a sample's several files the one with the most assigned reads, or values, is kept.
    """
    listed = _sample_sheet(folder, layer)
    on_disk = {_stem(file.name): file for file in sorted(folder.rglob("*")) if file.is_file()}
    is_here = pl.Series([_stem(name) in on_disk for name in listed["file"]], dtype=pl.Boolean)
    present = listed.filter(is_here)
    if present.is_empty():
        raise VesicaError(
            f"{folder} holds none of the sample sheet's {listed.height} {layer} files;"
            " unpack the GDC's download there."
        )
    matrix, labels = _joined([on_disk[_stem(name)] for name in present["file"]], layer)
    assigned = np.array([not name.startswith(_SUMMARY_ROWS) for name in matrix.features])
    weights = ~np.isnan(matrix.values) if layer == "methylation" else matrix.values
    depth = weights.sum(axis=0, where=assigned[:, None], dtype=np.float64)
    ranked = present.with_row_index("column").with_columns(depth=depth)
    ranked = ranked.sort("sample", -pl.col("depth"), "file")
    is_best = ranked["sample"].is_first_distinct()
    kept = ranked.filter(is_best)
    left_out = pl.concat(
        rows.select(item=pl.format("{} ({})", "sample", "file"), reason=pl.lit(reason))
        for rows, reason in (
            (listed.filter(~is_here), "in the sample sheet, but not in the folder"),
            (ranked.filter(~is_best), "another file of the same sample has more reads or values"),
        )
    )
    values = matrix.values.take(kept["column"].to_numpy(), axis=1)
    chosen = Matrix(matrix.features, kept["sample"].to_list(), values)
    return Contents(chosen, labels, kept[listed.columns], left_out=left_out.rows())


def _stem(name: str) -> str:
    return name.removesuffix(".gz")


def _sample_sheet(folder: Path, layer: str) -> pl.DataFrame:
    sheets = sorted(folder.rglob("*sample_sheet*"))
    if not sheets:
        raise VesicaError(
            f"{folder} has no gdc_sample_sheet file; add the one from the GDC's cart."
        )
    return pl.concat(_listed(path, layer) for path in sheets).unique("file").sort("sample", "file")


def _listed(path: Path, layer: str) -> pl.DataFrame:
    table = read_table(path)

    def column(*names: str) -> pl.Expr:
        found = [name for name in (find_column(table.columns, n) for n in names) if name]
        if not found:
            raise VesicaError(
                f"{path.name} has no column '{names[0]}'; use the GDC's sample sheet."
            )
        return pl.concat_str(found, separator=" ", ignore_nulls=True)

    # A cart of the HTSeq years holds FPKM files beside the counts.
    is_wanted = (column("Data Type") == _LAYERS[layer][0]) & ~column("File Name").str.contains(
        "FPKM"
    )
    return table.filter(is_wanted).select(
        sample=column("Sample ID").str.split(",").list.first(),
        patient=column("Case ID").str.split(",").list.first(),
        sample_type=column("Sample Type", "Tumor Descriptor", "Tissue Type"),
        file=column("File Name"),
    )


def _joined(files: list[Path], layer: str) -> tuple[Matrix, pl.DataFrame]:
    first, labels = _one_file(files[0], layer)
    check_size(files[0].parent.name, len(first.features), len(files))
    values = np.empty((len(first.features), len(files)), np.float32)
    for position, file in enumerate(files):
        one = _one_file(file, layer)[0] if position else first
        if one.features != first.features:
            if sorted(one.features) != sorted(first.features):
                raise VesicaError(
                    f"{file.name} and {files[0].name} list different features, so one is cut or"
                    " they come from two pipelines; download both again from one release."
                )
            one = one.rows(first.features)
        values[:, position] = one.values[:, 0]
    return Matrix(first.features, [file.name for file in files], values), labels


def _one_file(path: Path, layer: str) -> tuple[Matrix, pl.DataFrame]:
    with open_grid(path) as grid:
        names = unique_names(grid.header)
        if column := find_column(names, _LAYERS[layer][1]):
            labels = [name for name in ("gene_name", "gene_type") if name in names]
            return collect_matrix(grid, Columns(names[0], labels, [column]))
    with open_grid(path, header=False) as grid:  # HTSeq and SeSAMe write no header
        if len(grid.header) != 2:
            raise VesicaError(f"{path.name} is not one of the GDC's {layer} files; remove it.")
        return collect_matrix(grid, Columns("column_1", [], ["column_2"]))
