"""Which reader a file needs, told from the file itself, and what it holds."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.descriptor import Layer
from vesica_etl.formats import biotab, cbioportal, firehose, gdc, geo, magetab, rdata, soft
from vesica_etl.formats.blocks import Block, TextBlock
from vesica_etl.formats.files import incomplete, open_bytes
from vesica_etl.formats.grid import open_grid
from vesica_etl.formats.labels import find_columns
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.maf import Keep, Mutations, read_mutations
from vesica_etl.formats.matrix import collect_matrix, read_labelled
from vesica_etl.formats.table import read_table

HEAD_BYTES = 1 << 16
R_SUFFIXES = (".rdata", ".rda", ".rds")


@dataclass(frozen=True)
class Contents:
    matrix: Matrix | None = None
    labels: pl.DataFrame | None = None  # about the features, row for row; the id comes first
    samples: pl.DataFrame | None = None  # about the samples; the id comes first
    platform: str | None = None
    title: str | None = None
    left_out: list[tuple[str, str]] = field(default_factory=list)


class Shelf:
    """A file that holds both values and clinical fields is read once for both."""

    def __init__(self) -> None:
        self._bundles: dict[tuple[Path, str | None], Contents | None] = {}

    def bundle(self, path: Path, part: str | None = None) -> Contents | None:
        if (path, part) not in self._bundles:
            self._bundles[path, part] = _read_bundle(path, part)
        return self._bundles[path, part]

    def clinical(self, path: Path, sheet: str | None) -> pl.DataFrame:
        if path.is_dir():
            return cbioportal.read_study(path).clinical
        if (bundle := self.bundle(path, sheet)) and bundle.samples is not None:
            return bundle.samples
        head = _head(path)
        header = head.partition(b"\n")[0]
        if b"characteristics_ch1" in header:
            return geo.read_sample_table(path)
        if header.lstrip(b'"').startswith(b"Source Name") and b"[" in header:
            return magetab.read_sdrf(path)
        if b"\tCDE_ID:" in head:
            follow_ups = path.parent.glob(path.name.replace("_patient_", "_follow_up_*_"))
            return biotab.read_biotab(path, sorted(set(follow_ups) - {path}))
        return read_table(path, sheet=sheet)

    def layer(self, path: Path, layer: str, spec: Layer, omit: Collection[str]) -> Contents:
        if path.is_dir():
            return self._from_folder(path, layer, spec)
        if bundle := self.bundle(path, spec.sheet):
            return bundle
        if b"\nmiRNA_ID\tread_count" in _head(path):
            counts = spec.scale == "counts"
            measure = "read_count" if counts else "reads_per_million_miRNA_mapped"
            return Contents(firehose.read_mirna(path, measure=measure))
        if spec.whole_rows:
            return _read_whole_rows(path, spec, spec.whole_rows)
        if omit:
            return _read_without(omit, path, spec)
        return Contents(*read_labelled(path, sheet=spec.sheet, id_column=spec.feature))

    def _from_folder(self, folder: Path, layer: str, spec: Layer) -> Contents:
        if is_cbioportal(folder):
            study = cbioportal.read_study(folder)
            if layer not in study.matrices:
                raise VesicaError(f"{folder} has no {layer} file; check that the study has one.")
            matrix, labels = read_labelled(study.matrices[layer][0], id_column=spec.feature)
            return Contents(matrix, labels, study.clinical)
        if layer == "copy_number":
            raise VesicaError(f"{folder} is a folder; give copy number as one matrix.")
        found = gdc.read_gdc_folder(folder, layer=layer)
        return Contents(found.matrix, found.labels, found.samples, left_out=found.left_out.rows())


def read_calls(path: Path, sheet: str | None, keep: Keep | None) -> tuple[Mutations, Contents]:
    if path.suffix.lower() in R_SUFFIXES:
        eset = rdata.read_eset(path, name=sheet)
        return rdata.foundation_calls(eset), Contents(samples=eset.samples)
    if is_cbioportal(path) and (study := cbioportal.read_study(path)).mutations:
        found = read_mutations(study.mutations)
        sequenced = sorted({*found.sequenced, *study.sequenced})
        return Mutations(found.calls, sequenced, found.left_out), Contents()
    return read_mutations(path, keep=keep, sheet=sheet), Contents()


def is_cbioportal(path: Path) -> bool:
    return path.is_dir() and any(path.rglob("data_clinical*"))


def _read_bundle(path: Path, part: str | None) -> Contents | None:
    if path.suffix.lower() in R_SUFFIXES:
        eset = rdata.read_eset(path, name=part)
        return Contents(eset.matrix, eset.features, eset.samples, eset.platform)
    start = _head(path).lstrip(b'"').lower()
    if start.startswith(b"!series_"):
        series = geo.read_series_matrix(path)
    elif start.startswith(b"^"):
        series = soft.read_family(path, platform=part)
    else:
        return None
    return Contents(series.matrix, None, series.samples, series.platform, series.title)


def _read_without(omit: Collection[str], path: Path, spec: Layer) -> Contents:
    """A sample that is omitted may occur twice, which is one reason to omit it."""
    with open_grid(path, sheet=spec.sheet) as grid:
        names = list(zip(grid.header, unique_names(grid.header), strict=True))
        omitted = {unique for typed, unique in names if typed in omit}
        header = [unique if unique in omitted else typed for typed, unique in names]
        columns = find_columns(replace(grid, header=header), spec.feature)
        kept = [name for name in columns.samples if name not in omitted]
        return Contents(*collect_matrix(grid, replace(columns, samples=kept or columns.samples)))


def _read_whole_rows(path: Path, spec: Layer, fewest: int) -> Contents:
    ragged: list[str] = []

    def whole(block: Block) -> Block:
        if not isinstance(block, TextBlock):
            return block
        lines = block.text.split("\n")
        for n, line in enumerate(lines):
            if line.strip() and line.count(block.separator) != len(block.names) - 1:
                ragged.append(f"{path.name}, line {block.first_line + n}")
                lines[n] = ""
        return replace(block, text="\n".join(lines))

    with open_grid(path, sheet=spec.sheet) as grid:
        columns = find_columns(grid, spec.feature)
        matrix, labels = collect_matrix(replace(grid, blocks=map(whole, grid.blocks)), columns)
    if ragged and labels.height < fewest:
        raise incomplete(path, f"it has a ragged row, and only {labels.height:,} whole ones")
    return Contents(matrix, labels, left_out=[(row, "not one cell a column") for row in ragged])


def _head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
