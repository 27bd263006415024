# What `vesica validate` computes. Arguments: a folder, the cut-off, then GENE=WEIGHT for each gene.
# With a number as the cut-off, the cohort is the signature's own, and its risks are calibrated.
# With "median" it is external: there are no frozen risks, but a gain in C and random signatures.
suppressMessages({library(survival); library(riskRegression)})
arguments <- commandArgs(TRUE)
file <- function(name) file.path(arguments[1], name)
is_external <- arguments[2] == "median"
d <- read.csv(file("patients.csv"), na.strings = "")
terms <- do.call(rbind, strsplit(arguments[-(1:2)], "="))
d$score <- drop(as.matrix(d[terms[, 1]]) %*% as.numeric(terms[, 2]))
d$z <- d$score / sd(d$score)
d$high <- d$score > if (is_external) median(d$score) else as.numeric(arguments[2])
d$stage[d$stage %in% c("I", "II")] <- "I/II"
d$old <- d$age > 65
horizons <- c(1, 3, 5) * 365.25
thresholds <- 1:95 / 100
outcome <- function(right) reformulate(right, "Surv(days, event)")

risk_by <- function(rows, horizon) {
  1 - summary(survfit(outcome("1"), rows), times = horizon, extend = TRUE)$surv
}
predicted <- function(fit, rows) 1 - t(summary(survfit(fit, rows, se.fit = FALSE), times = horizons)$surv)
# Calibration by quantile, and the decision curve, each with one survfit call for all its groups.
curves <- function(risks, rows) lapply(seq_along(horizons), function(h) {
  risk <- risks[, h]
  rows$group <- findInterval(risk, quantile(risk, 1:7 / 8), left.open = TRUE)
  treated <- which(outer(risk, thresholds, ">="), arr.ind = TRUE)
  stacked <- data.frame(days = rows$days[treated[, 1]], event = rows$event[treated[, 1]], group = treated[, 2])
  free <- summary(survfit(outcome("group"), stacked, se.fit = FALSE), times = horizons[h], extend = TRUE)$surv
  p <- thresholds[sort(unique(stacked$group))]
  list(
    calibration = summary(survfit(outcome("group"), rows), times = horizons[h], extend = TRUE),
    net_benefit = table(stacked$group) / nrow(rows) * (1 - free - free * p / (1 - p))
  )
})

alone <- coxph(outcome("z"), d)
risks <- if (is_external) matrix(plogis(d$z), nrow(d), length(horizons)) else predicted(alone, d)
scored <- Score(
  list(signature = risks), Hist(days, event) ~ 1, d[c("days", "event")],
  times = horizons, plots = "ROC", metrics = c("auc", if (!is_external) "brier")
)
groups <- survfit(outcome("high"), d)
means <- sapply(horizons, function(h) summary(groups, rmean = h)$table[, "rmean"])
follow_up <- survfit(Surv(days, 1 - event) ~ 1, d)
table_1 <- lapply(d[c("sex", "stage", "t_stage", "n_stage", "m_stage", "grade")], table, useNA = "ifany")

complete <- d[complete.cases(d[c("age", "stage")]), ]
clinical <- coxph(outcome("age + stage"), complete)
combined <- coxph(outcome("age + stage + z"), complete)
univariable <- lapply(c("age", "stage", "z"), function(name) summary(coxph(outcome(name), complete)))
vif <- diag(solve(cov2cor(vcov(combined))))
nomogram <- list(predict(combined, type = "terms"), basehaz(combined))
all_curves <- list(
  if (!is_external) curves(risks, d),
  curves(predicted(clinical, complete), complete), curves(predicted(combined, complete), complete)
)
subgroups <- lapply(c("old", "sex", "stage", "t_stage", "n_stage", "m_stage"), function(name) {
  d$level <- d[[name]]
  rows <- d[d$level %in% names(which(tapply(d$event, d$level, sum) >= 5)), ]
  list(
    lapply(split(rows, rows$level), function(part) summary(coxph(outcome("z"), part))),
    anova(coxph(outcome("z + strata(level)"), rows), coxph(outcome("z * strata(level)"), rows))
  )
})

gain <- function() {
  x <- model.matrix(combined)
  y <- Surv(complete$days, complete$event)
  last <- ncol(x)
  fit <- function(rows, terms) {
    coxph.fit(x[rows, terms], y[rows], NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE)$coefficients
  }
  mean(apply(read.table(file("folds")), 1, function(fold) {
    without <- with_score <- numeric(nrow(x))
    for (held in split(seq_along(fold), fold)) {
      without[held] <- x[held, -last] %*% fit(-held, -last)
      weights <- fit(-held, 1:last)
      with_score[held] <- if (weights[last] > 0) x[held, ] %*% weights else without[held]
    }
    c_of <- function(score) concordancefit(y, score, strata = fold + 1, reverse = TRUE, influence = 1)$concordance
    c_of(with_score) - c_of(without)
  }))
}
random_c <- function() {
  genes <- matrix(readBin(file("genes"), "double", file.size(file("genes")) / 4, size = 4), nrow(d))
  genes <- genes[, apply(genes, 2, function(gene) mean(gene > min(gene)) >= 0.5)]
  spreads <- as.numeric(terms[, 2]) * sapply(d[terms[, 1]], sd)
  y <- Surv(d$days, d$event)
  set.seed(0)
  replicate(1000, {
    score <- drop(scale(genes[, sample(ncol(genes), length(spreads))]) %*% spreads)
    concordancefit(y, score, reverse = TRUE, std.err = FALSE)$concordance
  })
}
by_role <- if (is_external) {
  list(c_gain = gain(), random_c = random_c())
} else {
  list(observed_expected = risk_by(d, horizons) / colMeans(risks), brier = scored$Brier$score$Brier[4:6])
}

cat(jsonlite::toJSON(digits = NA, lapply(c(by_role, list(
  c_index = concordance(alone)$concordance,
  c_uno = concordance(alone, timewt = "n/G2", ymax = max(horizons))$concordance,
  auc = scored$AUC$score$AUC,
  hr_per_sd = exp(coef(alone)),
  proportional_hazards = cox.zph(alone)$table[1, 1],
  log_rank = survdiff(outcome("high"), d)$chisq,
  hr_group = exp(coef(coxph(outcome("high"), d))),
  rmst_difference = means[2, ] - means[1, ],
  likelihood_ratio = anova(clinical, combined)[2, 2],
  c_clinical = concordance(clinical)$concordance,
  c_combined = concordance(combined)$concordance
)), unname)))
