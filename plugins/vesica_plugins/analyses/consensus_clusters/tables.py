"""The result tables of consensus clustering."""

from vesica.tables import Table, flag, integer, number, text

NAME = text("The grouping.")
K = integer("The number of clusters.")

CLUSTER_SURVEY = Table(
    "cluster_survey",
    "One row per consensus clustering and number of clusters that was tried.",
    name=NAME,
    k=K,
    is_chosen=flag("Whether this is the solution in `sample_groups`."),
    area=number("The area under the consensus CDF."),
    delta_area=number("Its relative gain over k − 1; the area itself for k = 2."),
    pac=number("The share of pairs with a consensus between 0.1 and 0.9: lower is cleaner."),
    silhouette=number("The mean silhouette width, by the distance between expression profiles."),
    smallest=integer("Patients in the smallest cluster."),
    genes=integer("Genes that were clustered on."),
    n=integer("Patients."),
)
CONSENSUS_CDFS = Table(
    "consensus_cdfs",
    "One row per consensus clustering, number of clusters and value of the consensus.",
    name=NAME,
    k=K,
    consensus=number("The share of resamples that put a pair of patients together."),
    share=number("The share of pairs with at most this consensus."),
)
CLUSTER_SILHOUETTES = Table(
    "cluster_silhouettes",
    "One row per consensus clustering and sample, at the chosen number of clusters.",
    name=NAME,
    sample=text("The sample."),
    label=text("Its cluster, even where a negative width leaves it unclassified."),
    width=number("Its silhouette width: below 0, it is nearer to another cluster."),
)
