"""A study folder from cBioPortal's datahub: what it holds, and its clinical files joined."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.files import open_text
from vesica_etl.formats.table import read_table

# layer: the file names' patterns, the best first, each with its scale (None: it must be declared)
_MATRICES: dict[str, tuple[tuple[str, str | None], ...]] = {
    "expression": (
        (r"(mrna|rna)_seq.*tpm", "tpm"),
        (r"(mrna|rna)_seq.*[fr]pkm", "fpkm"),
        (r"(mrna|rna)_seq.*counts", "counts"),
        (r"mrna_seq_v2_rsem|rna_seq_v2_expression_median|mrna_seq_cpm", "linear"),
        (r"(mrna|rna_seq|expression)(?!.*(zscores|mirna|normal)).*", None),
        (r"mrna.*zscores(_ref_(all|diploid)_samples)?", "z-score"),
    ),
    "mirna": ((r"mirna|expression_mirna", None),),
    "methylation": ((r"methylation_hm450", "beta"), (r"methylation(?!.*normal).*", "beta")),
    "copy_number": ((r"cna", "linear"), (r"(log2|linear)_?cna", "log-ratio")),
}


@dataclass(frozen=True)
class Study:
    title: str
    citation: str | None
    clinical: pl.DataFrame  # SAMPLE_ID, PATIENT_ID, then the samples' and the patients' columns
    matrices: dict[str, tuple[Path, str | None]]  # layer: its file and scale
    mutations: Path | None
    segments: Path | None
    genome: str | None  # of the segments
    sequenced: list[str]  # empty where the study has no such case list


def read_study(folder: Path) -> Study:
    roots = sorted({file.parent for file in folder.rglob("data_clinical*")})
    if len(roots) != 1:
        found = "several studies" if roots else "no data_clinical file"
        raise VesicaError(f"{folder} holds {found}; name one unpacked cBioPortal study's folder.")
    root = roots[0]
    files = {
        re.sub(r"^data_|(\.(txt|tsv|maf))?(\.gz)?$", "", file.name.lower()): file
        for file in sorted(root.iterdir())
        if "data_" in file.name and not file.name.startswith((".", "meta_"))
    }
    about = _settings(root / "meta_study.txt")
    segments = _first(files, r".*\.seg")
    genome = re.search("hg19|hg38", segments.name) if segments else None
    return Study(
        title=about.get("name", root.name),
        citation=about.get("citation"),
        clinical=_clinical(root, files),
        matrices=_matrices(files),
        mutations=_first(files, "mutations(_extended)?"),
        segments=segments,
        genome=genome[0] if genome else None,
        sequenced=_settings(root / "case_lists/cases_sequenced.txt")
        .get("case_list_ids", "")
        .split(),
    )


def _first(files: dict[str, Path], pattern: str) -> Path | None:
    return next((file for name, file in files.items() if re.fullmatch(pattern, name)), None)


def _matrices(files: dict[str, Path]) -> dict[str, tuple[Path, str | None]]:
    found: dict[str, tuple[Path, str | None]] = {}
    for layer, choices in _MATRICES.items():
        for pattern, scale in choices:
            if file := _first(files, pattern):
                found.setdefault(layer, (file, scale))
    return found


def _settings(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {}
    with open_text(path, errors="replace") as stream:
        pairs = [line.partition(":") for line in stream]
    return {key.strip(): value.strip() for key, colon, value in pairs if colon}


def _clinical(root: Path, files: dict[str, Path]) -> pl.DataFrame:
    sample_file = _first(files, "clinical(_samples?)?")
    if sample_file is None:
        raise VesicaError(f"{root} has no data_clinical_sample.txt; unpack the whole study.")
    table = _keyed(sample_file, "SAMPLE_ID", "PATIENT_ID")
    if patient_file := _first(files, "clinical_patients?"):
        patients = _keyed(patient_file, "PATIENT_ID")
        table = table.join(patients, "PATIENT_ID", "left", suffix="_PATIENT", maintain_order="left")
    return table


def _keyed(path: Path, *keys: str) -> pl.DataFrame:
    table = read_table(path, errors="replace")
    for key in keys:
        if key not in table.columns:
            raise VesicaError(f"{path.name} has no column {key}; use the study's own file.")
    return table.select(*keys, pl.exclude(keys))
