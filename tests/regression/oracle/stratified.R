# Writes stratified.json: glmnet on the `tall` case of expected.json, in three strata.
# Run from this folder: Rscript stratified.R
suppressMessages({library(glmnet); library(survival); library(jsonlite)})

d <- fromJSON("expected.json")$lasso$tall
strata <- seq_along(d$time) %% 3
cv <- cv.glmnet(t(d$features), stratifySurv(Surv(d$time, d$event), strata), family = "cox",
                foldid = d$folds + 1, lambda = d$penalties[1:25], thresh = 1e-14)
write_json(list(strata = strata, penalties = cv$lambda, path = t(as.matrix(cv$glmnet.fit$beta)),
                deviance = cv$cvm), "stratified.json", digits = I(10))
