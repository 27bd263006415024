# Writes expected.json: simulated inputs, and what glmnet, NMF and survival make of them.
# Run from this folder: Rscript generate.R
suppressMessages({library(glmnet); library(NMF); library(survival); library(jsonlite)})
set.seed(1)

simulate <- function(n, p) {
  x <- round(matrix(rnorm(n * p), n) + rnorm(n) * 0.6, 2) * rep(1 + seq_len(p) %% 3, each = n)
  risk <- x[, 1] * 0.4 - x[, 2] * 0.3 + x[, 3] * 0.5
  death <- rexp(n, exp(risk)); lost <- rexp(n, 0.5)
  # Tied times, kept small: glmnet orders a tied death and censoring only below about 256.
  list(x = x, time = ceiling(pmin(death, lost) * 20) / 20, event = as.integer(death <= lost))
}

lasso <- function(n, p, alpha) {
  d <- simulate(n, p); y <- Surv(d$time, d$event); folds <- sample(rep(1:5, length.out = n))
  penalties <- glmnet(d$x, y, family = "cox", alpha = alpha)$lambda[1:40]
  cv <- cv.glmnet(d$x, y, family = "cox", alpha = alpha, foldid = folds, lambda = penalties, thresh = 1e-14)
  list(features = t(d$x), time = d$time, event = d$event, folds = folds - 1, alpha = alpha,
       penalties = penalties, path = t(as.matrix(cv$glmnet.fit$beta)), deviance = cv$cvm,
       se = cv$cvsd, min = cv$index[1] - 1, one_se = cv$index[2] - 1)
}

factors <- function() {
  v <- round(matrix(runif(8 * 3), 8) %*% matrix(rexp(3 * 40), 3) + runif(320), 2)
  w <- matrix(runif(24), 8); h <- matrix(runif(120), 3)
  fit <- nmf(v, 3, "brunet", seed = nmfModel(W = w, H = h))
  many <- nmf(v, 4, "brunet", nrun = 12, seed = 1, .pbackend = NA)
  list(values = v, basis = w, mixture = h, fitted_basis = basis(fit), fitted_mixture = coef(fit),
       consensus = unname(consensus(many)), cophenetic = cophcor(many), dispersion = dispersion(many),
       clusters = as.integer(predict(many, "consensus")),
       silhouette = mean(silhouette(many, what = "consensus")[, "sil_width"]))
}

pair_fits <- function() {
  d <- simulate(80, 8); x <- round(d$x); both <- combn(8, 2)
  fits <- apply(both, 2, function(g) {
    higher <- as.integer(x[, g[1]] > x[, g[2]])
    c(g - 1, mean(higher), summary(coxph(Surv(d$time, d$event) ~ higher))$coefficients[c(1, 3, 5)])
  })
  list(values = t(x), time = d$time, event = d$event, fits = t(fits))
}

versions <- sapply(c("glmnet", "NMF", "survival"), function(name) format(packageVersion(name)))
write_json(list(versions = as.list(versions),
                lasso = list(tall = lasso(120, 20, 1), wide = lasso(70, 90, 1), elastic = lasso(120, 20, 0.4)),
                nmf = factors(), pairs = pair_fits()),
           "expected.json", digits = I(10), auto_unbox = TRUE)
