#!/usr/bin/env bash
# Runs the steps in scripts/reproduce in order, or those whose names start with an argument.
# DATA is a folder of the published files; without it, they are downloaded.
set -euo pipefail
export DATA="${DATA:+$(cd "$DATA" && pwd)}"
cd "$(dirname "$0")/.."
export PATH="$PWD/.venv/bin:$PATH"

for prefix in "${@:-}"; do
  for step in scripts/reproduce/"$prefix"*.sh; do
    echo "== $(basename "$step" .sh)" >&2
    bash "$step"
  done
done
