PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv --system-certs --quiet
INSTALLED := .venv/installed
SUPERSET := dashboard/.venv

.PHONY: install demo test test-slow lint docs reproduce bench dashboard test-dashboard lock

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/vesica demo

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: $(INSTALLED)
	$(BIN)/pytest -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

docs: $(INSTALLED)
	$(BIN)/python scripts/analyses_page.py

# DATA is a folder of the published files. Without it, they are downloaded.
reproduce: $(INSTALLED)
	DATA="$(DATA)" scripts/reproduce.sh $(STEPS)

# After `make reproduce`. ONLY names parts, and the peers need R: see docs/speed.md.
bench: $(INSTALLED)
	DATA="$(DATA)" $(BIN)/python -m benchmarks $(ONLY)

dashboard: $(SUPERSET)/installed | $(INSTALLED)
	@url=$$($(BIN)/vesica db url --read-only) && VESICA_READ_ONLY_URL=$$url \
		SUPERSET_HOME="$${SUPERSET_HOME:-output/superset}" $(SUPERSET)/bin/python dashboard/start.py

test-dashboard: $(SUPERSET)/installed | $(INSTALLED)
	$(UV) pip install --python $(SUPERSET)/bin/python playwright==1.66.1
	$(SUPERSET)/bin/python tests/bi/dashboard_in_browser.py $(BIN)/vesica output/dashboard.png

lock: $(BIN)/uv
	$(UV) pip compile --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		pyproject.toml --output-file requirements.lock
	$(UV) pip compile --universal --python-version 3.11 --no-annotate --no-header \
		dashboard/requirements.in --output-file dashboard/requirements.lock

$(SUPERSET)/installed: dashboard/requirements.lock | $(BIN)/uv
	@echo "Installing Superset into $(SUPERSET)" >&2
	$(UV) venv --clear --python 3.11 $(SUPERSET)
	$(UV) pip install --python $(SUPERSET)/bin/python --requirement $<
	touch $@

$(INSTALLED): requirements.lock pyproject.toml | $(BIN)/uv
	@echo "Installing vesica into .venv" >&2
	$(UV) pip install --python $(BIN)/python --compile-bytecode --requirement requirements.lock \
		--editable .
	$(BIN)/python -m compileall -q warehouse etl plugins
	touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("vesica needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv==0.14.0
