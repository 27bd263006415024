#!/usr/bin/env bash
# The whole library against overall survival, so that the leaderboard ranks them all.
set -euo pipefail

signatures=$(vesica sql --csv "select distinct signature from published_weights order by 1")
for signature in $(tail -n +2 <<<"$signatures"); do
    vesica validate "$signature" --endpoint os --partial
done
