PYTHON ?= python3
BIN := .venv/bin
NEEDED_CORPUS = $(or $(CORPUS),$(error Add CORPUS=DIR, the folder of repositories that docs/figures.md describes))

.PHONY: demo test lint docs package vsix benchmark record sweep
.PHONY: proofs plugin-flow watch-flow installed-home tune-trial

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

vsix:
	cd editors/vscode && npm install --no-audit --no-fund && npm run package

benchmark: .venv/.developing
	$(BIN)/python benchmarks/run.py $(NEEDED_CORPUS)

record: .venv/.installed
	$(if $(CLIENT),CLIENT_VERSION=$(CLIENT)) $(BIN)/python oracle/rerecord.py

sweep: .venv/.installed
	$(if $(CLIENT),CLIENT_VERSION=$(CLIENT)) $(BIN)/python oracle/sweep.py

# These run the published client, isolated as oracle/client.py describes.
proofs: plugin-flow watch-flow installed-home tune-trial

plugin-flow: .venv/.installed
	$(BIN)/python oracle/plugin_flow.py

watch-flow: .venv/.installed
	$(BIN)/python oracle/watch_flow.py

installed-home: .venv/.installed
	$(BIN)/python oracle/installed_home.py $(NEEDED_CORPUS)

tune-trial: .venv/.installed
	$(BIN)/python oracle/tune_trial.py $(NEEDED_CORPUS) $(SEEDS)

.venv/.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/.developing: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@
