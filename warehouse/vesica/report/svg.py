"""A figure as SVG for the page: laid out once, drawn once, and written short."""

import base64
import io
import re
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from PIL import Image

_POINTS_AN_INCH = 72
_PIXELS_AN_INCH = 150
# Beyond this many, marks are drawn as pixels, or the page would grow by megabytes.
_MOST_VECTOR_MARKS = 1500

# Measuring a text costs more than drawing it, and most texts recur in every figure.
_measure = lru_cache(maxsize=20_000)(text_to_path.get_text_width_height_descent)


class _Renderer(RendererSVG):
    def __init__(self, figure: Figure) -> None:
        self.file = io.StringIO()
        undescribed = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        width, height = figure.get_size_inches() * _POINTS_AN_INCH
        super().__init__(width, height, self.file, image_dpi=_PIXELS_AN_INCH, metadata=undescribed)

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return _measure(s, prop.copy(), ismath)

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Groups serve a drawing program, which gets the saved figure."""

    def close_group(self, s: str) -> None:
        pass


class _Canvas(FigureCanvasSVG):
    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self._renderer = _Renderer(figure)

    def get_renderer(self) -> _Renderer:
        return self._renderer


def text_width(text: str, points: float) -> float:
    """In inches."""
    font = FontProperties(size=points)
    return max(_measure(line, font, False)[0] for line in text.split("\n")) / _POINTS_AN_INCH


def new_figure(inches: tuple[float, float]) -> Figure:
    figure = Figure(figsize=inches, dpi=_POINTS_AN_INCH, layout="constrained")
    _Canvas(figure)
    return figure


def settle(figure: Figure) -> None:
    """Fix the layout, so that the page and every saved format show the same."""
    engine = figure.get_layout_engine()
    if engine and any(axes.get_subplotspec() for axes in figure.axes):
        engine.execute(figure)
    figure.set_layout_engine(None)
    for axes in figure.axes:
        for line in axes.lines:
            if line.get_marker() != "None" and len(line.get_xydata()) > _MOST_VECTOR_MARKS:  # type: ignore[arg-type]
                line.set_rasterized(True)
        for marks in axes.collections:
            values = marks.get_array()
            sizes = (len(marks.get_offsets()), 0 if values is None else values.size)  # type: ignore[arg-type]
            if max(sizes) > _MOST_VECTOR_MARKS:
                marks.set_rasterized(True)


def as_svg(figure: Figure) -> str:
    vector = _Renderer(figure)
    width, height = figure.get_size_inches()
    figure.draw(MixedModeRenderer(figure, width, height, _PIXELS_AN_INCH, vector))  # type: ignore[arg-type]
    vector.finalize()
    return _shortened(vector.file.getvalue())


def _shortened(svg: str) -> str:
    """On one line, with each style stated once, and places to a tenth of a point."""
    classes: dict[str, str] = {}

    def attribute(found: re.Match[str]) -> str:
        name, value = found.groups()
        if name == "style":
            return f'class="{classes.setdefault(value, f"c{len(classes)}")}"'
        if name == "d":
            return f'd="{_short_path(value)}"'
        return f'{name}="{_rounded(value, 1)}"'

    def tag(found: re.Match[str]) -> str:
        if found[0].startswith("<image"):
            return re.sub(r'(?<=png;base64,)[^"]+', _with_palette, found[0])
        return re.sub(r'(?<= )(style|d|x|y)="([^"]+)"', attribute, found[0])

    # A text's own < and > are escaped, so nothing that a user wrote is taken for a tag.
    body = re.sub(r"<[^>]+>", tag, re.sub(r">\s*\n\s*<", "><", svg[svg.index("<svg") :]))
    sheet = "".join(f".{name}{{{style}}}" for style, name in classes.items())
    return f"{body.rstrip().removesuffix('</svg>')}<style>{sheet}</style></svg>"


def _short_path(path: str) -> str:
    # A marker's outline is about its centre, and too small for tenths.
    return re.sub(r" ?([A-Za-z]) ?", r"\1", _rounded(path, 2 if "-" in path else 1))


def _rounded(words: str, digits: int) -> str:
    return " ".join(w if w.isalpha() else f"{round(float(w), digits):g}" for w in words.split())


def _with_palette(found: re.Match[str]) -> str:
    """A heat map has few colours, and takes a third of the room where they are listed once."""
    image = Image.open(io.BytesIO(base64.b64decode(found[0])))
    if image.mode == "RGBA" and image.getcolors(256):
        colours, places = np.unique(np.asarray(image).view(np.uint32), return_inverse=True)
        image = Image.frombytes("P", image.size, places.astype(np.uint8).tobytes())  # type: ignore[assignment]
        image.putpalette(colours.tobytes(), "RGBA")
    image.save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()
