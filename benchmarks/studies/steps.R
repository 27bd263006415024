# What the three studies' scripts share. Their inputs are described in inputs.py.
for (file in c("exchange.R", "plain.R")) source(file.path(commandArgs(TRUE)[1], file))
seconds <- list()
timed_seconds <- 0
answers <- list()

# Times one step, of which only a share may be run, and keeps its answer for the comparison.
step <- function(label, expression, share = 1) {
  taken <- clocked(value <- expression)
  timed_seconds <<- timed_seconds + taken
  seconds[[label]] <<- sum(seconds[[label]], taken / share)
  invisible(value)
}
answer <- function(label, values) answers[[label]] <<- as.list(values)
finish <- function() reply(seconds = seconds, timed_seconds = timed_seconds, answers = answers)
attach_packages <- function(...) step("start", for (name in c(...)) suppressMessages(library(name, character.only = TRUE)))

attach_packages("survival", "glmnet", "riskRegression", "matrixStats")
patients <- within(patients, {
  `over-65` <- age > 65
  `over-69` <- age > 69
  `stage-3-4` <- stage >= "III"
  `t3-4` <- t_stage >= "T3"
  `t2-4` <- t_stage >= "T2"
  `node-positive` <- n_stage != "N0"
  `event:os` <- os_event
})
outcome <- function(endpoint = "os") Surv(patients[[paste0(endpoint, "_days")]] / 365.25, patients[[paste0(endpoint, "_event")]])
os <- outcome()
everyone <- rep(TRUE, ncol(x))
followed <- !is.na(os)
measured <- function(genes) intersect(genes, rownames(x))
genes_of <- function(collection) measured(unlist(collection))
as_columns <- function(rows) as.data.frame(t(rows))
index_sets <- function(sets, genes) {
  sets <- split(match(unlist(sets, use.names = FALSE), genes), rep(names(sets), lengths(sets)))
  sets <- lapply(sets, function(set) set[!is.na(set)])
  sets[lengths(sets) >= 10 & lengths(sets) <= 500]
}

# Building a model

# By survival's bare fitter, which is many times faster than the coxph() that most scripts loop over.
cox_p <- function(values, y) {
  control <- coxph.control()
  apply(values, 1, function(value) {
    fit <- coxph.fit(cbind(value * 1), y, NULL, NULL, NULL, control, NULL, "efron", NULL, resid = FALSE)
    2 * pnorm(-abs(fit$coefficients) / sqrt(fit$var[1]))
  })
}

expressed <- function(values, groups) {
  enough <- max(min(table(groups)) / 2, min(length(groups) / 20, 10))
  values[rowSums(values >= 1) >= enough, ]
}
differences <- function(values, groups) {
  limma::topTable(limma::eBayes(limma::lmFit(values, cbind(1, groups))), 2, Inf, sort.by = "none")
}
against_normal <- function(genes, rows) {
  differences(cbind(x[genes, rows], normals[genes, ]), rep(1:0, c(sum(rows), ncol(normals))))
}
called <- function(table, change) rownames(table)[table$adj.P.Val <= 0.05 & abs(table$logFC) >= change]

pair_values <- function(pairs, rows) {
  genes <- do.call(rbind, strsplit(pairs, " > "))
  `rownames<-`((x[genes[, 1], rows] > x[genes[, 2], rows]) * 1, pairs)
}
prognostic_pairs <- function(genes, rows) {
  values <- pair_values(combn(sort(genes, method = "radix"), 2, paste, collapse = " > "), rows)
  values <- values[rowMeans(values) >= 0.2 & rowMeans(values) <= 0.8, ]
  values[cox_p(values, os[rows]) < 0.05, ]
}

# glmnet's own penalties, but only down to a twentieth of the first. vesica too ends its path early,
# and the rest of it would take glmnet several times as long.
lasso <- function(values, y, folds) {
  whole <- if (nrow(values) > ncol(values)) 0.01 else 1e-4
  steps <- floor(99 * log(0.05) / log(whole))
  fit <- cv.glmnet(t(values), y, family = "cox", foldid = folds + 1, nlambda = steps + 1, lambda.min.ratio = whole^(steps / 99))
  weights <- coef(fit, s = "lambda.min")[, 1]
  weights[weights != 0]
}
score_of <- function(weights) {
  values <- if (grepl(" > ", names(weights)[1])) pair_values(names(weights), everyone) else x[names(weights), ]
  drop(weights %*% values)
}
c_index <- function(score, rows) concordance(os[rows] ~ score[rows], reverse = TRUE)$concordance

# The honest figure: one held-out fold is run, and stands for each rerun in which vesica found a model.
honest_figure <- function(recipe) {
  before <- seconds
  c_value <- c_index(score_of(recipe(!patients$held_out, rerun_folds)), patients$held_out)
  seconds <<- c(before, `honest figure` = (sum(unlist(seconds)) - sum(unlist(before))) * reruns)
  answer("honest figure", c(c_index = c_value))
}

# Testing and explaining it

curves <- function(label, groups, y = os) step("validation", {
  survfit(y ~ groups)
  answer(label, c(log_rank = survdiff(y ~ groups)$chisq))
})
aucs <- function(scores, rows = followed, years = c(1, 3, 5)) {
  data <- data.frame(time = os[rows, 1], event = os[rows, 2])
  Score(lapply(scores, `[`, rows), Hist(time, event) ~ 1, data, times = years, metrics = "auc", plots = "ROC", contrasts = FALSE)$AUC$score
}
validate <- function(label, score) step("validation", {
  fit <- coxph(os ~ scale(score[followed])[match(seq_along(score), which(followed))])
  high <- score > median(score, na.rm = TRUE)
  list(survfit(os ~ high), survdiff(os ~ high), cox.zph(fit), aucs(list(score), followed & !is.na(score)))
  summary(coxph(os ~ score + age + pmax(stage, "II"), patients))
  answer(label, c(c_index = c_index(score, followed), hr_per_sd = unname(exp(coef(fit)))))
})

# A graded column counts per step, as in the papers.
clinical_terms <- function(score, columns) {
  data.frame(score, lapply(patients[columns], function(v) if (is.character(v)) as.integer(factor(v)) else v * 1))
}
cox_models <- function(score, columns) step("Cox models", {
  terms <- clinical_terms(score, columns)
  rows <- complete.cases(terms) & followed
  y <- os[rows]
  lapply(terms[rows, ], function(term) summary(coxph(y ~ term)))
  fit <- suppressWarnings(coxph(y ~ ., terms[rows, ]))
  answer("Cox", c(hazard_ratio = unname(exp(coef(fit)[1]))))
})

association <- function(a, b, method) {
  if (is.numeric(a) && is.numeric(b)) return(cor.test(a, b, method = method, exact = FALSE)$p.value)
  if (is.numeric(b)) return(association(b, a))
  if (!is.numeric(a)) return(independence(table(a, b)))
  if (nlevels(factor(b)) == 2) wilcox.test(a ~ b)$p.value else kruskal.test(a ~ b)$p.value
}
# The first of `of` is compared with vesica's.
associate <- function(label, of, against, method = "spearman") step("associations", {
  p <- lapply(of, function(a) sapply(against, association, a = a, method = method))
  p.adjust(unlist(p), "BH")
  answer(label, log(p[[1]]))
})

# ssGSEA scores each sample alone, so a share of them is timed. The script goes on from vesica's scores.
ssgsea <- function(label, values, sets, share) {
  attach_packages("GSVA")
  some <- seq_len(ncol(values) * share)
  step(label, suppressWarnings(gsva(values[, some], sets, "ssgsea", ssgsea.norm = FALSE, verbose = FALSE)), length(some) / ncol(values))
}

mutation_burden <- function() step("mutations", {
  burden <- as.vector(table(factor(unique(mutations[c("patient", "site")])$patient, patients$patient))) / 38
  ifelse(patients$is_sequenced, burden, NA)
})
