"""Frozen models: those in the warehouse, and the published ones that plugins bring as files."""

import io
import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from vesica import registry
from vesica.db.connection import Connection, scalar
from vesica.errors import VesicaError
from vesica.models import FrozenModel
from vesica.progress import say
from vesica.store import artifacts


def model_names(db: Connection) -> list[str]:
    stored = [name for (name,) in db.execute("select name from core.models where is_current")]
    return sorted({*stored, *registry.signatures()})


def read_model(db: Connection, name: str) -> FrozenModel:
    query = "select document, arrays from core.models where name = %s and is_current"
    row = db.execute(query, [name], binary=True).fetchone()
    if row is None:
        return FrozenModel(name, json.loads(registry.signatures()[name].read_bytes()))
    document, packed = row
    arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False)) if packed else {}
    return FrozenModel(name, document, arrays)


def write_model(db: Connection, model: FrozenModel, run_id: int | None = None) -> None:
    """Call it inside `writing`. An earlier model of that name is kept, but is no longer current."""
    if model.name in registry.signatures():
        raise VesicaError(f"{model.name!r} is a published signature: give yours another name.")
    packed = None
    if model.arrays:
        arrays: dict[str, Any] = dict(model.arrays)
        np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
        packed = buffer.getvalue()
    checksum = model.checksum
    retire = """update core.models set is_current = false where name = %s and is_current
        returning checksum"""
    if scalar(db, retire, [model.name]) not in (None, checksum):
        say(f"  This replaces the earlier {model.name}, and withdraws the results that used it.")
    db.execute(
        """insert into core.models (name, checksum, document, arrays, is_current, run_id)
        values (%s, %s, %s, %b, true, %s)
        on conflict (name, checksum) do update set is_current = true, run_id = excluded.run_id""",
        [model.name, checksum, json.dumps(model.document, allow_nan=False), packed, run_id],
    )
    artifacts.update(db, {artifacts.model(model.name): checksum})


def publish(db: Connection, names: Iterable[str]) -> None:
    """Copy the files of those that are published to where SQL can score with them."""
    files = registry.signatures()
    for name in files.keys() & set(names):
        try:
            document = json.dumps(json.loads(files[name].read_bytes()), allow_nan=False)
        except (OSError, ValueError) as error:
            say(f"The published signature {name} is left out of SQL ({error}): mend its file.")
            continue
        db.execute(
            """insert into core.published_models values (%s, %s)
            on conflict (name) do update set document = excluded.document
            where published_models.document::text <> excluded.document::text""",
            [name, document],
        )


def publish_all(db: Connection) -> None:
    with db.transaction():
        db.execute("delete from core.published_models")
        publish(db, registry.signatures())
