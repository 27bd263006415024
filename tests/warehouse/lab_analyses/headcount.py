"""The patients of several cohorts."""

from vesica.analysis import BaseOptions, Result, pooled_analysis


@pooled_analysis()
def headcount(cohorts, options: BaseOptions):
    return Result(summary=str(sum(map(len, cohorts))))
