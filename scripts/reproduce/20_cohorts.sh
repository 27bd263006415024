#!/usr/bin/env bash
# Loads the real cohorts: the copies under $DATA, or else the published files, by download.
set -euo pipefail

if [ -n "${DATA:-}" ]; then
    vesica load tcga-blca --from "$DATA/tcga" --replace \
        --expression "$DATA/tcga/expression/TCGA-BLCA.htseq_counts.raw.tsv.gz" --scale counts
    for descriptor in "$(dirname "$0")"/../../tests/loading/copies/*.toml; do
        vesica load "$descriptor" --from "$DATA/cohorts" --replace
    done
else
    vesica load tcga-blca --layers all --replace
    # One host that is down, or a file that must be fetched by hand, does not stop the others.
    for source in gse13507 gse31684 gse32894 gse48075 gse48277 gse48277-gpl14951 gse19915 \
        gse19915-gpl3883 gse5479 gse163899 uromol imvigor210; do
        vesica load "$source" --replace || echo "$source was not loaded." >&2
    done
fi
