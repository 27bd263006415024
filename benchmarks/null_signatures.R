# The first file holds doubles: the patients' times, their events, then each gene.
# The second has the genes of one signature on each line, counted from 0.
library(survival)
arguments <- commandArgs(TRUE)
data <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
chosen <- as.matrix(read.table(arguments[3])) + 3
y <- Surv(data[, 1], data[, 2])
control <- coxph.control()

seconds <- system.time(
  c_values <- apply(chosen, 1, function(genes) {
    fit <- coxph.fit(data[, genes], y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
    concordancefit(y, drop(data[, genes] %*% fit$coefficients), reverse = TRUE)$concordance
  })
)[["elapsed"]]
cat(jsonlite::toJSON(list(seconds = seconds, c = c_values), digits = NA, auto_unbox = TRUE))
