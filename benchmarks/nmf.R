# Brunet's NMF for ranks 2 and up. Only the factorisations are timed, as they scale with the runs.
suppressMessages({library(NMF); library(jsonlite)})
arguments <- commandArgs(TRUE)
values <- as.matrix(read.csv(arguments[1], header = FALSE))
set.seed(1)

fits <- lapply(2:as.integer(arguments[2]), function(rank) {
  lapply(seq_len(as.integer(arguments[if (rank == 2) 4 else 3])), function(run) nmf(values, rank, "brunet"))
})
seconds <- sum(sapply(fits, function(runs) mean(sapply(runs, function(fit) runtime(fit)[["elapsed"]]))))
together <- Reduce(`+`, lapply(fits[[1]], connectivity)) / length(fits[[1]])
clusters <- cutree(hclust(as.dist(1 - together), "average"), 2)
cat(toJSON(list(seconds_a_run = unbox(seconds), clusters = unname(clusters))))
