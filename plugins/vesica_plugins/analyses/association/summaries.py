"""What the figures need of each pair."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from vesica.tables import Table
from vesica_plugins.analyses.association.tables import (
    ASSOCIATION_BOXES,
    ASSOCIATION_COUNTS,
    ASSOCIATION_POINTS,
    ASSOCIATION_ROC,
)
from vesica_plugins.explain.heat import HEATMAP_CELLS, MOST_ROWS, heatmap_rows
from vesica_plugins.explain.pairs import Row, Variables, is_number
from vesica_plugins.explain.variables import RESPONDER, codes, levels
from vesica_plugins.methods.binary_roc import roc_curve
from vesica_plugins.methods.contingency import cross_table

MOST_SCATTERS = 6
MOST_CURVES = 6
MOST_BOX_PANELS = 30


def summaries(
    tests: pl.DataFrame, variables: Variables, samples: list[str], *, every_roc: bool
) -> dict[Table, pl.DataFrame]:
    ranked = tests.drop_nulls("p_value").sort("p_value", maintain_order=True)
    boxes, counts = [], []
    points: list[pl.DataFrame] = []
    curves: list[pl.DataFrame] = []
    for pair in ranked.select("variable", "other").iter_rows(named=True):
        first, second = (variables[name].alias(name) for name in pair.values())
        if is_number(first) and is_number(second):
            if len(points) < MOST_SCATTERS:
                both = {"sample": samples, "x": first, "y": second}
                points.append(pl.DataFrame(pair | both).drop_nulls())
        elif is_number(first) or is_number(second):
            number, groups = (first, second) if is_number(first) else (second, first)
            boxes += [pair | box for box in _boxes(number, groups)]
            is_wanted = len(levels(groups)) == 2 and (every_roc or groups.name == RESPONDER)
            if is_wanted and len(curves) < MOST_CURVES:
                curves.append(pl.DataFrame(pair | _curve(number, groups)))
        else:
            counts += [pair | cell for cell in _cells(first, second)]
    return {
        ASSOCIATION_BOXES: pl.DataFrame(boxes),
        ASSOCIATION_COUNTS: pl.DataFrame(counts),
        ASSOCIATION_POINTS: pl.concat(points) if points else pl.DataFrame(),
        ASSOCIATION_ROC: pl.concat(curves) if curves else pl.DataFrame(),
        HEATMAP_CELLS: _heatmap(boxes, variables, samples),
    }


def _in_class(number: pl.Series, groups: pl.Series) -> list[np.ndarray]:
    values, code = number.to_numpy(), codes(groups)
    return [values[(code == k) & ~np.isnan(values)] for k in range(len(levels(groups)))]


def _boxes(number: pl.Series, groups: pl.Series) -> Iterator[Row]:
    for order, (label, values) in enumerate(
        zip(levels(groups), _in_class(number, groups), strict=True)
    ):
        if len(values):
            q1, median, q3 = np.quantile(values, [0.25, 0.5, 0.75])
            reach = 1.5 * (q3 - q1)
            yield {
                "measure": number.name,
                "groups": groups.name,
                "label": label,
                "label_order": order,
                "n": len(values),
                "mean": values.mean(),
                "low": min(values[values >= q1 - reach].min(), q1),
                "q1": q1,
                "median": median,
                "q3": q3,
                "high": max(values[values <= q3 + reach].max(), q3),
            }


def _curve(number: pl.Series, groups: pl.Series) -> Row:
    controls, cases = _in_class(number, groups)
    rates = roc_curve(cases, controls)
    return dict(zip(("false_positive_rate", "true_positive_rate"), rates, strict=True))


def _cells(first: pl.Series, second: pl.Series) -> Iterator[Row]:
    for (i, j), n in np.ndenumerate(cross_table(codes(first), codes(second))):
        labels = {"label": levels(first)[i], "other_label": levels(second)[j]}
        yield labels | {"label_order": i, "other_order": j, "n": int(n)}


def _heatmap(boxes: list[Row], variables: Variables, samples: list[str]) -> pl.DataFrame:
    """For one grouping against more numbers than box plots can show."""
    groupings = {box["groups"] for box in boxes}
    measures = list(dict.fromkeys(box["measure"] for box in boxes))
    if len(groupings) != 1 or len(measures) <= MOST_BOX_PANELS:
        return pl.DataFrame()
    values = [variables[name].to_numpy() for name in measures[:MOST_ROWS]]
    return heatmap_rows(measures[:MOST_ROWS], samples, values, variables[groupings.pop()])
