# CIBERSORT's three ν-SVR fits a sample with e1071, on a signature and mixtures in two CSV files.
files <- commandArgs(trailingOnly = TRUE)
signature <- as.matrix(read.csv(files[1], header = FALSE))
mixtures <- as.matrix(read.csv(files[2], header = FALSE))
library(e1071)

design <- (signature - mean(signature)) / sd(signature)
weights <- function(nu, y) {
  fit <- svm(design, y, type = "nu-regression", kernel = "linear", nu = nu, scale = FALSE,
             fitted = FALSE)
  drop(crossprod(fit$coefs, fit$SV))
}
seconds <- system.time(fractions <- apply(scale(mixtures), 2, function(y) {
  shares <- prop.table(pmax(sapply(c(0.25, 0.5, 0.75), weights, y = y), 0), 2)
  shares[, which.min(colMeans((design %*% shares - y)^2))]
}))[["elapsed"]]
rmse <- sqrt(colMeans((design %*% fractions - scale(mixtures))^2))
cat(jsonlite::toJSON(list(seconds = seconds, fractions = unname(fractions), rmse = unname(rmse)),
                     digits = NA, auto_unbox = TRUE), "\n")
