# cv.glmnet with its defaults. Columns: time, event, each draw of folds (from 0), then the features.
suppressMessages({library(glmnet); library(survival); library(jsonlite)})
arguments <- commandArgs(TRUE)
data <- as.matrix(data.table::fread(arguments[1], header = FALSE))
draws <- 2 + seq_len(as.integer(arguments[2]))
x <- data[, -c(1, 2, draws)]
y <- Surv(data[, 1], data[, 2])

seconds <- system.time(
  fits <- lapply(draws, function(d) cv.glmnet(x, y, family = "cox", foldid = data[, d] + 1))
)[["elapsed"]]
steps <- sapply(fits, function(fit) fit$index[1] - 1)
cat(toJSON(list(seconds = unbox(seconds), steps = steps,
                coefficients = as.vector(coef(fits[[1]], s = "lambda.min"))), digits = NA))
