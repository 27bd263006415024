# Times ConsensusClusterPlus on a genes-by-samples table, and prints its subsamples and clusters.
# Its plots cannot be turned off, so only `ccRun`, which resamples and clusters, is on the clock.
suppressPackageStartupMessages(library(ConsensusClusterPlus))
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.csv(arguments[1], header = FALSE))
resamples <- as.integer(arguments[2])

distances <- as.dist(1 - cor(values))
set.seed(1)
seconds <- system.time(
  consensus <- ConsensusClusterPlus:::ccRun(distances, maxK = 10, repCount = resamples, diss = TRUE, pItem = 0.8,
    pFeature = 1, innerLinkage = "average", distance = "pearson", clusterAlg = "hc", verbose = FALSE)
)[["elapsed"]]

# With the same seed, these are the subsamples that it drew.
set.seed(1)
subsamples <- t(replicate(resamples, sort(sample(ncol(values), floor(ncol(values) * 0.8)))))
labels <- lapply(2:10, function(k) unname(cutree(hclust(as.dist(1 - consensus[[k]]), "average"), k)))
cat(jsonlite::toJSON(list(seconds = seconds, subsamples = subsamples - 1, labels = labels),
                     auto_unbox = TRUE), "\n")
