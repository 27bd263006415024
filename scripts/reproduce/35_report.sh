#!/usr/bin/env bash
# The verdicts on the real cohorts, as one page.
set -euo pipefail

vesica report --analysis validate --analysis verdict --analysis compare --output output/validation.html
