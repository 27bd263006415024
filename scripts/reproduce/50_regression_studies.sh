#!/usr/bin/env bash
# The three regression papers, as published and rebuilt, each with its honest figure.
set -euo pipefail

vesica study pyroptosis
vesica study immune-pairs
vesica study lncrna-pairs
