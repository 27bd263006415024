#!/usr/bin/env bash
# The gene catalogue, gene sets, and the references of the estimators and classifiers.
set -euo pipefail

vesica load reference ${DATA:+--from "$DATA"}
