#!/usr/bin/env bash
# The search on TCGA, beside the papers' recipes in the same 5 x 5 folds, and its external tests.
set -euo pipefail

vesica run tmb --cohort tcga-blca
vesica discover --cohort tcga-blca --score tmb --seed 0 --shuffles 20 --jobs 2 \
    --against pyroptosis,immune-pairs,lncrna-pairs
# Genes alone, few enough for a lab, and all on the two external platforms that are genome-wide.
vesica discover --cohort tcga-blca --name panel-30 --seed 0 --jobs 2 \
    --no-clinical --max-genes 30 --for gse48276,imvigor210-wide
for signature in discovered discovered-genes panel-30; do
    vesica validate "$signature" --endpoint os --partial
done
