# The file holds doubles: the patients' times, their events, then each gene.
library(survival)
arguments <- commandArgs(TRUE)
data <- matrix(readBin(arguments[1], "double", file.size(arguments[1]) / 8), as.integer(arguments[2]))
y <- Surv(data[, 1], data[, 2])
control <- coxph.control()

seconds <- system.time(
  fits <- vapply(3:ncol(data), function(gene) {
    fit <- coxph.fit(data[, gene, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
    c(fit$coefficients, sqrt(fit$var))
  }, numeric(2))
)[["elapsed"]]
cat(jsonlite::toJSON(list(seconds = seconds, log_hr = fits[1, ], se = fits[2, ]), digits = NA, auto_unbox = TRUE))
