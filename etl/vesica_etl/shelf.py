"""Which reader a file needs, told from the file itself."""

from collections.abc import Collection
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.descriptor import Layer
from vesica_etl.formats import biotab, cbioportal, firehose, gdc, geo, magetab, rdata, soft
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.files import open_bytes
from vesica_etl.formats.flawed import read_whole_rows, read_without
from vesica_etl.formats.maf import Keep, Mutations, read_mutations
from vesica_etl.formats.matrix import read_labelled
from vesica_etl.formats.robjects import is_r_file
from vesica_etl.formats.table import read_table

HEAD_BYTES = 1 << 16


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
            return read_whole_rows(path, spec.whole_rows, sheet=spec.sheet, id_column=spec.feature)
        if omit:
            return read_without(omit, path, sheet=spec.sheet, id_column=spec.feature)
        return Contents(*read_labelled(path, sheet=spec.sheet, id_column=spec.feature))

    def _from_folder(self, folder: Path, layer: str, spec: Layer) -> Contents:
        if _is_cbioportal(folder):
            study = cbioportal.read_study(folder)
            if layer not in study.matrices:
                raise VesicaError(f"{folder} has no {layer} file; check that the study has one.")
            matrix, labels = read_labelled(study.matrices[layer][0], id_column=spec.feature)
            return Contents(matrix, labels, study.clinical)
        if layer == "copy_number":
            raise VesicaError(f"{folder} is a folder; give copy number as one matrix.")
        return gdc.read_gdc_folder(folder, layer=layer)


def read_calls(path: Path, sheet: str | None, keep: Keep | None) -> tuple[Mutations, Contents]:
    if is_r_file(path):
        eset = rdata.read_eset(path, name=sheet)
        return rdata.foundation_calls(eset), Contents(samples=eset.samples)
    if _is_cbioportal(path) and (study := cbioportal.read_study(path)).mutations:
        found = read_mutations(study.mutations)
        sequenced = sorted({*found.sequenced, *study.sequenced})
        return Mutations(found.calls, sequenced, found.left_out), Contents()
    return read_mutations(path, keep=keep, sheet=sheet), Contents()


def _is_cbioportal(path: Path) -> bool:
    return path.is_dir() and any(path.rglob("data_clinical*"))


def _read_bundle(path: Path, part: str | None) -> Contents | None:
    if is_r_file(path):
        eset = rdata.read_eset(path, name=part)
        return Contents(eset.matrix, eset.features, eset.samples, eset.platform)
    start = _head(path).lstrip(b'"').lower()
    if start.startswith(b"!series_"):
        return geo.read_series_matrix(path)
    return soft.read_family(path, platform=part) if start.startswith(b"^") else None


def _head(path: Path) -> bytes:
    with open_bytes(path) as stream:
        return stream.read(HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
