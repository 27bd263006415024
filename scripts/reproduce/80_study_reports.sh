#!/usr/bin/env bash
# A page for each study.
set -euo pipefail

for study in pyroptosis immune-pairs lncrna-pairs msp888 multiomics; do
    vesica report --study "$study" --output "output/$study.html"
done
