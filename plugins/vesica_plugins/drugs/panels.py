"""The panels of cell lines, with their responses all pointing one way."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars.selectors as cs

from vesica.library import Library
from vesica.matrix import Matrix
from vesica_plugins.reference_matrix import reference_matrix
from vesica_plugins.score_families import slug

PanelName = Literal["gdsc", "nci60"]
FEWEST_LINES = 20


@dataclass(frozen=True)
class Panel:
    name: PanelName
    title: str
    unit: str
    # Drugs × lines; lower is more sensitive. Repeated screens of a drug are averaged.
    response: Matrix
    # Genes × the same lines, in log2
    expression: Matrix


def read_panel(library: Library, name: PanelName) -> Panel:
    if name == "gdsc":
        title, unit, resource, sign = "GDSC", "ln IC50", "gdsc-response", 1
    else:  # CellMiner gives z-scores of −log GI50
        title, unit, resource, sign = "NCI-60", "z-score of log GI50", "nci60-activity", -1
    way_out = "`vesica load reference --only gdsc` downloads it" if name == "gdsc" else None
    table = library.table(resource, way_out).drop_nulls("drug")
    expression = reference_matrix(library, f"{name}-expression", way_out)
    measured = np.array(expression.samples)[~np.isnan(expression.values).all(axis=0)]
    lines = [line for line in table.select(cs.numeric()).columns if line in measured]
    values = sign * table.select(lines).to_numpy().astype(np.float32)
    screens = Matrix(table["drug"].to_list(), lines, values)
    spelling = {slug(drug): drug for drug in sorted(screens.features)}
    response = screens.grouped([spelling[slug(drug)] for drug in screens.features], "mean")
    return Panel(name, title, unit, response, expression.columns(lines))
