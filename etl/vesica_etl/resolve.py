"""What `vesica load SOURCE` means: a descriptor, a GEO accession, a study's folder, or flags."""

import difflib
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from vesica.errors import VesicaError
from vesica.vocabulary import ASSAYS, ENDPOINTS
from vesica_etl.assemble import Assembly
from vesica_etl.descriptor import Descriptor, read_settings
from vesica_etl.flags import Flags, Settings, with_flags
from vesica_etl.formats.cbioportal import read_study
from vesica_etl.geo_series import series_settings
from vesica_etl.locate import Locator
from vesica_etl.shelf import Shelf

ACCESSION = re.compile(r"(GSE\d+)(?:-(GPL\d+))?")


def cohort_name(source: str) -> str:
    return (Path(source).stem if source.endswith(".toml") else source).lower()


def resolve(
    source: str,
    built_in: Mapping[str, Path],
    flags: Flags,
    folder: Path | None = None,
    layers: Collection[str] | None = None,
) -> Assembly:
    shelf = Shelf()
    path = Path(source) if source.endswith(".toml") else built_in.get(source.lower())
    has_files = flags.expression or flags.clinical or flags.mutations or flags.segments
    accession = ACCESSION.fullmatch(source.upper())
    if path:
        settings = _extended(read_settings(path), built_in)
    elif flags.cbioportal:
        settings = _study_settings(Path(flags.cbioportal).absolute())
    elif accession and not (flags.expression and flags.clinical):
        settings = series_settings(
            accession[1], accession[2] or flags.platform, flags, folder, shelf
        )
    elif has_files:
        settings = {"title": source}
    else:
        nearest = difflib.get_close_matches(source.lower(), [*built_in, "reference"], n=1)
        hint = f"did you mean {nearest[0]}? Or" if nearest else "see `vesica list sources`, or"
        raise VesicaError(
            f"There is no source {source!r}; {hint} give your own files with"
            " --expression and --clinical."
        )
    descriptor = Descriptor.parse(with_flags(settings, flags), path.name if path else "the flags")
    if layers is not None and "all" in layers:
        layers = list(filter(descriptor.entries, ASSAYS))
    beside = path.absolute().parent if path else Path.cwd()
    return Assembly(descriptor, Locator(descriptor.downloads, beside, folder), layers, shelf)


def _extended(settings: Settings, built_in: Mapping[str, Path]) -> Settings:
    """`extends` takes a built-in source's settings, less each top-level key that is given anew."""
    if (base := settings.pop("extends", None)) is None:
        return settings
    if str(base) not in built_in:
        raise VesicaError(f"There is no source {base!r} to extend; see `vesica list sources`.")
    return read_settings(built_in[base]) | settings


def _study_settings(folder: Path) -> Settings:
    """cBioPortal's format fixes the names, units and coding of its columns."""
    study = read_study(folder)
    settings: Settings = {"title": study.title, "citation": study.citation}
    settings["clinical"] = {"file": str(folder)}
    settings["endpoints"] = {
        name: {"time": f"{name}_MONTHS", "unit": "months", "event": f"{name}_STATUS"}
        for name in ENDPOINTS
        if {f"{name.upper()}_MONTHS", f"{name.upper()}_STATUS"} <= set(study.clinical.columns)
    }
    for layer, (file, scale) in study.matrices.items():
        if scale or layer == "expression":
            settings[layer] = {"file": str(file), "scale": scale}
        else:
            settings["note"] = f"{file.name} has no stated scale; declare it in a descriptor."
    if study.mutations:
        settings["mutations"] = {"file": str(folder)}
    if study.segments and study.genome:
        settings["segments"] = {"file": str(study.segments), "genome": study.genome}
    return settings
