#!/usr/bin/env bash
# Writes docs/papers.md from the claims of the studies that have been run.
set -euo pipefail

python scripts/papers_page.py docs/papers.md
