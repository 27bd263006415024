# Times GSVA's two methods on a genes-by-samples matrix of doubles, and prints their scores.
suppressPackageStartupMessages(library(GSVA))
arguments <- commandArgs(trailingOnly = TRUE)
shape <- as.integer(arguments[2:3])
values <- matrix(readBin(arguments[1], "double", prod(shape)), shape[1], byrow = TRUE,
                 dimnames = list(seq_len(shape[1]) - 1, seq_len(shape[2])))
sets <- jsonlite::read_json(arguments[4], simplifyVector = TRUE)

timed <- function(method) {
  seconds <- system.time(scores <- gsva(values, sets, method = method, verbose = FALSE))[["elapsed"]]
  list(seconds = seconds, scores = unname(scores[names(sets), ]))
}
results <- list(ssgsea = timed("ssgsea"), gsva = timed("gsva"))
cat("\n", jsonlite::toJSON(results, auto_unbox = TRUE, digits = 10), "\n")
