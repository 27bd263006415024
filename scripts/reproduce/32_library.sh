#!/usr/bin/env bash
# The rest of the library against overall survival, so that the leaderboard ranks them all.
set -euo pipefail

for signature in amino-acids-16 anoikis-3 ferroptosis-6 immune-pairs-29 lncrna-pairs-15; do
    vesica validate "$signature" --endpoint os --partial
done
