"""The training curves of the networks."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.blocks import Chart, Run
from vesica.tables import Table, integer, number, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TRAINING_LOSSES = Table(
    "training_losses",
    "One row per network, stage of its training and epoch.",
    name=text("The grouping or classifier that the network was trained for."),
    stage=text("autoencoder or classifier."),
    epoch=integer("The epoch, from 1."),
    loss=number("The mean loss in the training patients."),
)


def loss_rows(name: str, losses: Mapping[str, NDArray[np.float64]]) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame({"name": name, "stage": stage, "loss": values}).with_row_index("epoch", 1)
        for stage, values in losses.items()
    )


def loss_chart(run: Run) -> Chart:
    sql = run.select(TRAINING_LOSSES, "stage, epoch, loss", order_by="stage, epoch")
    return Chart("Training loss", sql, _draw, "In the training patients, so no test of the model.")


def _draw(figure: "Figure", rows: pl.DataFrame) -> None:
    axes = figure.subplots()
    for (stage,), curve in rows.group_by("stage", maintain_order=True):
        axes.plot(curve["epoch"], curve["loss"], label=stage)
    is_steep = (rows["loss"] < rows["loss"][0] / 100).any()
    axes.set(xlabel="Epoch", ylabel="Loss", yscale="log" if is_steep else "linear")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.legend()
