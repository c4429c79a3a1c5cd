PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: dataset test test-slow test-megatron test-openenv test-harnesses lint gallery

# Build planning-l3 into reasoning-core/, load it with stock datasets and print a row.
dataset: $(VENV)/base
	$(BIN)/reasoning-core build planning-l3 --out reasoning-core
	$(BIN)/python examples/load_release.py

test: $(VENV)/dev
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8

# Real trainers, small models and a local Ray cluster. The models are downloaded from the Hub.
test-slow: $(VENV)/slow
	$(BIN)/python -m pytest -m slow

# megatron-core has wheels only for Linux, so test-slow skips the tests that need its reader until this has run.
test-megatron: $(VENV)/slow
	$(INSTALL) megatron-core
	$(BIN)/python -m pytest -m slow tests/cli/test_tokenize.py

# OpenEnv cannot be installed beside verifiers, so it gets an environment of its own.
test-openenv:
	$(PYTHON) -m venv $(VENV)/openenv
	$(VENV)/openenv/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[openenv]' hypothesis pytest
	$(VENV)/openenv/bin/python -m pytest -m slow tests/integrations/test_openenv.py

# Nor can Inspect, which needs a later openai than verifiers allows.
test-harnesses:
	$(PYTHON) -m venv $(VENV)/harnesses
	$(VENV)/harnesses/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[inspect,lm-eval]' hypothesis pytest
	$(VENV)/harnesses/bin/python -m pytest -m slow tests/integrations/test_harnesses.py

lint: $(VENV)/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

gallery: $(VENV)/base
	$(BIN)/reasoning-core gallery > docs/gallery.md

$(VENV)/base: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/dev: $(VENV)/base
	$(INSTALL) --editable '.[dev]'
	touch $@

$(VENV)/slow: $(VENV)/dev
	$(INSTALL) --editable '.[train,cluster,gym,megatron,verifiers]'
	touch $@
