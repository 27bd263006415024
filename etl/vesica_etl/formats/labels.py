"""Which columns of a matrix file describe the features, and which are samples."""

import re
from collections import Counter
from dataclasses import dataclass

from vesica.errors import VesicaError
from vesica_etl.formats.grid import Grid
from vesica_etl.formats.layout import Row, unique_names
from vesica_etl.formats.numbers import NO_NUMBER
from vesica_etl.formats.table import find_column

# Label columns whose values alone would pass for a sample's, in lower case without punctuation.
_LABEL = re.compile(
    r"(gene|probe|probeset|feature|locus|tracking|transcript)?"
    r"(id|ids|idref|name|symbol|type|biotype|status|description|title)?"
    r"|(entrez|ncbi|ensembl|hgnc|hugo)(gene)?(id|symbol)?|entitystableid|compositeelementref"
    r"|(gene|exon|transcript|eff|effective)?length|width|gccontent|mean|average|median|total"
    r"|basemean|aveexpr|log2?(fc|foldchange|cpm)|foldchange|lfcse|[pq]value|padj|adjpval|fdr"
    r"|chr|chrom|chromosome|seqnames|cytoband|strand|(chrom|gene)?(start|end|stop)(position)?"
)
_IDS = re.compile(r"(gene|symbol|id|probe|gene.?name)$", re.IGNORECASE)
_FRACTION = re.compile(r"-?\d+\.\d*[1-9]\d*")
_NUMERAL = re.compile(
    r"[<>≤≥]?[-+−]?([\d.,'’\s]*\d[\d.,]*([eE][-+]?\d+)?|inf|infinity)", re.IGNORECASE
)


@dataclass(frozen=True)
class Columns:
    feature: str
    labels: list[str]  # beside the feature's id
    samples: list[str]


def find_columns(grid: Grid, id_column: str | None) -> Columns:
    names = unique_names(grid.header)
    typed = dict(zip(names, grid.header, strict=True))
    rows = [row for row in grid.first_rows if any(row) and not row[0].startswith("#")]
    cells = {name: _present(rows, position) for position, name in enumerate(names)}
    used = [name for name in names if typed[name] or cells[name]]
    labels = [name for name in used if _is_known_label(typed[name])]
    # Text between samples is a fault to report, so only the margins are searched for it.
    for margin in (used[1:], used[:0:-1]):
        for name in margin:
            if name not in labels and not _is_text(cells[name]):
                break
            labels.append(name)
    labels = [name for name in used if name in labels]
    if id_column is not None:
        feature = find_column(used, id_column)
        if feature is None:
            raise VesicaError(
                f"{grid.source} has no column '{id_column}'; it begins with {', '.join(used[:5])}."
            )
    else:
        feature = _feature_column(used[0], typed[used[0]], labels, cells)
    counts_rows = cells[used[0]][:3] in (["0", "1", "2"], ["1", "2", "3"])
    if _is_text(cells[used[0]]) or not typed[used[0]] or counts_rows:
        labels = list(dict.fromkeys([used[0], *labels]))
    samples = [name for name in used if name != feature and name not in labels]
    _check_ids(grid.source, feature, cells[feature], len(rows))
    _check_samples(grid.source, [typed[name] for name in samples], samples)
    return Columns(feature, [name for name in labels if name != feature], samples)


def _feature_column(first: str, typed: str, labels: list[str], cells: dict[str, Row]) -> str:
    """The first column, unless it is empty, numbers the rows or is a sample, and ids follow."""
    values = cells[first]
    if _is_text(values) or (values and first in labels):
        return first
    others = [name for name in labels if name != first and cells[name]]
    ids = [name for name in others if _IDS.search(name)] or (others if not values else [])
    worded = [name for name in ids if _is_text(cells[name])]
    # The most specific: ids repeat less than symbols, and symbols less than types.
    distinct = {name: len(set(cells[name])) for name in worded or ids}
    return max(distinct, key=distinct.__getitem__, default=first)


def _check_ids(source: str, column: str, ids: Row, rows: int) -> None:
    if (rows and not ids) or any(map(_FRACTION.fullmatch, ids)):
        raise VesicaError(
            f"{source}: the column '{column}' does not name the features; put the gene or probe"
            " ids in the first column."
        )


def _check_samples(source: str, typed: Row, names: Row) -> None:
    if not typed:
        raise VesicaError(
            f"{source} has no columns of numbers; a matrix has one row a feature and one column"
            " a sample."
        )
    if all(map(_FRACTION.fullmatch, typed)) and any(len(name) > 5 for name in typed):
        raise VesicaError(f"{source} has no header; put the samples' names in the first row.")
    if "" in typed:
        column = names[typed.index("")].replace("_", " ")
        raise VesicaError(
            f"{source}: {column} has values but no name; check that each sample's name stands"
            " above its values."
        )
    name, count = Counter(typed).most_common(1)[0]
    if count > 1:
        raise VesicaError(f"{source} has {count} columns named '{name}'; rename or remove one.")


def _present(rows: list[Row], position: int) -> Row:
    cells = (row[position].strip() for row in rows if position < len(row))
    return [cell for cell in cells if cell.lower() not in NO_NUMBER]


def _is_known_label(name: str) -> bool:
    key = re.sub(r"[\W_]", "", name.casefold())
    return bool(key and _LABEL.fullmatch(key))


def _is_text(cells: Row) -> bool:
    return sum(not _NUMERAL.fullmatch(cell) for cell in cells) * 2 > len(cells)
