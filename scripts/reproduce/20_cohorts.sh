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
    for descriptor in "$(dirname "$0")"/../../etl/vesica_etl/sources/*.toml; do
        source=$(basename "$descriptor" .toml)
        [ "$source" != tcga-blca ] || continue
        vesica load "$source" --replace || echo "$source was not loaded." >&2
    done
fi
