"""Signatures against each other: one figure for all cohorts, and a table for each."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica.blocks import Chart, Listing, Query, Section, Text, literal
from vesica_plugins.figures.lettering import cut, widest
from vesica_plugins.figures.margins import axes_within, write_beside
from vesica_plugins.figures.style import DARK_GREY, DIVERGING, LIGHT_GREY
from vesica_plugins.validation_report.words import ENDPOINT_ORDER

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PATIENTS = """concat_ws(', ', cohort, endpoint, nullif(subset, ''),
        case when is_simulated then 'simulated' end)"""
_SHOWN = "signatures > 1 and run_id in (select run_id from runs)"
_OVERVIEW = f"""select {_PATIENTS} as patients,
    events, signature, variant, role, rank, c_index
from leaderboard
where {_SHOWN}
order by is_simulated, {ENDPOINT_ORDER}, cohort, subset, variant"""
_RANKS = f"""select concat_ws(', ', signature, nullif(variant, '')) as signature, role, rank,
    c_index, ci_low, ci_high, difference, difference_low as difference_ci_low,
    difference_high as difference_ci_high, p_value, n, events
from leaderboard
where {_SHOWN}
    and {_PATIENTS} = {{patients}}
order by role <> 'external', rank"""
# In `marts`, since a narrowed report may leave out a comparison that is there.
_NOT_COMPARED = """select cohort || ' (' || string_agg(endpoint, ', ' order by endpoint) || ')'
from (select cohort, endpoint from validation_cohorts where kind <> 'grouping'
    group by 1, 2 having count(distinct signature) > 1
    except select cohort, endpoint from marts.leaderboard) as missing
group by cohort
order by cohort"""
_CELL = (0.46, 0.24)  # inches
_MOST_COLUMNS, _LONGEST_NAME = 16, 36


def leaderboard_sections(query: Query) -> Iterator[Section]:
    rows = query(_OVERVIEW)
    if rows.is_empty():
        return
    yield Section("Leaderboard", [*_overviews(rows, query), *_not_compared(query)], 15)
    tables = [
        Listing(patients, _RANKS.format(patients=literal(patients)))
        for patients in rows["patients"].unique(maintain_order=True)
    ]
    rule = Text(
        "Harrell's C on the patients that every signature can score, with each one's paired"
        " difference from the best. External signatures are ranked apart from the others."
    )
    yield Section("Leaderboard, cohort by cohort", [rule, *tables], 30)


def _not_compared(query: Query) -> Iterator[Text]:
    if places := query(_NOT_COMPARED).to_series().to_list():
        yield Text(
            f"{'; '.join(places)}: never compared, or a validation has changed since."
            " `vesica run compare --cohort COHORT --endpoint ENDPOINT` ranks them.",
            "Not in the leaderboard",
        )


def _overviews(rows: pl.DataFrame, query: Query) -> Iterator[Chart]:
    caption = (
        "Harrell's C; the signatures of a row are tested on the same patients. Chance is 0.5: red"
        " is above it, and blue below. The best external signature of a row is bold, though its"
        " lead may be chance: Leaderboard, cohort by cohort has the intervals. In brackets, the"
        " cohort is not known to be external. * marks a partial score."
    )
    names = rows["signature"].unique().sort().to_numpy()
    for some in np.array_split(names, -(-len(names) // _MOST_COLUMNS)):
        chosen = f" and signature in ({', '.join(map(literal, some))})" * (len(some) < len(names))
        sql = _OVERVIEW.replace("\norder by", f"{chosen}\norder by")
        yield Chart("Every signature in every cohort", sql, _draw, caption, _inches(query(sql)))


def _names(rows: pl.DataFrame) -> tuple[list[str], list[str]]:
    """Of the rows, and of the columns."""
    cohorts = rows.unique("patients", maintain_order=True).select("patients", "events").rows()
    return (
        [f"{cut(patients, _LONGEST_NAME)} ({events})" for patients, events in cohorts],
        [cut(name, _LONGEST_NAME) for name in rows["signature"].unique().sort()],
    )


def _margins(down: list[str], across: list[str]) -> tuple[float, float]:
    """On the left, and on top."""
    return widest(["Cohort (events)", *down], 8) + 0.15, widest(across, 8) + 0.15


def _inches(rows: pl.DataFrame) -> tuple[float, float]:
    down, across = _names(rows)
    left, top = _margins(down, across)
    return left + _CELL[0] * len(across) + 0.05, top + _CELL[1] * len(down) + 0.05


def _draw(figure: "Figure", rows: pl.DataFrame) -> None:
    down, across = _names(rows)
    left, top = _margins(down, across)
    axes = axes_within(figure, left, 0.05, 0.05, top, rulers="")
    rows = rows.unique(["patients", "signature"], keep="first", maintain_order=True).with_columns(
        x=pl.col("signature").rank("dense") - 1,
        y=pl.col("patients").rle_id(),
        rivals=(pl.col("role") == "external").sum().over("patients") - 1,
    )
    shades = np.full((len(down), len(across)), np.nan)
    for row in rows.drop_nulls("c_index").iter_rows(named=True):
        text, is_external = f"{row['c_index']:.2f}", row["role"] == "external"
        if is_external:
            shades[row["y"], row["x"]] = row["c_index"]
        axes.text(
            row["x"],
            row["y"],
            (text if is_external else f"({text})") + "*" * ("partial" in row["variant"]),
            {"size": 7.5, "ha": "center", "va": "center_baseline"},
            color="black" if is_external else DARK_GREY,
            weight="bold" if is_external and row["rank"] == 1 and row["rivals"] else "normal",
        )
    edges = np.arange(len(across) + 1) - 0.5, np.arange(len(down) + 1) - 0.5
    # The darkest shades are left out, so that black can be read on each.
    axes.pcolormesh(*edges, shades.clip(0.25, 0.75), cmap=DIVERGING, vmin=0.05, vmax=0.95)
    axes.hlines(edges[1], edges[0][0], edges[0][-1], color=LIGHT_GREY, linewidth=0.4)
    axes.set(xlim=edges[0][[0, -1]], ylim=edges[1][[-1, 0]])
    axes.set_axis_off()
    write_beside(axes, -0.06, enumerate(["Cohort (events)", *down], -1), ha="right", size=8)
    for x, name in enumerate(across):
        axes.text(x, -0.7, name, rotation=90, ha="center", va="bottom", size=8)
