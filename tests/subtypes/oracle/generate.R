# Writes expected.json: simulated inputs, and what ConsensusClusterPlus, cluster and pamr make of
# them. Run from this folder: Rscript generate.R
suppressPackageStartupMessages({
  library(ConsensusClusterPlus)
  library(cluster)
  library(pamr)
  library(survival)
})
set.seed(1)
genes <- 25
samples <- 36
truth <- rep(1:3, c(16, 12, 8))
values <- round(matrix(rnorm(genes * 3, sd = 0.7), genes)[, truth] + rnorm(genes * samples), 3)

# With the same seed, these are the subsamples that ConsensusClusterPlus draws.
set.seed(2)
subsamples <- t(replicate(40, sort(sample(samples, floor(samples * 0.8)))))
consensus <- function(distance, linkage) {
  pdf(NULL)
  fits <- ConsensusClusterPlus(values, maxK = 4, reps = 40, pItem = 0.8, seed = 2,
                               distance = distance, innerLinkage = linkage)[2:4]
  lapply(fits, function(fit) list(
    consensus = fit$consensusMatrix[1:6, ],
    labels = unname(fit$consensusClass),
    silhouettes = silhouette(fit$consensusClass, as.dist(1 - cor(values)))[, "sil_width"]
  ))
}
clusters <- list(
  "pearson average" = consensus("pearson", "average"),
  "pearson complete" = consensus("pearson", "complete"),
  "euclidean ward" = consensus("euclidean", "ward.D2")
)

training <- seq(1, samples, by = 2)
pam <- pamr.train(list(x = scale(values[, training]), y = factor(truth[training])))
posterior <- pamr.predict(pam, scale(values[, -training]), 0, type = "posterior")

set.seed(3)
trial <- data.frame(group = rep(c("a", "b", "c"), 50), treated = rbinom(150, 1, 0.5))
trial$days <- ceiling(rexp(150, 0.002 * exp(-1.2 * trial$treated * (trial$group == "c"))))
trial$event <- rbinom(150, 1, 0.8)
within <- lapply(split(trial, trial$group), function(part) list(
  hazard_ratio = unname(exp(coef(coxph(Surv(days, event) ~ treated, part)))),
  log_rank_p = survdiff(Surv(days, event) ~ treated, part)$pvalue
))
common <- coxph(Surv(days, event) ~ treated + strata(group), trial)
separate <- coxph(Surv(days, event) ~ treated:strata(group) + strata(group), trial)
interaction <- pchisq(2 * (separate$loglik[2] - common$loglik[2]), 2, lower.tail = FALSE)

jsonlite::write_json(
  list(
    versions = sapply(c("ConsensusClusterPlus", "pamr", "survival"),
                      function(name) paste(name, packageVersion(name)), USE.NAMES = FALSE),
    values = values, truth = truth - 1, subsamples = subsamples - 1, clusters = clusters,
    pam = unname(posterior[, ]), trial = trial, within = within, interaction_p = interaction
  ),
  "expected.json", digits = 10, auto_unbox = TRUE
)
