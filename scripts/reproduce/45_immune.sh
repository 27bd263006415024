#!/usr/bin/env bash
# Immune content, mutations, copy number and drugs in TCGA, beside the values that others published.
set -euo pipefail

risk=immune-pairs-30
vesica run score --cohort tcga-blca --signature "$risk"
vesica run immune --cohort tcga-blca --groups "$risk"
vesica run tmb --cohort tcga-blca
vesica run mutations --cohort tcga-blca --groups "$risk"
vesica run cytobands --cohort tcga-blca --groups "$risk"
vesica run ic50 --cohort tcga-blca
vesica run drug-correlation --signature pyroptosis-6 --partial

# These are exports and supplements, with no address to download them from.
if [ -n "${DATA:-}" ]; then
    published() {
        vesica scores "$DATA/tcga/published/$2.tsv.gz" --cohort tcga-blca --name "$1" --citation "$3" "${@:4}"
    }
    published tcia ips.tcia "TCIA; Charoentong et al., Cell Reports 2017"
    published timer timer "Li et al., Genome Biology 2016"
    published cibersort cibersort_relative.thorsson2018 "Thorsson et al., Immunity 2018" \
        --skip P.value --skip Correlation --skip RMSE
    published tmb tmb.thorsson2018 "Thorsson et al., Immunity 2018"
    published aran purity.aran2015 "Aran et al., Nature Communications 2015"
    published absolute absolute_purity_ploidy.pancanatlas "TCGA PanCancer Atlas" --column purity
fi

vesica sql "
with pairs (ours, theirs) as (values
    ('tmb', 'imported:tmb:non-silent-per-mb'),
    ('estimate:purity', 'imported:aran:estimate'),
    ('estimate:purity', 'imported:aran:cpe'),
    ('estimate:purity', 'imported:absolute:purity'),
    ('ips', 'imported:tcia:ips-ctla4-neg-pd1-neg'),
    ('$risk', 'estimate:stromal'),
    ('$risk', 'tmb')
),
paired as (
    select ours, theirs, a.value as x, b.value as y
    from pairs
    join sample_scores a on a.name = ours and a.cohort = 'tcga-blca' and a.variant = ''
    join sample_scores b on b.name = theirs and (b.cohort, b.sample, b.variant) = (a.cohort, a.sample, '')
    where a.value is not null and b.value is not null
)
select ours, theirs, count(*) as n, corr(x, y) as r, avg(x) as our_mean, avg(y) as their_mean,
    avg(abs(x - y)) as mean_absolute_difference
from paired group by ours, theirs order by ours, theirs"
