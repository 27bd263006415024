# What `vesica validate` computes for a signature in its training cohort.
# Arguments: the patients' table, the cut-off, then GENE=WEIGHT for each gene.
suppressMessages({library(survival); library(riskRegression)})
arguments <- commandArgs(TRUE)
d <- read.csv(arguments[1], na.strings = "")
terms <- do.call(rbind, strsplit(arguments[-(1:2)], "="))
d$score <- drop(as.matrix(d[terms[, 1]]) %*% as.numeric(terms[, 2]))
d$z <- d$score / sd(d$score)
d$high <- d$score > as.numeric(arguments[2])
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
risks <- predicted(alone, d)
scored <- Score(list(signature = risks), Hist(days, event) ~ 1, d[c("days", "event")], times = horizons, plots = "ROC")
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
  curves(risks, d), curves(predicted(clinical, complete), complete), curves(predicted(combined, complete), complete)
)
subgroups <- lapply(c("old", "sex", "stage", "t_stage", "n_stage", "m_stage"), function(name) {
  d$level <- d[[name]]
  rows <- d[d$level %in% names(which(tapply(d$event, d$level, sum) >= 5)), ]
  list(
    lapply(split(rows, rows$level), function(part) summary(coxph(outcome("z"), part))),
    anova(coxph(outcome("z + strata(level)"), rows), coxph(outcome("z * strata(level)"), rows))
  )
})

cat(jsonlite::toJSON(digits = NA, lapply(list(
  c_index = concordance(alone)$concordance,
  c_uno = concordance(alone, timewt = "n/G2", ymax = max(horizons))$concordance,
  auc = scored$AUC$score$AUC,
  hr_per_sd = exp(coef(alone)),
  proportional_hazards = cox.zph(alone)$table[1, 1],
  log_rank = survdiff(outcome("high"), d)$chisq,
  hr_group = exp(coef(coxph(outcome("high"), d))),
  rmst_difference = means[2, ] - means[1, ],
  observed_expected = risk_by(d, horizons) / colMeans(risks),
  brier = scored$Brier$score$Brier[4:6],
  likelihood_ratio = anova(clinical, combined)[2, 2],
  c_clinical = concordance(clinical)$concordance,
  c_combined = concordance(combined)$concordance
), unname)))
