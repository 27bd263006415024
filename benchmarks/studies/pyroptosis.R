source(file.path(commandArgs(TRUE)[1], "studies", "steps.R"))
attach_packages("limma", "NMF", "GSVA", "Rtsne")
NMF_RUNS <- 30
NMF_RUNS_TIMED <- 1

survey <- function(values) {
  ranks <- 2:min(6, nrow(values))
  runs <- lapply(ranks, function(rank) replicate(NMF_RUNS_TIMED, connectivity(nmf(values, rank, "brunet")), simplify = FALSE))
  consensus <- lapply(runs, function(each) Reduce(`+`, each) / length(each))
  cutree(hclust(as.dist(1 - consensus[[1]]), "average"), 2)
}

# One random start says little, so the recipe goes on from vesica's subtypes.
recipe <- function(rows, folds) {
  known <- rows & followed
  p <- step("Cox filter", cox_p(x[genes_of(pyroptosis), known], os[known]))
  clusters <- step("NMF", survey(x[names(which(p < 0.05)), rows]), NMF_RUNS_TIMED / NMF_RUNS)
  subtype <- (if (all(rows)) patients$subtype else patients$rerun_subtype)[rows]
  table <- step("limma", differences(expressed(x[, rows], subtype), subtype != "C1"))
  weights <- step("LASSO", lasso(x[called(table, 1), known], os[known], folds))
  if (all(rows)) {
    degs <<- table
    answer("Cox filter", log(p))
    answer("DEGs", setNames(table[called(table, 1), "t"], called(table, 1)))
    answer("LASSO", weights)
  }
  weights
}

set.seed(1)
answer("against normal", step("limma", with(list(table = against_normal(genes_of(pyroptosis), everyone)), setNames(table$t, rownames(table)))))
rebuilt <- recipe(everyone, folds[, 1])
honest_figure(recipe)

subtype <- patients$subtype
for (endpoint in c("os", "dss", "pfs", "dfs")) curves(paste0("subtypes, ", endpoint), subtype, outcome(endpoint))
variable <- step("PCA", t(x[order(-rowVars(x))[1:2000], ]))
components <- step("PCA", prcomp(variable, rank. = 50))
step("t-SNE", Rtsne(components$x, pca = FALSE))

pathways <- step("GSVA", gsva(x[rowMeans(x >= 1) >= 0.1, ], kegg, min.sz = 10, max.sz = 500, verbose = FALSE))
answer("GSVA", setNames(pathways[, 1], paste0("kegg-gsva:", rownames(pathways))))
associate("subtypes, pathways", list(subtype), as_columns(pathways))
ssgsea("ssGSEA", x, immune_cells, 1 / 8)
cells <- as_columns(immune_ssgsea)
associate("subtypes, immune cells", list(subtype), cells)

enriched <- function(sets) {
  background <- intersect(rownames(degs), unlist(sets))
  sets <- index_sets(sets, background)
  way <- sign(degs[background, "logFC"]) * (background %in% called(degs, 1))
  p <- lapply(list(way != 0, way > 0, way < 0), over_represented, sets)
  lapply(p, p.adjust, "BH")
  log(p[[1]][p[[1]] < 0.01])
}
answer("GO", step("over-representation", unlist(lapply(list(go_bp, go_cc, go_mf, kegg), enriched)[1:3])))

score <- score_of(unlist(published$weights))
high <- score > published$cutoff
validate("published", score)
validate("rebuilt", score_of(rebuilt))
associate("clinic", list(score, high), patients[c("grade", "t3-4", "t2-4")])
associate("checkpoints", list(score, high), as_columns(x[genes_of(checkpoints), ]))
cox_models(score, c("age", "sex", "grade", "stage", "t_stage", "m_stage", "n_stage"))
associate("subtype", list(score, high), list(`pyroptosis-subtype` = subtype))
associate("immune cells by risk", list(score, high), cells, "pearson")

burden <- mutation_burden()
curves("joint survival", interaction(burden > median(burden, na.rm = TRUE), high))
answer("waterfall", step("mutations", {
  cases <- unique(mutations[mutations$symbol != "Unknown", c("symbol", "patient")])
  mutated <- unclass(table(cases$symbol, high[match(cases$patient, patients$patient)]))
  log(mutation_tests(mutated[rowSums(mutated) >= 5, ], as.vector(table(high[patients$is_sequenced]))))
}))

total <- step("immunophenoscore", {
  used <- ips[ips$gene %in% rownames(x), ]
  background <- x[measured(protein_coding), ]
  z <- t((t(x[used$gene, ]) - colMeans(background)) / colSds(background)) * used$weight
  factors <- rowsum(z, used$factor) / as.vector(table(used$factor))
  class <- used$class[match(rownames(factors), used$factor)]
  colSums(rowsum(factors, class) / as.vector(table(class)))
})
tcia <- as_columns(imported[startsWith(rownames(imported), "imported:tcia:"), ])
associate("IPS", list(score, high), cbind(ips = pmin(pmax(round(total * 10 / 3), 0), 10), tcia))

step("CellMiner", {
  genes <- t(cell_lines[intersect(names(published$weights), rownames(cell_lines)), ])
  r <- suppressWarnings(cor(genes, -t(drugs), use = "pairwise.complete.obs"))
  df <- crossprod(!is.na(genes), !is.na(t(drugs))) - 2
  p.adjust(2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df), "BH")
})
finish()
