PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv --system-certs --quiet
INSTALLED := .venv/installed

.PHONY: install demo test lint reproduce bench lock

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/vesica demo

test: lint
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# DATA is a folder of the published files. Without it, they are downloaded.
reproduce: $(INSTALLED)
	DATA="$(DATA)" scripts/reproduce.sh $(STEPS)

# After `make reproduce`, on its cohorts. The peers need R: see docs/speed.md.
bench: $(INSTALLED)
	DATA="$(DATA)" $(BIN)/python -m benchmarks $(ONLY)

lock: $(BIN)/uv
	$(UV) pip compile --universal --python-version 3.11 --extra dev --no-annotate --no-header \
		pyproject.toml --output-file requirements.lock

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
