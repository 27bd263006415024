# One coxph.fit a pair, the fastest way that R's survival offers. Columns: time, event, the pairs.
suppressMessages({library(survival); library(jsonlite)})
data <- as.matrix(data.table::fread(commandArgs(TRUE)[1], header = FALSE)) * 1
y <- Surv(data[, 1], data[, 2])
control <- coxph.control()

fit <- function(column) {
  coxph.fit(data[, column, drop = FALSE], y, NULL, NULL, NULL, control, NULL, "efron", NULL,
            resid = FALSE)$coefficients
}
seconds <- system.time(log_hr <- sapply(3:ncol(data), fit))[["elapsed"]]
cat(toJSON(list(seconds = unbox(seconds), log_hr = unname(log_hr)), digits = NA))
