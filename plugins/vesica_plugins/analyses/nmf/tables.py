"""The result table of consensus NMF."""

from vesica.tables import Table, flag, integer, number, text

NMF_SURVEY = Table(
    "nmf_survey",
    "One row per consensus NMF and rank that was tried.",
    name=text("The grouping."),
    rank=integer("The rank, which is the number of clusters."),
    is_chosen=flag("Whether this is the solution in `sample_groups`."),
    cophenetic=number("How well a tree fits the consensus matrix; 1 is perfectly."),
    dispersion=number("1 where every run agrees, 0 where the runs are a coin's toss."),
    silhouette=number("The mean silhouette width, with one minus the consensus as distance."),
    smallest=integer("Patients in the smallest cluster."),
    genes=integer("Genes that were factorised."),
    n=integer("Patients."),
)
