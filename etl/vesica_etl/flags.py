"""The flags of `vesica load`, which write a descriptor or change one."""
# ruff: noqa: RUF012  (pydantic copies its defaults)

import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from vesica.errors import VesicaError
from vesica.vocabulary import ENDPOINTS, SCALES
from vesica_etl.descriptor import Section, Words
from vesica_etl.harmonize.words import name_words

Settings = dict[str, Any]
File = Path | str | None
OTHER_ENDPOINT = re.compile(
    r"\b([pdrem]fs|[dc]ss|[pd]fi|dod|progress|recur|relapse|(disease|cancer) (free|specific))"
)


class Flags(Section):
    expression: File = None
    scale: str | None = None
    logged: bool = False
    expression_sheet: str | None = None
    annotation: File = None
    gene_column: str | None = None
    sample_column: str | None = None
    clinical: File = None
    sheet: str | None = None
    id: str | None = None
    where: dict[str, Words] = {}
    column: dict[str, str] = {}
    recode: dict[str, dict[str, str]] = {}
    setting: str | None = None
    baseline: Words = []
    endpoint: str | None = None
    time: str | None = None
    time_unit: str | None = None
    start_date: str | None = None
    end_date: Words = []
    date_order: str | None = None
    time_origin: str | None = None
    event: str | None = None
    event_value: Words = []
    competing_value: Words = []
    censored_value: Words = []
    no_survival: bool = False
    mutations: File = None
    sequenced: File = None
    segments: File = None
    genome: str | None = None
    cbioportal: File = None
    platform: str | None = None
    title: str | None = None
    simulated: bool = False

    @property
    def outcome(self) -> Settings:
        return _given(
            time=self.time,
            unit=self.time_unit,
            start=self.start_date,
            end=self.end_date,
            date_order=self.date_order,
            origin=self.time_origin,
            event=self.event,
            event_values=self.event_value,
            competing_values=self.competing_value,
            censored_values=self.censored_value,
        )


def with_flags(settings: Mapping[str, Any], flags: Flags) -> Settings:
    changed = deepcopy(dict(settings))
    changed |= _given(title=flags.title, platform=flags.platform, simulated=flags.simulated)
    _set_clinical(changed, flags)
    _set_fields(changed, flags)
    _set_outcome(changed, flags)
    _set_expression(changed, flags)
    _set_genome(changed, flags)
    return changed


def _given(**values: Any) -> Settings:
    return {key: value for key, value in values.items() if value}


def _path(file: File) -> str | None:
    return str(Path(file).expanduser().absolute()) if file else None


def _entries(settings: Settings, section: str) -> list[Settings]:
    found = settings.get(section, [])
    return found if isinstance(found, list) else [found]


def _table(value: Any, key: str) -> Settings:
    """A setting in its long form."""
    return value if isinstance(value, dict) else _given(**{key: value})


def _set_clinical(settings: Settings, flags: Flags) -> None:
    given = _given(file=_path(flags.clinical), sheet=flags.sheet, id=flags.id, where=flags.where)
    tables = _entries(settings, "clinical")
    if flags.clinical and flags.event:
        # Another table with its own outcome: what was said of the source's columns is void.
        fields = settings.get("columns", {}).items()
        constants = {name: source for name, source in fields if "value" in _table(source, "column")}
        settings |= {"columns": constants, "added": {}, "baseline": [], "endpoints": {}}
        tables = []
    if given and not tables and not flags.clinical:
        raise VesicaError("--sheet, --id and --where need a table; give it with --clinical.")
    if given:
        settings["clinical"] = [{**(tables[0] if tables else {}), **given}, *tables[1:]]


def _set_fields(settings: Settings, flags: Flags) -> None:
    fields = settings["columns"] = {**settings.get("columns", {}), **flags.column}
    for name, values in flags.recode.items():
        source = _table(fields.get(name), "column")
        fields[name] = source | {"values": {**source.get("values", {}), **values}}
    if flags.setting:
        fields["setting"] = {"value": flags.setting}
    settings["baseline"] = [*_entries(settings, "baseline"), *flags.baseline]


def _set_outcome(settings: Settings, flags: Flags) -> None:
    endpoints = settings["endpoints"] = {} if flags.no_survival else settings.get("endpoints", {})
    if not flags.outcome:
        return
    name = (flags.endpoint or _default_endpoint(flags)).lower()
    earlier = {} if flags.event and (flags.time or flags.start_date) else endpoints.get(name, {})
    endpoints[name] = earlier | flags.outcome
    if "event" not in endpoints[name]:
        raise VesicaError(
            "Follow-up needs the column that says how it ended; name it with --event."
        )


def _default_endpoint(flags: Flags) -> str:
    """Overall survival, unless the columns say that they hold another endpoint."""
    for column in filter(None, (flags.event, flags.time)):
        if OTHER_ENDPOINT.search(name_words(column)):
            raise VesicaError(
                f"Column {column!r} does not sound like overall survival; say what it is with"
                f" --endpoint {', '.join(ENDPOINTS[:-1])} or {ENDPOINTS[-1]}."
            )
    return "os"


def _set_expression(settings: Settings, flags: Flags) -> None:
    entries = _entries(settings, "expression")
    if flags.expression:
        entry = entries[0] if entries else {}
        if annotation := _table(entry.get("annotation"), "file"):
            entry["annotation"] = annotation | {"optional": True}  # the new file may have symbols
        entries = [entry | {"file": _path(flags.expression), "optional": False}]
    given = _given(
        scale=flags.scale and flags.scale.lower(),
        sheet=flags.expression_sheet,
        sample_column=flags.sample_column,
        annotation=_path(flags.annotation),
    )
    if given and not entries:
        raise VesicaError("There is no expression matrix to describe; give it with --expression.")
    for entry in entries:
        entry |= given | ({"logged": flags.logged} if flags.scale or flags.logged else {})
        if flags.gene_column and entry.get("annotation"):
            entry["annotation"] = _table(entry["annotation"], "file") | {"gene": flags.gene_column}
        elif flags.gene_column:
            entry["feature"] = flags.gene_column
        if entry.get("scale") not in SCALES:
            raise VesicaError(
                f"Declare the expression values' scale with --scale: {', '.join(SCALES[:-1])}."
            )
    settings["expression"] = entries


def _set_genome(settings: Settings, flags: Flags) -> None:
    if flags.mutations:
        entry = next(iter(_entries(settings, "mutations")), {})
        settings["mutations"] = [entry | {"file": _path(flags.mutations), "optional": False}]
    if flags.sequenced:
        if not settings.get("mutations"):
            raise VesicaError("--sequenced goes with a file of calls; give it with --mutations.")
        for entry in _entries(settings, "mutations"):
            entry["sequenced"] = _path(flags.sequenced)
    if flags.segments:
        if not flags.genome:
            raise VesicaError("Say which genome the segments are on, with --genome hg19 or hg38.")
        settings["segments"] = {"file": _path(flags.segments), "genome": flags.genome}
