"""The figures of the LASSO: its cross-validation, its path, and how often terms were selected."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica.blocks import Block, Chart, Listing, Run
from vesica_plugins.selection.figures import LABEL, funnel

from .tables import LASSO_CURVES, LASSO_FREQUENCIES, LASSO_PATHS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TERMS_SHOWN = 40


def figures(run: Run) -> Iterator[Block]:
    columns = "penalty, terms, deviance, se, is_min, is_1se, is_frozen"
    curve = run.select(LASSO_CURVES, columns, order_by="penalty desc")
    yield funnel(run)
    yield Chart(
        f"{run.name}: cross-validation",
        curve,
        _draw_curve,
        "Bars are one standard error. Terms that were filtered on these outcomes make the curve"
        " look better than the model is.",
    )
    path = run.select(LASSO_PATHS, f"{LABEL}, penalty, coefficient", order_by="label")
    yield Chart(
        f"{run.name}: path", [path, curve], _draw_path, "The signature's terms are coloured."
    )
    if run.options["repeats"] > 1:
        columns = f"{LABEL}, share, is_kept"
        sql = run.select(LASSO_FREQUENCIES, columns, order_by="times desc, label")
        yield Chart(
            f"{run.name}: selection over {run.options['repeats']:,} repeats", sql, _draw_shares
        )
    yield Listing(
        f"{run.name}: the signature's terms",
        run.select(
            LASSO_FREQUENCIES,
            "concat_ws(' > ', gene, other_gene) as term, coefficient, share as selected",
            where="coefficient <> 0",
            order_by="abs(coefficient) desc",
            limit=TERMS_SHOWN,
        ),
        f"The {TERMS_SHOWN} largest at most.",
    )


def _penalty_axes(figure: "Figure", curve: pl.DataFrame, ylabel: str) -> "Axes":
    axes = figure.subplots()
    axes.set(xlabel="log λ", ylabel=ylabel)
    ticks = curve.gather_every(max(1, curve.height // 8))
    top = axes.secondary_xaxis("top")
    top.set_xticks(ticks["penalty"].log(), [str(terms) for terms in ticks["terms"]])
    top.set_xlabel("Terms in the model")
    return axes


def _draw_curve(figure: "Figure", curve: pl.DataFrame) -> None:
    axes, known = _penalty_axes(figure, curve, "Deviance per event"), curve.drop_nulls("deviance")
    points = known["penalty"].log(), known["deviance"], known["se"]
    axes.errorbar(*points, fmt="o", markersize=3, ecolor="0.75")
    for flag, label, style in (("is_min", "min", "--"), ("is_1se", "1 SE", ":")):
        for penalty in curve.filter(flag)["penalty"]:
            name = f"λ {label} = {penalty:.3g}"
            axes.axvline(np.log(penalty), color="black", linestyle=style, linewidth=1, label=name)
    figure.legend(loc="outside lower center", ncols=2)


def _draw_path(figure: "Figure", path: pl.DataFrame, curve: pl.DataFrame) -> None:
    axes, frozen = _penalty_axes(figure, curve, "Coefficient"), curve.filter("is_frozen")["penalty"]
    wide = curve.select("penalty").join(
        path.pivot("label", index="penalty", values="coefficient"),
        on="penalty",
        how="left",
        maintain_order="left",
    )
    kept = set(path.filter(penalty=frozen[0])["label"])
    for term in wide.drop("penalty").fill_null(0):
        style: dict[str, Any] = {} if term.name in kept else {"color": "0.8", "zorder": 1}
        axes.plot(wide["penalty"].log(), term, linewidth=1, **style)
    axes.axvline(np.log(frozen[0]), color="black", linestyle="--", linewidth=1)


def _draw_shares(figure: "Figure", rows: pl.DataFrame) -> None:
    axes, ranked = figure.subplots(), rows.with_row_index("rank", 1)
    for is_kept, label, colour in ((True, "kept", "C0"), (False, "left out", "0.7")):
        part = ranked.filter(is_kept=is_kept)
        if part.height:
            axes.bar(part["rank"], part["share"], color=colour, label=f"{label} ({part.height})")
    axes.set(xlabel="Terms, the most often selected first", ylabel="Share of the repeats")
    figure.legend(loc="outside lower center", ncols=2)
