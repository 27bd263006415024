# Writes patients.csv (simulated, with tied times and tied scores) and survival.json.
# Run here: Rscript survival.R
suppressMessages({
  library(survival); library(riskRegression); library(metafor); library(survivalROC)
})
set.seed(11)
n <- 240
d <- data.frame(
  score = round(rnorm(n), 1), age = round(rnorm(n, 68, 9)),
  stage = sample(c("II", "III", "IV"), n, TRUE), sex = sample(c("female", "male"), n, TRUE),
  setting = sample(c("mibc", "nmibc"), n, TRUE)
)
hazard <- with(d, exp(0.6 * score + 0.03 * (age - 68) + 0.5 * (stage == "IV") + 0.4 * (setting == "mibc")))
ends <- cbind(runif(n, 100, 3000), rexp(n, hazard / 2000), rexp(n, 1 / 6000))
d$days <- 30 * ceiling(apply(ends, 1, min) / 30)
d$status <- apply(ends, 1, which.min) - 1  # 0 censored, 1 event, 2 competing
d$fold <- sample(rep_len(0:4, n))
write.csv(d, "patients.csv", row.names = FALSE, quote = FALSE)
d$event <- as.integer(d$status == 1)
d$high <- d$score > 0
y <- Surv(d$days, d$event)
horizons <- c(360, 1095.75)  # one falls on tied times
out <- list(versions = sapply(c("survival", "riskRegression", "metafor", "survivalROC", "rms", "maxstat"),
                              function(name) as.character(packageVersion(name)), simplify = FALSE))

cox <- function(fit) list(coef = unname(coef(fit)), covariance = unname(vcov(fit)), loglik = fit$loglik)
c_of <- function(...) { k <- concordance(..., data = d, reverse = TRUE); c(k$concordance, sqrt(k$var)) }
alone <- coxph(y ~ score, d, x = TRUE)
layered <- coxph(y ~ score + strata(setting), d)
clinical <- coxph(y ~ I(age / 10) + stage, d)
combined <- coxph(y ~ I(age / 10) + stage + scale(score), d)
out$cox <- list(
  alone = cox(alone), stratified = cox(layered), combined = cox(combined),
  combined_stratified = cox(coxph(y ~ I(age / 10) + stage + scale(score) + strata(setting), d)),
  ridge = unname(coef(coxph(y ~ ridge(score, age, theta = 20 * (n - 1) / n), d))),
  likelihood_ratio = unlist(anova(clinical, combined)[2, c(2, 4)], use.names = FALSE),
  vif = unname(rms::vif(combined)),
  zph = unname(cox.zph(alone)$table[1, c(1, 3)]),
  zph_stratified = unname(cox.zph(layered)$table[1, c(1, 3)]),
  survival_of_score_1 = summary(survfit(alone, data.frame(score = 1)), times = horizons)$surv,
  survival_at_71_iv_1 = summary(survfit(combined, data.frame(age = 71, stage = "IV", score = 1)), times = horizons[2])$surv,
  interaction_p = anova(coxph(y ~ score + strata(sex), d), coxph(y ~ score * strata(sex), d))[2, 4]
)
pair <- concordance(alone, clinical)
out$concordance <- list(
  harrell = c_of(y ~ score), stratified = c_of(y ~ score + strata(setting)),
  uno = c_of(y ~ score, timewt = "n/G2", ymax = horizons[2]),
  uno_stratified = c_of(y ~ score + strata(setting), timewt = "n/G2", ymax = horizons[2]),
  clinical = unname(concordance(clinical)$concordance), combined = unname(concordance(combined)$concordance),
  difference = c(c(1, -1) %*% coef(pair), sqrt(c(1, -1) %*% vcov(pair) %*% c(1, -1)))
)
held_out <- function(formula) {
  lp <- numeric(n)
  for (k in 0:4) lp[d$fold == k] <- predict(coxph(formula, d[d$fold != k, ]), d[d$fold == k, ])
  concordance(y ~ lp + strata(d$fold), reverse = TRUE, influence = 1)
}
small <- held_out(Surv(days, event) ~ age + stage)
large <- held_out(Surv(days, event) ~ age + stage + score)
out$gain <- c(large$concordance - small$concordance, sqrt(sum((large$dfbeta - small$dfbeta)^2)))

km <- survfit(y ~ 1)
table <- summary(survfit(y ~ high, d), rmean = horizons[2])$table
out$kaplan_meier <- list(
  time = km$time, survival = km$surv, low = km$lower, high = km$upper, at_risk = km$n.risk,
  medians = unname(table[, c("median", "0.95LCL", "0.95UCL")]),
  restricted_means = unname(table[, c("rmean", "se(rmean)")]),
  follow_up = unname(summary(survfit(Surv(days, 1 - event) ~ 1, d))$table["median"]),
  log_rank = survdiff(y ~ high, d)$chisq,
  log_rank_stratified = survdiff(y ~ stage + strata(setting), d)$chisq,
  corrected_p = sapply(c(2, 2.8, 4), maxstat::pLausen92, minprop = 0.1, maxprop = 0.9)
)
states <- survfit(Surv(days, factor(status)) ~ 1, d)
out$incidence <- list(value = states$pstate[, 2], se = states$std.err[, 2], low = states$lower[, 2])

risk <- 1 - t(summary(survfit(alone, d), times = horizons)$surv)
scored <- Score(list(model = risk), Hist(days, event) ~ 1, d, times = horizons, conf.int = TRUE)
brier <- as.data.frame(scored$Brier$score)
out$roc <- list(
  auc = scored$AUC$score$AUC, se = scored$AUC$score$se,
  km = sapply(horizons, function(h) survivalROC(d$days, d$event, d$score, predict.time = h, method = "KM")$AUC)
)
observed <- function(rows) 1 - summary(survfit(y[rows] ~ 1), times = horizons[2])$surv
quarter <- cut(risk[, 2], quantile(risk[, 2]), include.lowest = TRUE)
out$calibration <- list(
  brier = brier$Brier[3:4], se = brier$se[3:4], brier_null = brier$Brier[1:2],
  observed = unname(sapply(levels(quarter), function(q) observed(quarter == q))),
  net_benefit = sapply(c(0.2, 0.4, 0.6), function(p) {
    treated <- risk[, 2] >= p
    mean(treated) * (observed(treated) - (1 - observed(treated)) * p / (1 - p))
  })
)

out$pooling <- lapply(list(
  list(y = c(0.1, 0.62, 0.35, -0.05, 0.5), se = c(0.1, 0.15, 0.2, 0.12, 0.3)),
  list(y = c(0.3, 0.34, 0.25), se = c(0.1, 0.15, 0.2)),
  list(y = c(0.1, 0.7), se = c(0.1, 0.2))
), function(case) {
  fit <- rma(case$y, sei = case$se, test = "knha", control = list(threshold = 1e-10))
  c(case, list(expected = unname(c(
    fit$b, fit$se, fit$ci.lb, fit$ci.ub, fit$pval, fit$tau2, fit$I2, fit$QEp,
    predict(fit)$pi.lb, predict(fit)$pi.ub
  ))))
})
writeLines(jsonlite::toJSON(out, digits = 11, auto_unbox = TRUE, na = "null"), "survival.json")
