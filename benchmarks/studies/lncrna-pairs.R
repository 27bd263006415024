source(file.path(commandArgs(TRUE)[1], "studies", "steps.R"))
attach_packages("limma", "sva")
REPEATS <- 1000
REPEATS_IN_A_RERUN <- 20

# Each column of `folds` is one of the repeats that are timed. The refit is of what all the repeats
# kept, so it takes vesica's list.
recipe <- function(rows, folds) {
  known <- rows & followed
  related <- step("co-expression", {
    varying <- function(genes) x[genes, rows][rowSds(x[genes, rows]) > 0, ]
    targets <- varying(genes_of(immport))
    candidates <- varying(setdiff(measured(lncrnas), rownames(targets)))
    setNames(closest_partner(candidates, targets), rownames(candidates)) |> Filter(f = function(r) r > 0.4)
  })
  differing <- step("limma", called(against_normal(names(related), rows), 1.5))
  pairs <- step("pairs", prognostic_pairs(differing, known))
  repeats <- if (all(rows)) REPEATS else REPEATS_IN_A_RERUN
  chosen <- step("LASSO", apply(folds, 2, function(fold) names(lasso(pairs, os[known], fold)), simplify = FALSE), ncol(folds) / repeats)
  listed <- if (all(rows)) kept else rerun_kept
  weights <- step("refit", setNames(coef(coxph(os[known] ~ t(pair_values(listed, known)))), listed))
  if (all(rows)) {
    answer("co-expression", related)
    answer("pairs", rowMeans(pairs))
    answer("LASSO, share", Filter(function(share) share == 1, c(table(unlist(chosen))) / ncol(folds)))
    answer("refit", exp(weights))
  }
  weights
}
rebuilt <- recipe(everyone, folds)
honest_figure(recipe)

score <- score_of(unlist(published$weights))
high <- score > published$cutoff
validate("published", score)
validate("rebuilt", score_of(rebuilt))
answer("each pair", step("Cox models", log(cox_p(pair_values(names(published$weights), followed), os[followed]))))
graded <- c("sex", "stage", "t_stage", "n_stage", "m_stage")
associate("clinic", list(score, high), patients[c("event:os", "grade", graded, "over-65", "stage-3-4", "t3-4", "node-positive")])
cox_models(score, c("age", graded))
terms <- clinical_terms(score, c("age", graded))
step("validation", aucs(terms, complete.cases(terms) & followed, 1))

# Of xCell, only the ssGSEA of its 489 signatures is timed, and of quanTIseq its two fits.
ssgsea("xCell", x[measured(xcell_genes), ], xcell, 1 / 16)
step("quanTIseq", {
  genes <- measured(rownames(til10))
  tpm <- 2^x[genes, ] - 1
  list(mixing_proportions(til10[genes, ], tpm), mixing_proportions(til10[genes, colnames(til10) != "T.cells.CD4"], tpm))
})
step("MCP-counter", sapply(split(mcp_counter$gene, mcp_counter$cell_type), function(genes) colMeans(x[measured(genes), , drop = FALSE])))
published_cells <- imported[grepl("^imported:(timer|epic|cibersort)", rownames(imported)), ]
associate("immune cells", list(score, high), as_columns(rbind(immune_estimates, published_cells)))
associate("checkpoints", list(score, high), as_columns(x[c("CTLA4", "LAG3", "CD274", "PDCD1", "TIGIT", "LGALS9", "HAVCR2", "PDCD1LG2"), ]))

ic50 <- step("IC50", {
  genes <- measured(rownames(na.omit(cell_lines)))
  genes <- genes[rowSds(x[genes, ]) > 0 & rowSds(cell_lines[genes, ]) > 0]
  is_line <- rep(c(TRUE, FALSE), c(ncol(cell_lines), ncol(x)))
  merged <- suppressMessages(ComBat(cbind(cell_lines[genes, ], x[genes, ]), is_line))
  merged <- merged[order(-rowVars(merged))[seq_len(0.8 * nrow(merged))], ]
  names <- c("cisplatin", "gemcitabine", "methotrexate", "vinblastine", "doxorubicin")
  lapply(setNames(match(names, tolower(rownames(drugs))), paste0("ic50:", names)), function(drug) {
    response <- drugs[drug, !is.na(drugs[drug, ])]
    lines <- merged[, is_line][, !is.na(drugs[drug, ])]
    validated_ridge(lines, merged[, !is_line], response, sample(length(response)) %% 10)
  })
})
associate("drugs", list(score, high), ic50)
finish()
