PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs package benchmark record tune-trial sweep

demo: .venv/.installed
	@$(BIN)/python examples/demo.py

test: .venv/.developing
	$(BIN)/pytest -q -rs -n auto

lint: .venv/.developing
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed
	$(BIN)/cchealth rule --format md --output docs/rules.md

package: .venv/.developing
	PATH="$(CURDIR)/$(BIN):$$PATH" .ci/install-check

benchmark: .venv/.installed
	$(BIN)/python benchmarks/run.py $(CORPUS)

record: .venv/.installed
	$(if $(CLIENT),CLIENT_VERSION=$(CLIENT)) $(BIN)/python oracle/rerecord.py

tune-trial: .venv/.installed
	$(BIN)/python oracle/tune_trial.py $(CORPUS) $(SEEDS)

sweep: .venv/.installed
	$(if $(CLIENT),CLIENT_VERSION=$(CLIENT)) $(BIN)/python oracle/sweep.py

.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.developing: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@
