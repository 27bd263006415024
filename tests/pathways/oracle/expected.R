# Writes expected.json: simulated inputs, and what R makes of them. Run in this folder.
suppressMessages({library(limma); library(GSVA); library(sva); library(jsonlite)})
set.seed(5)
genes <- 120; n <- 15
# Eighths are exact in single precision, and give ties within samples.
x <- round(8 * (rnorm(genes, 6, 2) + matrix(rnorm(genes * n), genes) * runif(genes, 0.5, 2))) / 8
dimnames(x) <- list(paste0("g", seq_len(genes)), paste0("s", seq_len(n)))
group <- rep(0:1, length.out = n); batch <- rep(c("a", "b", "c"), c(6, 5, 4))
age <- round(rnorm(n, 65, 9))
x[1:15, group == 1] <- x[1:15, group == 1] + 2
x[, batch == "b"] <- x[, batch == "b"] + 1
x[119, batch == "a"] <- 0
x[120, ] <- 3
gaps <- x; gaps[cbind(sample(100, 30), sample(n, 30, TRUE))] <- NA
one_sided <- gaps; one_sided[101, group == 1] <- NA
# GSVA orders genes of equal standing by rounding noise, so its input has no ties.
untied <- x + round(sin(seq_along(x)), 4); untied[120, ] <- 3
sets <- list(1:15, sample(genes, 30), c(3, 50, 119, 120), 60:100)
named <- setNames(lapply(sets, function(rows) rownames(x)[rows]), seq_along(sets))

moderated <- function(values, design) {
  fit <- eBayes(lmFit(values, design))
  list(log_fold_change = fit$coefficients[, "group"], t = fit$t[, "group"],
       p_value = fit$p.value[, "group"], mean = fit$Amean)
}
write_json(list(
  versions = sapply(c("limma", "GSVA", "sva"), function(p) format(packageVersion(p)), simplify = FALSE),
  x = x, untied = untied, gaps = gaps, one_sided = one_sided, group = group, batch = batch, age = age,
  sets = lapply(sets, function(rows) rows - 1),
  limma = moderated(x, model.matrix(~group)),
  limma_adjusted = moderated(one_sided, model.matrix(~age + group)),
  ssgsea = gsva(x, named, method = "ssgsea", ssgsea.norm = FALSE, verbose = FALSE),
  ssgsea_scaled = gsva(x, named, method = "ssgsea", verbose = FALSE),
  gsva = gsva(untied, named, verbose = FALSE),
  combat = ComBat(x, batch),
  combat_reference = ComBat(x, batch, ref.batch = "b"),
  combat_gaps = ComBat(gaps, batch),
  combat_lone_sample = ComBat(x, c(batch[-n], "d")),
  quantile = normalizeQuantiles(gaps),
  wilcoxon = apply(gaps[1:100, ], 1, function(row) wilcox.test(row ~ group)$p.value)
), "expected.json", digits = 9, na = "null")
