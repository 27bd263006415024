#!/usr/bin/env bash
# What tells the risk groups of immune-pairs-30 apart in TCGA, and whether it holds elsewhere.
set -euo pipefail

risk=immune-pairs-30
vesica run score --cohort tcga-blca --signature "$risk"
vesica run profile --cohort tcga-blca --groups "$risk"
vesica run joint-groups --cohort tcga-blca --groups tmb --groups "$risk"

# The paper gives about -0.2 for the checkpoints, and 0.3 for the stromal score.
for method in spearman pearson; do
    vesica run association --cohort tcga-blca --of "$risk" --method "$method" \
        --against PDCD1,CTLA4,LAG3,estimate:stromal
done
vesica sql "
select symbol, corr(risk.value, 2 ^ expression.value - 1) as pearson_on_tpm
from sample_scores risk join expression using (cohort, sample)
where cohort = 'tcga-blca' and name = '$risk' and variant = '' and symbol in ('PDCD1', 'CTLA4', 'LAG3')
group by symbol"

# Of IMvigor210, the local copy has enough genes for the signature in 86 biopsies only.
trial=imvigor210${DATA:+-wide}
if vesica run score --cohort "$trial" --signature "$risk"; then
    vesica run association --cohort "$trial" --of "$risk" --against response
    vesica run shared-markers --cohort tcga-blca --cohort "$trial" --groups "$risk"
    vesica run merge --cohort tcga-blca --cohort "$trial" --groups "$risk"
fi
