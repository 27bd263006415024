#!/usr/bin/env bash
# The published subtypes of every cohort, and the two deep-learning studies.
set -euo pipefail

vesica run subtypes
vesica run compare-groups --groups consensus-mibc --reference LumP --trained-on tcga-blca

vesica study multiomics
if [ -n "${DATA:-}" ]; then
    vesica run agreement --cohort tcga-blca --groups tcga-2017 --against published_subtype
    # The copy of GSE13507 has too few genes to find subtypes in.
    vesica study msp888 --train erasmus
else
    vesica study msp888
fi
