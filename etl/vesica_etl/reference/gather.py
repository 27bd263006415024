"""Read all the reference data that was asked for. What cannot be had does not stop the rest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from vesica.catalogue import Catalogue
from vesica.dataset import Resource
from vesica.errors import VesicaError
from vesica.library import similar
from vesica.progress import say
from vesica_etl.download import UnavailableError
from vesica_etl.reference.descriptor import Descriptor, descriptors
from vesica_etl.reference.genes import read_catalogue
from vesica_etl.reference.resources import own_gene_sets, read_resources

GENES = "genes"


@dataclass
class Gathered:
    catalogue: Catalogue | None = None
    resources: dict[str, list[Resource]] = field(default_factory=dict)
    # name -> why it is not here, and the way out
    absent: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)


def gather(folder: Path | None, only: Sequence[str], files: Mapping[str, Path]) -> Gathered:
    """With no name in `only` or `files`: what is under the folder, or else the usual downloads."""
    asked = [*map(_owner, only), *(_owner_of_file(name, path) for name, path in files.items())]
    gathered = Gathered()
    for name in dict.fromkeys(asked or [GENES, *descriptors()]):
        descriptor = descriptors().get(name)
        if descriptor and descriptor.download != "always" and not asked and folder is None:
            gathered.absent[name] = _how_to_ask(name, descriptor)
            continue
        try:
            _read_into(gathered, name, folder, files)
        except UnavailableError as error:
            gathered.absent[name] = str(error)
        except VesicaError as error:
            gathered.unreadable[name] = str(error)
    return gathered


def _read_into(
    gathered: Gathered, name: str, folder: Path | None, files: Mapping[str, Path]
) -> None:
    if name == GENES:
        say("Reading the gene catalogue")
        gathered.catalogue = read_catalogue(folder)
    elif descriptor := descriptors().get(name):
        if descriptor.download == "on request" and folder is None:
            say(f"Terms of {name}: {descriptor.terms}")
        gathered.resources[name] = read_resources(descriptor, folder, files)
    else:
        gathered.resources[name] = [own_gene_sets(name, files[name])]


def _owners() -> dict[str, str]:
    """Each name that can be asked for, and the descriptor that brings it."""
    tables = {table.name: name for name, each in descriptors().items() for table in each.tables}
    return {GENES: GENES, **tables, **{name: name for name in descriptors()}}


def _owner(name: str) -> str:
    if name not in (owners := _owners()):
        raise VesicaError(
            f"There is no reference data {name!r}{similar(name, owners)}; choose from {GENES},"
            f" {', '.join(descriptors())}, or bring gene sets with --file {name}=FILE.gmt."
        )
    return owners[name]


def _owner_of_file(name: str, path: Path) -> str:
    if not path.is_file():
        raise VesicaError(f"There is no file {path}; check the path.")
    if name == GENES:
        raise VesicaError("The catalogue is several files; give their folder with --from.")
    tables = [table.name for table in descriptors()[name].tables] if name in descriptors() else []
    if tables and name not in tables:
        raise VesicaError(f"{name} is several files; give each as one of {', '.join(tables)}.")
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,62}", name):
        raise VesicaError(
            f"{name!r} cannot name gene sets; use lower-case letters, digits and hyphens."
        )
    return _owners().get(name, name)


def _how_to_ask(name: str, descriptor: Descriptor) -> str:
    if descriptor.download == "on request":
        return f"Downloaded on request, with --only {name}."
    file = descriptor.tables[0].file or descriptor.file
    assert file is not None
    own = [table for table in descriptor.tables if table.file] or descriptor.tables[:1]
    flags = " ".join(f"--file {table.name}={(table.file or file).name}" for table in own)
    return f"Get it from {file.how}, then pass {flags}."
