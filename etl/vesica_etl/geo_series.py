"""A descriptor for any GEO series, from its series matrix and the flags."""

from pathlib import Path

import numpy as np
import polars as pl

from vesica.errors import VesicaError
from vesica_etl import geo_addresses
from vesica_etl.download import listing
from vesica_etl.flags import Flags, Settings
from vesica_etl.formats.numbers import try_numbers
from vesica_etl.harmonize.words import known
from vesica_etl.locate import Locator
from vesica_etl.shelf import Shelf


def series_settings(
    accession: str, platform: str | None, flags: Flags, folder: Path | None, shelf: Shelf
) -> Settings:
    name = _series_file(accession, platform, folder)
    series = shelf.bundle(Locator({}, Path.cwd(), folder).get(name))
    if series is None or series.samples is None:
        raise VesicaError(f"{name} is not a GEO series matrix; download it again.")
    lacking = []
    if not flags.event and not flags.no_survival:
        lacking.append("its follow-up with --time, --time-unit and --event (or --no-survival)")
    if series.matrix is not None and not flags.scale:
        low, high = np.nanmin(series.matrix.values), np.nanmax(series.matrix.values)
        lacking.append(f"the scale of its values ({low:g} to {high:g}) with --scale")
    if lacking:
        heading = f"For {accession}, name {', and '.join(lacking)}. Its samples have these fields:"
        raise VesicaError("\n".join([heading, *describe_fields(series.samples[:, 1:])]))
    settings: Settings = {
        "title": f"{accession}: {series.title}",
        "platform": series.platform,
        "clinical": {"file": name},
    }
    if series.matrix is not None:
        settings["expression"] = {"file": name, "annotation": f"{series.platform}.annot.gz"}
    elif not flags.expression:
        settings["note"] = (
            f"The series' values are in a file under {geo_addresses.folder(accession)}/suppl/;"
            " add it with --expression, --scale and --sample-column."
        )
    return settings


def describe_fields(table: pl.DataFrame) -> list[str]:
    """A line for each column: its range, or its commonest values."""
    lines = []
    for column in table:
        counts = (
            column.drop_nulls()
            .alias("value")
            .value_counts()
            .sort("count", "value", descending=[True, False])
        )
        numbers = try_numbers(known(column))
        if numbers is not None and counts.height > 5:
            present = numbers.drop_nulls().to_list()
            summary = f"{len(present)} numbers from {min(present):g} to {max(present):g}"
        else:
            summary = ", ".join(f"{value[:40]} ({n})" for value, n in counts.head(6).iter_rows())
            summary += f" and {counts.height - 6} more" if counts.height > 6 else ""
        if summary:
            lines.append(f"  {column.name}: {summary}")
    return lines


def _series_file(accession: str, platform: str | None, folder: Path | None) -> str:
    """A series on several platforms has a file for each."""
    if folder is None:
        names = listing(f"{geo_addresses.folder(accession)}/matrix/")
    else:
        names = [path.name for path in folder.rglob(f"{accession}*")]
    matches = filter(None, map(geo_addresses.SERIES_MATRIX.fullmatch, names))
    files = {found[2]: found[0] for found in matches if found[1] == accession}
    if platform and platform.upper() in files:
        return files[platform.upper()]
    if not files or None in files or (len(files) == 1 and not platform):
        return next(iter(files.values()), f"{accession}_series_matrix.txt.gz")
    raise VesicaError(
        f"{accession} is on {', '.join(sorted(files))}; name one, as in {accession}-{min(files)}."
    )
