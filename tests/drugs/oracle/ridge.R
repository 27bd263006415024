# Simulated cell lines and tumours, and the ridge package's predictions. Run in this folder.
library(ridge)
set.seed(1)
genes <- 80
loadings <- matrix(rnorm(genes * 4), genes)
simulate <- function(n) round(7 + loadings %*% matrix(rnorm(4 * n), 4) + rnorm(genes * n), 2)
lines <- simulate(30)
tumours <- simulate(6)
response <- round(exp(0.08 * (colSums(lines[1:6, ]) - 42) + rnorm(30, 0, 0.2)) - 1.5, 3)

fitted <- function(y) {
  predict(linearRidge(y ~ ., data.frame(y = y, t(lines))), data.frame(t(tumours)))
}
offset <- 1 - min(response)
positive <- response + offset
power <- optimize(function(p) log(var((positive^p - 1) / p)) / 2 - p * mean(log(positive)),
                  c(-3, 3), tol = 1e-8)$minimum

jsonlite::write_json(list(
  version = format(packageVersion("ridge")), lines = lines, tumours = tumours, response = response,
  plain = unname(fitted(response)), transformed = unname(fitted(positive^power)^(1 / power) - offset)
), "ridge.json", digits = 10, auto_unbox = TRUE)
