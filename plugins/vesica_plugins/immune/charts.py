"""What the report shows of an estimator's run."""

from collections.abc import Iterator

from vesica.blocks import Block, Chart, Figures, Listing, Run
from vesica.tables import SAMPLE_SCORES
from vesica_plugins.figures.cell_types import draw_estimate, draw_fractions, draw_ips, draw_scores
from vesica_plugins.immune.results import IMMUNE_MARKERS


def _scores(run: Run, where: str = "") -> str:
    return run.select(SAMPLE_SCORES, "sample, name, value", where=where, order_by="name, sample")


def _missing_markers(run: Run) -> Listing:
    columns = "markers, found, total, left(missing, 120) as missing"
    # xCell has 64 long lists, and nearly all lack a gene or two.
    thin = run.select(IMMUNE_MARKERS, columns, where="found < 0.9 * total", order_by="markers")
    return Listing("Marker lists of which over a tenth is missing", thin)


def score_charts(method: str) -> Figures:
    def figures(run: Run) -> Iterator[Block]:
        count = run.query(run.select(SAMPLE_SCORES, "distinct name")).height
        caption = "Each cell type is scaled over the samples, which stand in order of their mean."
        yield Chart(method, _scores(run), draw_scores, caption, (8.0, 1.0 + 0.14 * count))
        yield _missing_markers(run)

    return figures


def fraction_charts(method: str) -> Figures:
    def figures(run: Run) -> Iterator[Block]:
        fractions = _scores(run, f"starts_with(name, '{method.lower()}:') and value is not null")
        yield Chart(f"{method} fractions", fractions, draw_fractions, "One bar a sample.", (9, 4.2))
        yield _missing_markers(run)

    return figures


def estimate_charts(run: Run) -> Iterator[Block]:
    caption = "Purity is calibrated on Affymetrix arrays; on other platforms trust only its order."
    yield Chart("ESTIMATE", _scores(run), draw_estimate, caption)
    yield _missing_markers(run)


def ips_charts(run: Run) -> Iterator[Block]:
    yield Chart("Immunophenoscore", _scores(run, "name = 'ips'"), draw_ips)
    yield _missing_markers(run)
