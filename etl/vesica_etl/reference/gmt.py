"""Gene sets in GMT: a line per set, with its name, a description and its genes."""

import csv
import re
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.files import open_text, unpacked_size

MAX_BYTES = 200_000_000
_SEPARATORS = "\t;,"  # the others are what a spreadsheet saves it with
_NO_GENE = ("", "NA", "N/A", "#N/A")


def read_gmt(path: Path) -> pl.DataFrame:
    """The columns gene_set and gene, in the file's order."""
    if unpacked_size(path) > MAX_BYTES:
        raise VesicaError(f"{path.name} is over the limit of {MAX_BYTES // 10**6} MB; split it.")
    sets: dict[str, list[str]] = {}
    rows = _rows(path)
    for line, (name, *rest) in rows:
        genes = _genes(path, line, rest[1:])
        if not genes:
            continue  # a title, or a set that is empty
        if not name:
            raise VesicaError(f"{path.name}, line {line}: the set has no name; give it one.")
        if set(sets.setdefault(name, genes)) != set(genes):
            raise VesicaError(
                f"{path.name}, line {line}: the set '{name}' comes twice with different genes;"
                " rename or remove one."
            )
    if not sets:
        raise VesicaError(
            f"{path.name} holds no gene set; each line needs a name, a description and genes,"
            " separated by tabs."
        )
    _check_descriptions(path, [cells[1] for _, cells in rows if len(cells) > 1], sets)
    return pl.DataFrame({"gene_set": list(sets), "gene": list(sets.values())}).explode("gene")


def _rows(path: Path) -> list[tuple[int, list[str]]]:
    with open_text(path) as stream:
        lines = [
            (number, line)
            for number, line in enumerate(stream, start=1)
            if line.strip() and not line.lstrip('"').startswith(("#", "sep="))
        ]
    most = len(lines) / 2
    separator = next((s for s in _SEPARATORS if sum(s in line for _, line in lines) >= most), "\t")
    return [(number, _cells(line, separator)) for number, line in lines]


def _cells(line: str, separator: str) -> list[str]:
    # A quote that is never closed is part of a description, and must not swallow the genes.
    if '"' not in line or line.count('"') % 2:
        return [cell.strip() for cell in line.split(separator)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _genes(path: Path, line: int, cells: list[str]) -> list[str]:
    genes = list(dict.fromkeys(cell for cell in cells if cell not in _NO_GENE))
    # Enrichr writes a weight after each gene.
    genes = [re.sub(r",-?[\d.]+$", "", gene) if "," in gene else gene for gene in genes]
    if joined := next((gene for gene in genes if gene.count(",") + gene.count(" ") > 2), None):
        raise VesicaError(
            f"{path.name}, line {line}: '{joined[:40]}' is not one gene;"
            " separate the genes by tabs."
        )
    return genes


def _check_descriptions(path: Path, descriptions: list[str], sets: dict[str, list[str]]) -> None:
    """Without its second column, a file would lose the first gene of every set unnoticed."""
    genes = {gene for members in sets.values() for gene in members}
    like_genes = all(re.fullmatch(r"[A-Z][A-Z0-9orf.-]+", cell) for cell in descriptions)
    if like_genes and (shared := sorted(genes.intersection(descriptions) - set(sets))):
        raise VesicaError(
            f"{path.name} lacks the description that follows a set's name ({shared[0]} stands"
            " there); add a second column, which may say 'na'."
        )
