# Writes the small R files that test_rdata.py reads. Run it in this folder.
setClass("AnnotatedDataFrame", representation(data = "data.frame"))
setClass("ExpressionSet", representation(assayData = "ANY", phenoData = "AnnotatedDataFrame",
  featureData = "AnnotatedDataFrame", annotation = "character"))
samples <- data.frame(row.names = c("S1", "S2", "S3"), age = c(61L, NA, 70L),
  months = c(1.5, 24, NA), stage = factor(c("T2", NA, "T1")), dead = c(TRUE, FALSE, NA),
  surgery = as.Date(c("2020-02-29", NA, "1969-12-31")),
  site = c(iconv("Z\u00fcrich", "UTF-8", "latin1"), "Malm\u00f6", NA))
names <- list(c("TP53", "KRT5"), rownames(samples))
eset <- function(assays) new("ExpressionSet", assayData = assays, annotation = "GPL1",
  phenoData = new("AnnotatedDataFrame", data = samples),
  featureData = new("AnnotatedDataFrame", data = data.frame(row.names = names[[1]], length = c(10, 20))))

first <- eset(list2env(list(exprs = matrix(c(1.5, 2, NA, 4, 5, 6), 2, dimnames = names))))
second <- eset(list(counts = matrix(c(1L, 2L, NA, 4L, 5L, 6L), 2, dimnames = names)))
calls <- eset(list2env(list(
  known_short = matrix(c("c.743G>A_p.R248Q(0.42,320); c.708C>G_p.Y236*(0.17,492)", "", "",
    "c.398_399insA_p.N133fs*7(0.54,153)", "", ""), 2, dimnames = names),
  deletion = matrix(c("", "", "", "", "loss(0, exons 4 of 12)", ""), 2, dimnames = names))))
saveRDS(first, "one.rds")
saveRDS(list(GPL1 = first), "listed.rds", compress = "bzip2")
save(first, second, calls, file = "several.RData", compress = "xz")
saveRDS(samples, "frame.rds")
