#!/usr/bin/env bash
# Both published signatures on every cohort, and every gene of TCGA against overall survival.
set -euo pipefail

# Few platforms have every gene. A partial score is labelled so, and has a verdict of its own.
for signature in pyroptosis-6 immune-pairs-30; do
    vesica validate "$signature" --partial
done
vesica run cox-screen --cohort tcga-blca
