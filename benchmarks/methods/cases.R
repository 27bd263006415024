# R's side of each case. Arguments, after the two folders: its name, and the seconds past which it
# runs only once. Its packages are loaded before the clock starts.
arguments <- commandArgs(TRUE)
for (file in c("exchange.R", "plain.R")) source(file.path(arguments[1], file))

centred_ranks <- function(x) matrixStats::rowRanks(x, ties.method = "average") - (ncol(x) + 1) / 2
every_50th <- function(values) values[seq(1, nrow(values), 50), ]
named <- function(x) `colnames<-`(x, paste0("gene", seq_len(ncol(x))))

cases <- alist(
  matrix_file = colSums(as.matrix(data.table::fread(path), rownames = 1)),
  limma = limma::eBayes(limma::lmFit(x, cbind(1, groups)))$t[, 2],
  deseq2 = {
    counts <- DESeq2::DESeqDataSetFromMatrix(x, data.frame(group = factor(groups)), ~group)
    DESeq2::results(DESeq2::DESeq(counts, quiet = TRUE), independentFiltering = FALSE)$stat
  },
  wilcoxon = {
    ranks <- centred_ranks(x)
    variance <- sum(groups) * sum(!groups) * rowSums(ranks^2) / (ncol(x) * (ncol(x) - 1))
    log(2 * pnorm(-pmax(abs(drop(ranks %*% groups)) - 0.5, 0) / sqrt(variance)))
  },
  kruskal_wallis = {
    ranks <- centred_ranks(x)
    members <- outer(groups, unique(groups), "==")
    between <- drop((ranks %*% members)^2 %*% (1 / colSums(members)))
    pchisq((ncol(x) - 1) * between / rowSums(ranks^2), ncol(members) - 1, lower.tail = FALSE, log.p = TRUE)
  },
  spearman = drop(cor(matrixStats::rowRanks(x, ties.method = "average") |> t(), rank(score))),
  coexpression = closest_partner(x, targets),
  combat = every_50th(sva::ComBat(x, batches)),
  quantiles = every_50th(limma::normalizeQuantiles(x)),
  over_representation = log(over_represented(listed, sets)),
  pca = abs(irlba::prcomp_irlba(t(x), 5)$x),
  tsne = Rtsne::Rtsne(t(x), partial_pca = TRUE)$Y,
  estimate = estimate_scores(x, sets),
  quantiseq = mixing_proportions(signature, x),
  timer = timer_abundances(signature, x),
  ic50 = validated_ridge(lines, x, response, folds),
  mutations = log(mutation_tests(mutated, sizes)),
  centroids = cor(x, centroids),
  forest = {
    fit <- ranger::ranger(x = named(train), y = factor(labels), num.trees = 100, probability = TRUE, min.node.size = 1)
    predict(fit, named(test))$predictions
  },
  naive_bayes = predict(e1071::naiveBayes(named(train), factor(labels)), named(test), type = "raw"),
  neighbours = predict(caret::knn3(named(train), factor(labels), k = 5), named(test)),
  ridge_cox = {
    fit <- glmnet::glmnet(train, survival::Surv(days / 365.25, event), "cox", alpha = 0, lambda = penalties / nrow(train))
    predict(fit, test)
  },
  survival_forest = {
    fit <- ranger::ranger(x = named(train), y = survival::Surv(days, event), num.trees = trees, min.node.size = leaf)
    rowSums(predict(fit, named(test))$chf)
  }
)

case <- cases[[arguments[3]]]
words <- all.names(case)
for (package in words[which(words == "::") + 1]) suppressMessages(loadNamespace(package))
set.seed(1)
seconds <- clocked(answer <- eval(case))
if (seconds < as.numeric(arguments[4])) seconds <- min(seconds, replicate(2, clocked(eval(case))))
reply(seconds = seconds, answer = unname(answer))
