"""The honest figure: a recipe's C as fitted, cross-validated, and on shuffled outcomes."""

from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from vesica.analysis import BaseOptions, Result
from vesica.blocks import Block, Chart, Listing, Run
from vesica.cohort import Cohort, Outcome
from vesica.errors import NotApplicableError
from vesica.tables import Table, flag, integer, number, text
from vesica.workers import spread
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.methods.survival.concordance import harrell_c
from vesica_plugins.validation.settings import settings_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A recipe learns from a cohort how to give any patients a risk; None where it finds no model.
Predictor = Callable[[Cohort], NDArray[np.floating]]
Recipe = Callable[[Cohort], Predictor | None]

KINDS = APPARENT, CROSS_VALIDATED, SHUFFLED = "apparent", "cross-validated", "shuffled"
DEATHS_PER_FOLD = 3
# Harrell's C, and whether the model was empty.
Measured = tuple[float, bool]
NO_MODEL = 0.5, True

_MODEL, _ENDPOINT = text("The model whose recipe was rerun."), text("The endpoint.")
_KIND = text(
    "`apparent`: on the patients that it was built on. `cross-validated`: on held-out patients."
    " `shuffled`: apparent, with time and event dealt out at random."
)
HONEST_FIGURES = Table(
    "honest_figures",
    "One row per model and way of measuring Harrell's C, with its whole recipe rerun for each fit.",
    model=_MODEL,
    endpoint=_ENDPOINT,
    kind=_KIND,
    c_index=number("The mean over the fits."),
    lowest=number("The lowest of the shuffles, or of the repeats' means."),
    highest=number("The highest of them."),
    fits=integer("How often the recipe was run."),
    empty_fits=integer("Runs that found no model. Each counts as a C of 0.5."),
)
HONEST_FITS = Table(
    "honest_fits",
    "One row per run of a recipe behind `honest_figures`.",
    model=_MODEL,
    endpoint=_ENDPOINT,
    kind=_KIND,
    repetition=integer("The repeat of the cross-validation, or the shuffle."),
    fold=integer("The fold that was held out."),
    c_index=number("Harrell's C."),
    is_empty=flag("Whether the recipe found no model."),
)
HONEST_TABLES = (HONEST_FIGURES, HONEST_FITS)


class Resampling(BaseOptions):
    honest_folds: int = Field(5, ge=2, le=20)
    """Folds of the cross-validation around the whole recipe."""
    honest_repeats: int = Field(3, ge=1, le=100)
    """Repeats of that cross-validation."""
    shuffles: int = Field(20, ge=20, le=10_000)
    """Runs of the whole recipe on shuffled outcomes."""
    seed: int = Field(0, ge=0)
    """The seed of every random step."""

    def resampling(self) -> dict[str, Any]:
        """These options alone, to hand on to a step."""
        return self.model_dump(include=set(Resampling.model_fields))


def honest_figure(
    recipe: Recipe, cohort: Cohort, endpoint: str, model: str, options: Resampling
) -> Result:
    """The recipe sees held-out patients only when it scores them, and never their outcomes."""
    plan = list(resamples(cohort, endpoint, options))
    # Fitted here first, so that what the recipe reads is in memory before workers share it.
    apparent = _measure(recipe, cohort, cohort.analysable(endpoint), endpoint)
    tasks = ((recipe, train, test, endpoint) for _, train, test in plan)
    values = [apparent, *spread(_measure_resample, tasks, f"Rerunning the recipe of {model}")]
    keys = [(APPARENT, 1, None), *(key for key, _, _ in plan)]
    fits = pl.DataFrame(
        [(*key, *value) for key, value in zip(keys, values, strict=True)],
        ["kind", "repetition", "fold", "c_index", "is_empty"],
        orient="row",
    ).with_columns(pl.col("c_index").fill_nan(None), model=pl.lit(model), endpoint=pl.lit(endpoint))
    figures = _summarise(fits)
    said = ", ".join(
        f"{c:.3f} {kind}" for kind, c in figures["kind", "c_index"].drop_nulls().rows()
    )
    return Result({HONEST_FIGURES: figures, HONEST_FITS: fits}, name=model, summary=f"C: {said}.")


def resamples(
    cohort: Cohort, endpoint: str, options: Resampling
) -> Iterator[tuple[tuple[str, int, int | None], Cohort, Cohort]]:
    """Patients without the endpoint stay in every training set, as they are in the real one."""
    followed = cohort.analysable(endpoint)
    outcome = followed.outcome(endpoint)
    if (events := outcome.event.sum()) < DEATHS_PER_FOLD * options.honest_folds:
        raise NotApplicableError(
            f"{cohort.name} has {events} {endpoint} events, too few for {options.honest_folds}"
            f" folds of {DEATHS_PER_FOLD}: lower --honest-folds."
        )
    for_folds, for_shuffles = np.random.default_rng(options.seed).spawn(2)
    for repeat in range(1, options.honest_repeats + 1):
        folds = stratified_folds(outcome.event, options.honest_folds, for_folds)
        for fold in range(options.honest_folds):
            test = followed.take(folds == fold)
            yield (CROSS_VALIDATED, repeat, fold + 1), without_patients(cohort, test.patients), test
    for shuffle in range(1, options.shuffles + 1):
        order = for_shuffles.permutation(len(followed))
        shuffled = followed.with_outcome(
            endpoint, Outcome._make(column[order] for column in outcome)
        )
        yield (SHUFFLED, shuffle, None), replace(cohort, survival=shuffled.survival), shuffled


def without_patients(cohort: Cohort, held_out: pl.DataFrame) -> Cohort:
    """The other patients, with no trace of the held-out ones' outcomes or normal tissue."""

    def others(rows: pl.DataFrame) -> pl.DataFrame:
        return rows.join(held_out, on="patient", how="anti", maintain_order="left")

    marts = {name: others(cohort.frame(name)) for name in ("samples",) if name in cohort.frames}
    frames = ChainMap(marts, cohort.frames)  # type: ignore[arg-type]
    return replace(
        cohort, patients=others(cohort.patients), survival=others(cohort.survival), frames=frames
    )


def _measure_resample(recipe: Recipe, train: Cohort, test: Cohort, endpoint: str) -> Measured:
    """The recipe has run on the whole cohort, so a step that cannot now has too little to use."""
    try:
        return _measure(recipe, train, test, endpoint)
    except NotApplicableError:
        return NO_MODEL


def _measure(recipe: Recipe, train: Cohort, test: Cohort, endpoint: str) -> Measured:
    predict = recipe(train)
    if predict is None:
        return NO_MODEL
    days, event, _ = test.outcome(endpoint)
    risk = np.asarray(predict(test), dtype=np.float64)
    scored = np.isfinite(risk)
    strata = settings_of(test)[scored]
    return harrell_c(risk[scored], days[scored], event[scored], strata).value, False


def _summarise(fits: pl.DataFrame) -> pl.DataFrame:
    """C is taken within each fold, since two folds' models put their risks on different scales."""
    keys, c = ["model", "endpoint", "kind"], pl.col("c_index")
    repetitions = fits.group_by(*keys, "repetition", maintain_order=True).agg(
        c.mean(), fits=pl.len(), empty_fits=pl.col("is_empty").sum()
    )
    return repetitions.group_by(keys, maintain_order=True).agg(
        c.mean(), pl.col("fits", "empty_fits").sum(), lowest=c.min(), highest=c.max()
    )


def honest_blocks(run: Run) -> Iterator[Block]:
    yield Chart(
        f"The honest figure of {run.name}",
        [run.select(HONEST_FITS, "kind, c_index"), run.select(HONEST_FIGURES, "kind, c_index")],
        _draw,
        "Each dot is one run of the whole recipe. Expect the cross-validated C in new patients of"
        " this kind. The shuffled C is what the recipe makes of no signal at all.",
        inches=(5.0, 2.8),
    )
    columns = "kind, c_index, lowest, highest, fits, empty_fits"
    yield Listing("Harrell's C, three ways", run.select(HONEST_FIGURES, columns, order_by="kind"))


def _draw(figure: "Figure", fits: pl.DataFrame, means: pl.DataFrame) -> None:
    axes = figure.subplots()
    axes.axvline(0.5, color="0.6", linestyle=":")
    for kind, mean in means.drop_nulls().rows():
        row, values = KINDS.index(kind), fits.filter(kind=kind)["c_index"].to_numpy()
        spread = np.linspace(-0.15, 0.15, len(values)) if len(values) > 1 else np.zeros(1)
        axes.scatter(values, row + spread, s=14, color=f"C{row}", alpha=0.7, linewidths=0)
        axes.plot([mean, mean], [row - 0.22, row + 0.22], color="black")
        axes.text(mean, row - 0.26, f"{mean:.3f}", ha="center", va="bottom")
    axes.set_yticks(range(len(KINDS)), KINDS)
    axes.locator_params(axis="x", nbins=6)
    axes.set(xlabel="Harrell's C", ylim=(2.4, -0.6))
