#!/usr/bin/env bash
# The search on TCGA, beside the papers' recipes in the same 5 x 5 folds, and its external tests.
set -euo pipefail

vesica run tmb --cohort tcga-blca
vesica discover --cohort tcga-blca --score tmb --seed 0 --shuffles 20 --jobs 2 \
    --against pyroptosis,immune-pairs,lncrna-pairs
for signature in discovered discovered-genes; do
    vesica validate "$signature" --endpoint os --partial
done
