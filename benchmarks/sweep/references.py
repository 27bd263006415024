"""Simulated stand-ins, of the real sizes, for the references that may not be passed on."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from vesica.dataset import Resource
from vesica.library import Library

GENES = 12_000
# name: genes, cell types
MATRICES = {
    "lm22": (547, 22),
    "epic": (GENES, 7),
    "epic-variability": (GENES, 7),
    "timer": (GENES, 6),
}
MARKERS = {"epic-genes": 98, "timer-genes": 400}


def simulated_references(library: Library) -> Iterator[Resource]:
    """Those that the warehouse lacks."""
    rng = np.random.default_rng(0)
    coding = library.catalogue.genes.filter(biotype="protein_coding")["symbol"].unique().sort()
    genes = pl.DataFrame({"gene": rng.permutation(coding)})
    tables = {name: genes.head(count) for name, count in MARKERS.items()}
    for name, (count, cells) in MATRICES.items():
        values = rng.lognormal(3, 1.5, (min(count, genes.height), cells))
        types = [f"type {number}" for number in range(cells)]
        tables[name] = genes.head(count).hstack(pl.DataFrame(values, types, orient="row"))
    for name, table in tables.items():
        if name not in library.resources:
            yield Resource(name, "Simulated", "Simulated by vesica", "MIT", table)
