# Simulated mixtures, and what e1071 and quadprog make of them. Run in this folder.
library(e1071)
library(quadprog)
set.seed(1)
genes <- 60
types <- 5
samples <- 6
signature <- round(exp(rnorm(genes, 4) + matrix(rnorm(genes * types), genes)), 2)
variability <- round(signature * runif(genes * types, 0.1, 1), 2)
truth <- matrix(rexp(types * samples) * rbinom(types * samples, 1, 0.7), types)
truth <- sweep(truth, 2, colSums(truth) / c(0.2, 0.5, 0.8, 1, 1.3, 2), "/")
mixtures <- round(signature %*% truth * exp(rnorm(genes * samples, 0, 0.4)), 2)

design <- (signature - mean(signature)) / sd(signature)
weights <- function(y, nu) {
  fit <- svm(design, y, type = "nu-regression", kernel = "linear", nu = nu, scale = FALSE,
             tolerance = 1e-7)
  drop(crossprod(fit$coefs, fit$SV))
}
best_fit <- apply(scale(mixtures), 2, function(y) {
  shares <- prop.table(pmax(sapply(c(0.25, 0.5, 0.75), weights, y = y), 0), 2)
  rmse <- sqrt(colMeans((design %*% shares - y)^2))
  best <- shares[, which.min(rmse)]
  c(best, cor(design %*% best, y), min(rmse))
})

at_most_one <- function(y, w = 1) {
  size <- sum(w * signature^2)
  solve.QP(crossprod(signature, w * signature) / size, crossprod(signature, w * y) / size,
           cbind(diag(types), -1), c(rep(0, types), -1))$solution
}

jsonlite::write_json(list(
  versions = list(e1071 = format(packageVersion("e1071")),
                  quadprog = format(packageVersion("quadprog"))),
  signature = signature, variability = variability, mixtures = mixtures,
  svr_weights = apply(scale(mixtures), 2, weights, nu = 0.5),
  fractions = best_fit[1:types, ], correlation = best_fit[types + 1, ], rmse = best_fit[types + 2, ],
  proportions = apply(mixtures, 2, at_most_one),
  weighted_proportions = apply(mixtures, 2, at_most_one, w = rowSums(signature / variability))
), "deconvolution.json", digits = 10, auto_unbox = TRUE)
