"""The look of every figure."""

from typing import Any

# Okabe and Ito's eight colours, then four of Paul Tol's, for the rare grouping with more classes.
PALETTE = (
    *("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#000000", "#f0e442"),
    *("#332288", "#882255", "#999933", "#44aa99"),
)

MATPLOTLIB: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.7,
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "savefig.dpi": 300,
    # Text stays text: editable in a drawing program, and a name with $ is no formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "vesica",
}
