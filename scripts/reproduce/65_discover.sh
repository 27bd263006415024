#!/usr/bin/env bash
# The search on TCGA, beside the papers' recipes in the same 5 x 5 folds, and its external tests.
set -euo pipefail

vesica run tmb --cohort tcga-blca
vesica discover --cohort tcga-blca --score tmb --seed 0 --shuffles 20 --jobs 2 \
    --against pyroptosis,immune-pairs,lncrna-pairs
vesica signature show discovered | sed -n '3,43p'
for signature in discovered discovered-genes; do
    vesica validate "$signature" --endpoint os --partial
done

# No external cohort has every term of those two. So each independent study with expression and
# overall survival gets a model of the genes and covariates that it has, and scores it once.
for cohort in gse13507 gse1827 gse48276 imvigor210; do
    vesica discover --cohort tcga-blca --holdout "$cohort" --name "for-$cohort" \
        --seed 0 --repeats 1 --jobs 2 | tail -n 2
    frozen=$(vesica sql --csv "select frozen_as from discovery
        where model = 'for-$cohort' and frozen_as is not null order by 1" | tail -n +2 | tr -d '\r')
    for signature in $frozen; do
        vesica validate "$signature" --cohort "$cohort" --endpoint os
    done
done

vesica sql "select candidate, c_index::numeric(4, 3), ci_low::numeric(4, 3), ci_high::numeric(4, 3),
        behind::numeric(4, 3), behind_low::numeric(4, 3), behind_high::numeric(4, 3), folds_won
    from discovery where model = 'discovered' order by discovery.c_index desc"
vesica sql "select signature, cohort, variant, events,
        estimate::numeric(6, 2) as c_index, ci_low::numeric(6, 2), ci_high::numeric(6, 2)
    from validation
    where (signature like 'discovered%' or signature like 'for-%') and role = 'external'
        and metric = 'c_index'
    order by signature, cohort"
