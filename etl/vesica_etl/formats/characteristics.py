"""GEO's sample fields, read by key: a sample that lacks one makes the others slide."""

import re
from collections.abc import Iterable, Mapping, Sequence

import polars as pl

from vesica_etl.formats.blocks import tidy
from vesica_etl.formats.layout import unique_names

Fields = Iterable[tuple[str, str | None]]  # such as ("characteristics_ch1", "stage: T2")

_OWN = {
    "title": "title",
    "source_name_ch1": "source_name",
    "source_name": "source_name",
    "description": "description",
    "platform_id": "platform",
}
_KEYED = re.compile(r"[^:;]+:\s.*")


def sample_frame(samples: Mapping[str, Fields]) -> pl.DataFrame:
    """sample, title, source_name, description, platform, and a column per key."""
    own: dict[str, dict[str, list[str]]] = {name: {} for name in _OWN.values()}
    keyed: dict[str, dict[str, list[str]]] = {}
    spelling: dict[str, str] = {}
    for sample, fields in samples.items():
        for field, cell in fields:
            if cell and field in _OWN:
                own[_OWN[field]].setdefault(sample, []).append(cell)
            elif cell and field.startswith("characteristics"):
                for key, value in _pairs(cell):
                    name = f"{key} (ch2)" if field.endswith("ch2") else key
                    name = spelling.setdefault(name.casefold(), name)
                    keyed.setdefault(name, {}).setdefault(sample, []).append(value)
    columns = [_joined(values, list(samples)) for values in (*own.values(), *keyed.values())]
    schema = dict.fromkeys(unique_names(["sample", *own, *keyed]), pl.String)
    return pl.DataFrame([list(samples), *columns], schema, orient="col").select(tidy(pl.all()))


def _pairs(cell: str) -> list[tuple[str, str]]:
    """Older series put every field in one cell: "age: 65; sex: male"."""
    parts = [part.strip() for part in cell.split(";") if part.strip()]
    if not all(_KEYED.fullmatch(part) for part in parts):
        parts = [cell]
    pairs = (part.partition(":") for part in parts)
    return [
        (" ".join(key.split()), value.strip()) if colon else ("characteristics", key)
        for key, colon, value in pairs
    ]


def _joined(values: Mapping[str, list[str]], samples: Sequence[str]) -> list[str]:
    return ["; ".join(dict.fromkeys(filter(None, values.get(sample, ())))) for sample in samples]
