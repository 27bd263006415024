"""Showing, exporting and importing signatures and frozen classifiers."""

import re
from dataclasses import replace
from pathlib import Path

from vesica import registry
from vesica.api.signature_files import read_document, read_signature
from vesica.api.validation import is_file, save_signature
from vesica.api.warehouse import Warehouse
from vesica.errors import VesicaError
from vesica.library import Library
from vesica.models import FrozenModel
from vesica_plugins.classifiers.published import PUBLISHED
from vesica_plugins.portable.description import describe
from vesica_plugins.portable.document import from_document, to_json
from vesica_plugins.signatures.signature import KINDS, Signature


def find_model(library: Library, model: str | Path) -> FrozenModel:
    """By its name, or from an exported file or a table of coefficients."""
    if is_file(model, library):
        return _read(Path(model), library)
    if model in PUBLISHED:
        raise VesicaError(
            f"{model} is reference data, under its authors' terms: `vesica load reference` brings"
            " it to any warehouse."
        )
    return library.model(str(model))


def show(warehouse: Warehouse, model: str | Path) -> str:
    library = warehouse.library
    return describe(find_model(library, model), library)


def export(warehouse: Warehouse, model: str | Path) -> str:
    """The text of the file."""
    library = warehouse.library
    return to_json(find_model(library, model), library)


def import_file(
    warehouse: Warehouse, path: Path, *, name: str | None = None, replacing: bool = False
) -> str:
    """Returns the name that it has here: by default the one in the file, or a table's stem."""
    library = warehouse.library
    model = _read(path, library)
    model = replace(model, name=name or model.name)
    _check_name(model.name)
    if model.name in library.models:
        stored = library.models[model.name]
        if stored.checksum == model.checksum:
            return model.name
        if (stored.kind in KINDS) != (model.kind in KINDS):
            raise VesicaError(f"{model.name} is another kind of model here: give --name.")
        if not replacing:
            raise VesicaError(f"Another {model.name} is here already: give --name, or --replace.")
    if model.kind in KINDS:
        save_signature(warehouse, Signature.from_model(model))
    else:
        warehouse.save_model(model)
    return model.name


def _read(path: Path, library: Library) -> FrozenModel:
    if ".json" not in map(str.lower, path.suffixes):
        return read_signature(path, library.catalogue).to_model()
    return from_document({"name": path.name.split(".")[0], **read_document(path)}, path.name)


def _check_name(name: str) -> None:
    if name in PUBLISHED or name in registry.signatures():
        raise VesicaError(f"{name} is published, and every warehouse has it: give --name.")
    if not re.fullmatch(r"\w[\w .+()-]{0,99}", name):
        raise VesicaError(
            f"{name[:100]!r} cannot name a model: give --name, with letters, digits and hyphens."
        )
