# Methods that have no package in Debian, in plain R: by matrix algebra wherever that is possible.
# Matrices are genes by samples.

unit_rows <- function(x) {
  x <- x - rowMeans(x)
  x / sqrt(rowSums(x^2))
}

# Each candidate's highest Pearson correlation with a target. A product beats cor() many times over.
closest_partner <- function(candidates, targets) {
  matrixStats::rowMaxs(tcrossprod(unit_rows(candidates), unit_rows(targets)))
}

# `listed` has one flag per gene of the background, and a set is positions in it.
over_represented <- function(listed, sets) {
  overlap <- vapply(sets, function(set) sum(listed[set]), 0)
  phyper(overlap - 1, sum(listed), sum(!listed), lengths(sets), lower.tail = FALSE)
}

independence <- function(counts) {
  expected <- outer(rowSums(counts), colSums(counts)) / sum(counts)
  if (min(expected) >= 5) return(chisq.test(counts, correct = FALSE)$p.value)
  fisher.test(counts, conf.int = FALSE, simulate.p.value = length(counts) > 4, B = 9999)$p.value
}

# One test a gene, as maftools' mafCompare has it. `mutated` is the counts in two groups.
mutation_tests <- function(mutated, sizes) {
  apply(mutated, 1, function(counts) independence(rbind(counts, sizes - counts)))
}

# ESTIMATE's ssGSEA, which keeps the halves of tied ranks.
estimate_scores <- function(x, sets) {
  apply(x, 2, function(sample) {
    ranks <- rank(sample)
    ranking <- order(ranks, decreasing = TRUE)
    weights <- ranks[ranking]^0.25
    sapply(sets, function(set) {
      inside <- ranking %in% set
      sum(cumsum(inside * weights) / sum(inside * weights) - cumsum(!inside) / sum(!inside))
    })
  })
}

# Least squares with x >= 0 and sum(x) <= 1: the fit of quanTIseq and of EPIC.
mixing_proportions <- function(signature, mixtures) {
  size <- sum(signature^2)
  gram <- crossprod(signature) / size
  limits <- cbind(diag(ncol(signature)), -1)
  bounds <- c(numeric(ncol(signature)), -1)
  apply(crossprod(signature, mixtures) / size, 2, function(d) quadprog::solve.QP(gram, d, limits, bounds)$solution)
}

# TIMER's fit: least squares, without the most negative cell type until none is negative.
timer_abundances <- function(signature, mixtures) {
  apply(mixtures, 2, function(y) {
    kept <- seq_len(ncol(signature))
    while (length(kept)) {
      fit <- .lm.fit(signature[, kept, drop = FALSE], y)$coefficients
      if (min(fit) > 0) break
      kept <- kept[-which.min(fit)]
    }
    replace(numeric(ncol(signature)), kept, fit[seq_along(kept)])
  })
}

# pRRophetic's model: Box-Cox, then ridge regression with the penalty of Cule and De Iorio.
ridge_response <- function(lines, tumours, response) {
  offset <- if (min(response) <= 0) 1 - min(response) else 0
  positive <- response + offset
  power <- optimize(function(p) log(var((positive^p - 1) / p)) / 2 - p * mean(log(positive)), c(-3, 3), tol = 1e-6)$minimum
  y <- (positive^power - 1) / power
  centre <- rowMeans(lines)
  norms <- sqrt(rowSums((lines - centre)^2))
  x <- (lines - centre) / norms
  axes <- eigen(crossprod(x), symmetric = TRUE)
  real <- axes$values > axes$values[1] * 1e-10
  variances <- axes$values[real]
  along <- drop(crossprod(axes$vectors[, real], y - mean(y)))
  r <- seq_len(sum(cumsum(variances) < 0.9 * sum(variances)) + 1)
  penalties <- r * (sum((y - mean(y))^2) - cumsum(along^2)[r]) / (length(y) - r) / cumsum(along^2 / variances)[r]
  freedom <- sapply(penalties, function(k) sum((variances / (variances + k))^2))
  duals <- axes$vectors[, real] %*% (along / (variances + penalties[which.min(abs(freedom - r))]))
  weights <- x %*% duals / norms
  drop(((mean(y) + crossprod(tumours, weights) - sum(centre * weights)) * power + 1)^(1 / power) - offset)
}

# The same, after its cross-validation in the cell lines.
validated_ridge <- function(lines, tumours, response, folds) {
  for (held in split(seq_along(response), folds)) ridge_response(lines[, -held], lines[, held], response[-held])
  ridge_response(lines, tumours, response)
}

# GSEA's enrichment scores for one ranking by the t statistic. `rows` is from unit_rows().
enrichment_scores <- function(rows, groups, sets) {
  r <- drop(rows %*% t(unit_rows(rbind(groups))))
  weights <- abs(r) / sqrt(1 - r^2)
  ranking <- order(-r)
  place <- order(ranking)
  vapply(sets, function(set) {
    hits <- sort.int(place[set], method = "quick")
    steps <- weights[ranking[hits]]
    steps <- steps / sum(steps)
    after <- cumsum(steps) - (hits - seq_along(hits)) / (length(r) - length(hits))
    if (max(after) > -min(after - steps)) max(after) else min(after - steps)
  }, 0)
}
