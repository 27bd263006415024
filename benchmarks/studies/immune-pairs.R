source(file.path(commandArgs(TRUE)[1], "studies", "steps.R"))
PERMUTATIONS <- 1000
PERMUTATIONS_TIMED <- 20

recipe <- function(rows, folds) {
  known <- rows & followed
  pairs <- step("pairs", {
    genes <- intersect(genes_of(immport), protein_coding)
    prognostic_pairs(genes[order(-rowMads(x[genes, known]))[1:100]], known)
  })
  weights <- step("LASSO", lasso(pairs, os[known], folds))
  if (all(rows)) {
    answer("pairs", rowMeans(pairs))
    answer("LASSO", weights)
  }
  weights
}
rebuilt <- recipe(everyone, folds[, 1])
honest_figure(recipe)

score <- score_of(unlist(published$weights))
high <- score > published$cutoff
validate("published", score)
validate("rebuilt", score_of(rebuilt))
splits <- c("over-69", "stage-3-4", "t3-4")
clinic <- c(splits, "sex", "node-positive", "m_stage")
associate("clinic", list(score, high), patients[clinic])
cox_models(score, clinic)
for (name in splits) curves(paste("subgroups by", name), interaction(patients[[name]], high))

associate("immune cells", list(score, high), as_columns(imported[startsWith(rownames(imported), "imported:cibersort:"), ]))
associate("checkpoints", list(score, high), as_columns(x[c("PDCD1", "CD274", "CTLA4", "LAG3", "BTLA", "HAVCR2"), ]), "pearson")
estimates <- step("ESTIMATE", {
  genes <- measured(estimate_genes)
  found <- estimate_scores(x[genes, ], lapply(estimate[c("StromalSignature", "ImmuneSignature")], match, genes))
  list(`estimate:stromal` = found[1, ], `estimate:immune` = found[2, ], purity = cos(0.6049872018 + 0.0001467884 * colSums(found)))
})
associate("microenvironment", list(score, high), estimates, "pearson")
for (name in names(estimates)[1:2]) validate(paste("survival by", name), estimates[[name]])
burden <- mutation_burden()
associate("TMB by risk", list(score, high), list(tmb = burden), "pearson")
validate("survival by tmb", burden)
step("validation", aucs(c(list(published = score), lapply(rivals, function(weights) score_of(unlist(weights))))))

# As the paper's GSEA did, it permutes the samples, which fgsea cannot. All sets share each ranking.
rows <- step("GSEA", unit_rows(expressed(x, high)))
sets <- step("GSEA", index_sets(c(go_bp, go_cc, go_mf, kegg), rownames(rows)))
scores <- step("GSEA", enrichment_scores(rows, high, sets))
step("GSEA", replicate(PERMUTATIONS_TIMED, enrichment_scores(rows, sample(high), sets)), PERMUTATIONS_TIMED / PERMUTATIONS)
answer("GSEA, KEGG", scores[names(scores) %in% names(kegg)])
finish()
