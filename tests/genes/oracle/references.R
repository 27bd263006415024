# Invented values in the layouts of EPIC's and TIMER's reference files. Run it in this folder.
genes <- c("CD19", "CD8A", "ACTB")
profiles <- matrix(1:6 + 0, 3, dimnames = list(genes, c("Bcells", "CD8_Tcells")))
TRef <- list(refProfiles = profiles, refProfiles.var = profiles / 2, sigGenes = genes[1:2])
save(TRef, file = "TRef.rda")

ret <- list(
  genes = matrix(1:9 + 0.5, 3, dimnames = list(genes, c("GSM1", "GSM2", "GSM3"))),
  celltypes = c(B_cell = "GSM1", B_cell = "GSM2", T_cell.CD8 = "GSM3")
)
save(ret, file = "immune.expression.curated.RData")
gene.selected.marker <- genes[1:2]
save(gene.selected.marker, file = "genes_blca.RData")
