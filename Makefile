PYTHON ?= python3
BIN := .venv/bin
# The tests start Python hundreds of times, and each start would compile every library anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test test-pods test-rest test-slow faults lint generate bench bench-sandbox lock clean

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Moorage needs Python 3.11 or newer: make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

demo: install
	@$(BIN)/moorage demo

# The tests on real pods often wait, so the others run beside them. `make test LONG=1` adds the longer scenarios.
CHOSEN := not campaign and not slow$(if $(LONG),, and not long)
test: install
	@$(MAKE) --no-print-directory --jobs 2 --keep-going test-pods test-rest

test-pods: install
	$(BIN)/pytest -q --durations=12 -m '$(CHOSEN)' tests/e2e

test-rest: install
	$(BIN)/pytest -q --durations=12 -m '$(CHOSEN)' --ignore tests/e2e

test-slow: install
	$(BIN)/pytest -m slow

faults: install
	$(BIN)/pytest -m campaign -rP
	$(BIN)/python -m benchmarks.soak

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/shellcheck .ci/run $$(find src examples tools -name '*.sh' -o -name '*.sbatch')
	rm -rf .venv/chart && $(BIN)/python -m moorage.install.chart .venv/chart
	diff --brief --recursive .venv/chart deploy/chart || { echo 'run `make generate`'; exit 1; }
	$(BIN)/python -m tools.reference --check

generate: install
	$(BIN)/python -m tools.reference
	rm -rf deploy/chart && $(BIN)/python -m moorage.install.chart deploy/chart

bench: install
	$(BIN)/python -m benchmarks

bench-sandbox: install
	$(BIN)/python -m benchmarks.sandbox

# Needs uv. The operator's image gets the same versions as the tests run on.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
lock:
	$(LOCK) pyproject.toml --group dev --output-file requirements.lock
	$(LOCK) --group operator --constraint requirements.lock --output-file src/moorage/images/operator.lock

clean:
	rm -rf .venv dist .*_cache .hypothesis
