PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-slow test-integration lint bench docs pin store

demo: $(VENV)/.product
	$(BIN)/gatedeck demo

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist worksteal

test-slow: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist worksteal -m slow

test-integration: $(VENV)/.integration
	.ci/install-tools
	.ci/install-llama-cpp $(VENV)/llama.cpp
	$(BIN)/pytest -m integration -n 2 --dist loadfile

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports

bench: $(VENV)/.dev
	$(BIN)/python benchmarks/run.py $(ONLY)

docs: $(VENV)/.product
	$(BIN)/python docs/config_keys.py
	$(BIN)/python docs/screenshots.py

pin: $(VENV)/.dev
	PIN_SURFACE=1 $(BIN)/pytest tests/released/test_surface.py

store: $(VENV)/.dev
	PYTHONPATH=tests/support $(BIN)/python -P tests/released/store_release.py

$(VENV)/.product: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.dev $(VENV)/.lint $(VENV)/.integration: $(VENV)/.%: $(VENV)/.product
	$(INSTALL) --editable '.[dev,$*]'
	touch $@
