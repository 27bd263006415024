# Times ConsensusClusterPlus on a genes-by-samples table, and prints its subsamples and clusters.
suppressPackageStartupMessages(library(ConsensusClusterPlus))
arguments <- commandArgs(trailingOnly = TRUE)
values <- as.matrix(read.csv(arguments[1], header = FALSE))
resamples <- as.integer(arguments[2])

pdf(NULL)
seconds <- system.time(
  fits <- suppressMessages(ConsensusClusterPlus(values, maxK = 10, reps = resamples, seed = 1))
)[["elapsed"]]

# With the same seed, these are the subsamples that it drew.
set.seed(1)
subsamples <- t(replicate(resamples, sort(sample(ncol(values), floor(ncol(values) * 0.8)))))
labels <- lapply(fits[2:10], function(fit) unname(fit$consensusClass))
cat(jsonlite::toJSON(list(seconds = seconds, subsamples = subsamples - 1, labels = labels),
                     auto_unbox = TRUE), "\n")
