"""The figures of an association run. Where there are many pairs, the strongest are drawn."""

from collections.abc import Iterator

import polars as pl

from vesica.blocks import Block, Chart, Listing, Run
from vesica.tables import Table
from vesica_plugins.analyses.association import tables
from vesica_plugins.analyses.association.summaries import (
    MOST_BOX_PANELS,
    MOST_CURVES,
    MOST_SCATTERS,
)
from vesica_plugins.analyses.association.tables import ASSOCIATIONS
from vesica_plugins.explain.heat import heatmap_chart
from vesica_plugins.figures import bars, boxes, scatter
from vesica_plugins.figures.dots import height_for
from vesica_plugins.figures.heatmap import draw_correlation_map
from vesica_plugins.figures.panels import grid_inches

MOST_CORRELATIONS = 40
MOST_SHARE_PANELS = 12

_FDR = "'FDR ' || case when fdr < 0.001 then '< 0.001' else round(fdr::numeric, 3)::text end"
_IS_CORRELATION = "effect_name = 'correlation' and p_value is not null"


def figures(run: Run) -> Iterator[Block]:
    subjects = run.query(run.select(ASSOCIATIONS, "distinct variable", where="n > 0"))
    # With one subject, the title names it and each panel names only the other.
    panel = "other" if subjects.height == 1 else "variable || ', ' || other"
    yield _box_plots(run, panel)
    yield heatmap_chart(run, run.name)
    yield _shares(run, panel)
    pairs = run.query(run.select(ASSOCIATIONS, "variable, other", where=_IS_CORRELATION))
    if pairs.height > MOST_SCATTERS:
        yield _correlations(run, pairs)
    yield _scatter_plots(run, panel)
    yield _roc(run, panel)
    columns = "variable, other, test, effect_name, effect, comparison, p_value, fdr, n, reason"
    yield Listing(run.name, run.select(ASSOCIATIONS, columns, order_by="p_value, other", limit=15))


def _with_tests(run: Run, table: Table, columns: str, most: int, order_by: str = "") -> str:
    """A table's rows for its strongest pairs, beside each pair's test."""
    return (
        f"select {columns}\n"
        "from (\n"
        "  select detail.*, effect, auc, auc_low, auc_high, comparison, fdr,\n"
        "    dense_rank() over (order by p_value, variable, other) as place\n"
        f"  from {table.name} detail join associations using (run_id, variable, other)\n"
        f"  where run_id = {run.run_id}\n"
        ") ranked\n"
        f"where place <= {most}\n"
        f"order by place{order_by and ', '}{order_by}"
    )


def _panels_in(run: Run, sql: str) -> int:
    return run.query(f"select count(distinct panel) from ({sql}) drawn").item()


def _box_plots(run: Run, panel: str) -> Chart:
    columns = (
        f"{panel} as panel, {_FDR} as note, nullif(measure, {panel}) as y_title,"
        " label, n, low, q1, median, q3, high"
    )
    sql = _with_tests(run, tables.ASSOCIATION_BOXES, columns, MOST_BOX_PANELS, "label_order")
    caption = "Quartiles, with whiskers to 1.5 times their range; under each class, its patients."
    return Chart(run.name, sql, boxes.draw_boxes, caption, boxes.inches_for(_panels_in(run, sql)))


def _shares(run: Run, panel: str) -> Chart:
    columns = (
        f"{panel} as panel, {_FDR} as note, label as bar, label_order as bar_order,"
        " other_label as part, other_order as part_order, n"
    )
    sql = _with_tests(run, tables.ASSOCIATION_COUNTS, columns, MOST_SHARE_PANELS)
    inches = grid_inches(_panels_in(run, sql), bars.SHARE_COLUMNS, (2.5, 2.3))
    return Chart(f"{run.name}: shares", sql, bars.draw_shares, inches=inches)


def _correlations(run: Run, pairs: pl.DataFrame) -> Chart:
    title = f"{run.name}: {run.options['method'].title()} correlation"
    n_across, n_down = pairs.select(pl.all().n_unique()).row(0)
    if min(n_across, n_down) <= 1:
        columns = f"{'other' if n_across == 1 else 'variable'} as name, effect as r, fdr"
        sql = run.select(
            ASSOCIATIONS,
            columns,
            where=_IS_CORRELATION,
            order_by="p_value",
            limit=MOST_CORRELATIONS,
        )
        inches = (6.0, height_for(min(pairs.height, MOST_CORRELATIONS)))
        return Chart(
            title, sql, bars.draw_correlations, "Pale where the FDR is above 0.05.", inches
        )
    strongest = " and ".join(
        f"{side} in ({run.select(ASSOCIATIONS, side, where=_IS_CORRELATION)}"
        f" group by 1 order by min(p_value), 1 limit {MOST_CORRELATIONS})"
        for side in ("variable", "other")
    )
    sql = run.select(
        ASSOCIATIONS,
        "variable, other, effect as r, fdr",
        where=f"{_IS_CORRELATION} and {strongest}",
        order_by="variable, other",
    )
    width, height = (3.0 + 0.17 * min(n, MOST_CORRELATIONS) for n in (n_across, n_down))
    caption = "A dot marks an FDR of at most 0.05."
    return Chart(title, sql, draw_correlation_map, caption, (width + 1, height))


def _scatter_plots(run: Run, panel: str) -> Chart:
    note = f"'r = ' || round(effect::numeric, 2) || ', ' || {_FDR}"
    columns = f"{panel} as panel, {note} as note, variable as x_title, other as y_title, x, y"
    sql = _with_tests(run, tables.ASSOCIATION_POINTS, columns, MOST_SCATTERS, "sample")
    inches = grid_inches(_panels_in(run, sql), scatter.PAIR_COLUMNS, (2.7, 2.5))
    return Chart(f"{run.name}: the strongest correlations", sql, scatter.draw_pairs, inches=inches)


def _roc(run: Run, panel: str) -> Chart:
    auc, low, high = (f"round({column}::numeric, 2)" for column in ("auc", "auc_low", "auc_high"))
    curve = f"concat({panel}, ', ', comparison, ': AUC ', {auc}, ' (', {low}, '–', {high}, ')')"
    columns = f"{curve} as curve, false_positive_rate, true_positive_rate"
    return Chart(
        f"{run.name}: ROC",
        _with_tests(run, tables.ASSOCIATION_ROC, columns, MOST_CURVES),
        scatter.draw_binary_roc,
        "An AUC below 0.5 means that the first-named class has the lower values.",
        inches=(4.4, 4.6),
    )
