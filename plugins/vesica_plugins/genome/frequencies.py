"""How often a gene or a cytoband is altered in each group, and whether the groups differ."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.tables import integer, number, text
from vesica_plugins.methods.contingency import independence
from vesica_plugins.methods.multiple_testing import benjamini_hochberg
from vesica_plugins.methods.survival.arrays import Z95

FREQUENCY_COLUMNS = {
    "label": text("The group, or `all`."),
    "position": integer("The group's place in the grouping; 0 is the reference."),
    "altered": integer("Its patients with the alteration."),
    "tested": integer("Its patients in whom the alteration could have been seen."),
    "frequency": number("altered / tested."),
}
TEST_COLUMNS = {
    "most_in": text("The group with the highest frequency."),
    "difference": number("The highest frequency minus the lowest."),
    "reference": text("Of two groups, the one that the odds ratio is relative to."),
    "odds_ratio": number("Of two groups, the other's odds of the alteration over the reference's."),
    "ci_low": number("Lower end of its 95% interval (Woolf)."),
    "ci_high": number("Upper end of that interval."),
    "test": text("`chi-square`, or `fisher` where a cell expects fewer than 5."),
    "p_value": number("Two-sided."),
    "fdr": number("Benjamini–Hochberg, over the run's rows."),
    "reason": text("Why the odds ratio or the p-value is NULL."),
}


@dataclass(frozen=True)
class Frequencies:
    features: pl.DataFrame
    labels: list[str]
    altered: NDArray[np.int64]  # features × groups
    tested: NDArray[np.int64]

    @classmethod
    def count(
        cls,
        features: pl.DataFrame,
        is_altered: NDArray[np.bool_],
        is_tested: NDArray[np.bool_],
        groups: pl.Series,
    ) -> "Frequencies":
        """The two arrays are features × patients."""
        labels = groups.drop_nulls().unique().sort().to_list()
        members = [groups.eq_missing(label).to_numpy() for label in labels]
        altered, tested = (
            np.column_stack([flags[:, group].sum(axis=1) for group in members])
            for flags in (is_altered & is_tested, is_tested)
        )
        return cls(features, labels, altered, tested)

    def rows(self) -> pl.DataFrame:
        return pl.concat(
            self.features.with_columns(
                label=pl.lit(label),
                position=position,
                altered=self.altered[:, position],
                tested=self.tested[:, position],
            ).with_columns(frequency=pl.col("altered") / pl.col("tested"))
            for position, label in enumerate(self.labels)
        )

    def tests(self, fewest_altered: int, seed: int) -> pl.DataFrame:
        """Rarer alterations cannot reach significance, and would only dilute the correction."""
        kept = self.altered.sum(axis=1) >= fewest_altered
        if len(self.labels) < 2 or not kept.any():
            return pl.DataFrame()
        altered, tested = self.altered[kept], self.tested[kept]
        tables = np.stack([altered, tested - altered], axis=1)
        distinct, which = np.unique(tables, axis=0, return_inverse=True)
        outcomes = [independence(table, seed) for table in distinct]
        p_values = np.array([outcome.p_value for outcome in outcomes])[which]
        shares = altered / np.where(tested, tested, np.nan)
        rows = self.features.filter(kept).with_columns(
            most_in=pl.Series(self.labels)[np.nanargmax(shares, axis=1)],
            difference=np.nanmax(shares, axis=1) - np.nanmin(shares, axis=1),
            test=pl.Series([outcome.test for outcome in outcomes])[which],
            p_value=p_values,
            fdr=benjamini_hochberg(p_values),
            **self._odds_ratios(tables),
        )
        reason = (
            pl.when(pl.col("p_value").is_nan())
            .then(pl.lit("altered in everyone, or seen in one group only"))
            .when(pl.lit(len(self.labels) > 2))
            .then(pl.lit("an odds ratio takes two groups"))
            .when(pl.col("odds_ratio").is_nan())
            .then(pl.lit("a group has it in nobody or in everyone"))
        )
        return rows.with_columns(reason=reason).sort("p_value", maintain_order=True)

    def _odds_ratios(self, tables: NDArray[np.int64]) -> dict[str, pl.Expr | NDArray[np.float64]]:
        if len(self.labels) > 2:
            return {"odds_ratio": np.full(len(tables), np.nan)}
        counts = np.where(tables, tables, np.nan)
        odds = counts[:, 0] / counts[:, 1]
        ratio, margin = odds[:, 1] / odds[:, 0], np.exp(Z95 * np.sqrt((1 / counts).sum((1, 2))))
        return {
            "reference": pl.lit(self.labels[0]),
            "odds_ratio": ratio,
            "ci_low": ratio / margin,
            "ci_high": ratio * margin,
        }


def in_words(tests: pl.DataFrame, what: str) -> str:
    if tests.is_empty():
        return f"No {what} are altered often enough to be tested."
    nominal, corrected = ((tests[column] < 0.05).sum() for column in ("p_value", "fdr"))
    return (
        f"Of {tests.height:,} {what} tested, {nominal:,} differ between the groups at p < 0.05"
        f" and {corrected:,} at FDR < 0.05."
    )
