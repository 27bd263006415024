import base64
import io
import re
from functools import partial
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from matplotlib.text import Text
from PIL import Image

from vesica import workers
from vesica.blocks import Chart, Listing
from vesica.report import cells, drawing
from vesica_plugins.durations import horizon_label
from vesica_plugins.figures import boxes, survival
from vesica_plugins.figures.forest import forest, forest_inches
from vesica_plugins.figures.margins import axes_within
from vesica_plugins.validation_report.risk_plot import draw_risk_plot, risk_plot_inches

LONG = "a name that somebody pasted from the heading of a spreadsheet"


def drawn(draw, *frames, inches=(5.0, 4.2), save_as=None):
    picture = drawing.draw(drawing.Drawing(Chart("", "", draw, inches=inches), frames, save_as))
    assert picture.failure == ""
    return picture.svg


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def curves(labels, n):
    left = np.arange(n, 0, -1)
    one = pl.DataFrame(
        {
            "days": np.linspace(0, 1500, n),
            "survival": left / n,
            "at_risk": left,
            "censored": left % 2,
        }
    ).with_columns(ci_low=pl.col("survival") * 0.9, ci_high=pl.col("survival") ** 0.9)
    return pl.concat(one.with_columns(label=pl.lit(label)) for label in labels)


def patients(n):
    rng = np.random.default_rng(0)
    scores = np.sort(rng.normal(0, 0.003, n))
    rows = {"score": scores, "label": np.where(scores > 0, "high", "low")}
    rows |= {"days": rng.exponential(900, n), "event": rng.random(n) < 0.5}
    genes = {"gene": ["TP53", LONG], "z_scores": rng.normal(size=(2, n)).tolist()}
    return pl.DataFrame(rows), pl.DataFrame(genes)


def hazards():
    limits = {"hazard_ratio": [1.5, 900.0], "ci_low": [1.1, 0.001], "ci_high": [2.0, 1e6]}
    return pl.DataFrame({"label": ["a", LONG], **limits})


def box_rows():
    box = {"n": 30, "low": -1e4, "q1": 1.0, "median": 2.0, "q3": 3.0, "high": 4.0}
    return pl.DataFrame(
        {"panel": f"{p} {LONG}", "label": f"{c} {LONG}", **box} for p in "ABCD" for c in "xyz"
    )


@pytest.mark.parametrize(
    ("draw", "frames", "inches"),
    [
        (survival.kaplan_meier, [curves(["low", LONG[:40]], 50)], (5.0, 4.2)),
        (survival.kaplan_meier, [curves("abcdefghijkl", 50)], (3.6, 3.5)),
        (forest, [hazards()], forest_inches(2)),
        (partial(draw_risk_plot, cutoff=0), patients(50), risk_plot_inches(2)),
        (boxes.draw_boxes, [box_rows()], boxes.inches_for(4)),
    ],
)
def test_no_text_leaves_its_figure(draw, frames, inches, monkeypatch):
    inside, draw_text = {}, Text.draw

    def watched(text, renderer):
        if text.get_text():
            page = text.get_figure(root=True).bbox.padded(0.5)
            corners = text.get_window_extent(renderer).corners()
            inside[text.get_text()] = all(page.contains(*corner) for corner in corners)
        draw_text(text, renderer)

    monkeypatch.setattr(Text, "draw", watched)
    drawn(draw, *frames, inches=inches)
    assert inside and [text for text, fits in inside.items() if not fits] == []


def test_a_ruler_puts_its_numbers_where_matplotlib_puts_its_own():
    def places(own):
        def draw(figure):
            axes = axes_within(figure, rulers="" if own else "xy")
            axes.set(xlim=(-3, 47), ylim=(0.9, 0.1))
            axes.xaxis.set_visible(own)
            axes.yaxis.set_visible(own)

        found = re.findall(r'x="([\d.]+)" y="([\d.]+)"[^>]*>([^<]+)</text>', drawn(draw))
        return {number: (float(x), float(y)) for x, y, number in found}

    ours, theirs = places(False), places(True)
    assert ours.keys() == theirs.keys() and len(ours) > 10
    assert all(ours[number] == pytest.approx(theirs[number], abs=0.11) for number in ours)


def test_the_page_and_a_saved_figure_have_the_same_texts(tmp_path):
    svg = drawn(survival.kaplan_meier, curves(["low", "high"], 50), save_as=tmp_path / "a.svg")
    assert texts(svg) == texts((tmp_path / "a.svg").read_text())
    assert {"Years", "Number at risk", "50", "38"} <= set(texts(svg))


def test_shortening_keeps_what_a_user_wrote_and_every_pixel(tmp_path):
    written, pixels = 'x="1.2345" style="a" <b> &', np.arange(240, dtype="uint8").reshape(8, 10, 3)

    def draw(figure):
        figure.suptitle(written)
        figure.subplots().imshow(pixels, interpolation="none")

    svg = drawn(draw, save_as=tmp_path / "whole.svg")
    assert written in texts(svg)
    short, whole = (
        Image.open(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', text)[1])))
        for text in (svg, (tmp_path / "whole.svg").read_text())
    )
    assert short.mode == "P" and np.array_equal(short.convert("RGBA"), whole)


def test_four_thousand_patients_make_no_large_figure():
    assert len(drawn(survival.kaplan_meier, curves(["low", "high"], 2000))) < 300_000
    assert len(drawn(partial(draw_risk_plot, cutoff=0), *patients(4000))) < 150_000


@pytest.mark.slow
def test_workers_draw_the_same(monkeypatch):
    monkeypatch.setattr(drawing, "_FIGURES_A_WORKER", 1)
    each = [drawing.Drawing(Chart("", "", forest), [hazards().head(n)], None) for n in (1, 2)]
    with workers.using(2):
        assert drawing.draw_all(each) == [drawing.draw(one) for one in each]


def test_an_interval_is_one_column_and_shows_a_limit_that_is_not_reached():
    rows = pl.DataFrame({"median_ci_low": [366.0, None], "median_ci_high": [None, None]})
    table = cells.table(rows.with_columns(ci_low=-0.5, ci_high=0.25, none=None), Listing("", ""))
    assert [column.title for column in table["columns"]] == ["median CI", "CI"]
    assert table["rows"] == [("366 to …", "-0.500 to 0.250"), ("", "-0.500 to 0.250")]


def test_a_horizon_is_named_in_its_own_unit():
    named = [horizon_label(days) for days in (365.25, 1826.25, 547.875, 30.4375, 100)]
    assert named == ["1 year", "5 years", "18 months", "1 month", "100 days"]
