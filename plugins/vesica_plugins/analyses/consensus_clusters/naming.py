"""Clusters are named by their marker genes, so that no outcome has a say in a name."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.tables import UNCLASSIFIED
from vesica_plugins.classifiers.features import Standard, read_named


def parse_labels(specifications: Sequence[str]) -> dict[str, list[str]]:
    """`basal=KRT5 -GATA3` is the cluster with high KRT5 and low GATA3."""
    markers: dict[str, list[str]] = {}
    for specification in specifications:
        name, _, listed = (part.strip() for part in specification.partition("="))
        genes = listed.split()
        if not name or not genes or name in (*markers, UNCLASSIFIED):
            raise VesicaError(
                f"--label {specification!r} cannot be used: give each name once, with its genes,"
                ' as in "basal=KRT5 KRT14 -GATA3".'
            )
        markers[name] = genes
    return markers


def name_clusters(
    cohort: Cohort, clusters: NDArray[np.intp], markers: dict[str, list[str]]
) -> list[str]:
    """Names and clusters are paired for the highest total of mean, signed z-scores.

    A cluster that is left over, or a name whose genes are all absent, gives C1, C2, …
    """
    from scipy.optimize import linear_sum_assignment

    count = clusters.max() + 1
    numbered = (f"C{number}" for number in range(1, count + len(markers) + 1))
    names = [name for name in numbered if name not in markers][:count]
    fits = {}
    for name, genes in markers.items():
        values = read_named(cohort, {"expression": [g.removeprefix("-") for g in genes]}).values
        if found := int((~np.isnan(values)).any(axis=0).sum()):
            signs = np.array([-1 if gene.startswith("-") else 1 for gene in genes])
            score = Standard.of(values)(values) @ signs / found
            fits[name] = np.bincount(clusters, score) / np.bincount(clusters)
    if fits:
        pairs = linear_sum_assignment(np.array(list(fits.values())), maximize=True)
        for row, cluster in zip(*pairs, strict=True):
            names[cluster] = list(fits)[row]
    return names
