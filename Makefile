PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python tools/install.py

.PHONY: run test lint check docs screenshots benchmarks

run: .venv/run
	@$(BIN)/tuiplay

test: .venv/dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

check: lint test

docs: .venv/dev
	$(BIN)/python tools/manual.py

screenshots: .venv/dev
	$(BIN)/python screenshots/make.py

benchmarks: .venv/dev
	$(BIN)/python benchmarks/engine.py
	$(BIN)/python benchmarks/solver.py
	$(BIN)/python benchmarks/bandits.py
	$(BIN)/python benchmarks/prediction.py
	$(BIN)/python benchmarks/car.py
	$(BIN)/python benchmarks/traces.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/shapes.py
	$(BIN)/python benchmarks/compiling.py
	$(BIN)/python benchmarks/bringing.py
	$(BIN)/python benchmarks/stepped.py
	$(BIN)/python benchmarks/playground.py
	$(BIN)/python benchmarks/watching.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL)
	@$(BIN)/python -m compileall -q tuiplay
	@touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) dev
	@$(BIN)/python -m compileall -q tuiplay
	@touch $@ .venv/run
