PYTHON ?= python3
BIN := .venv/bin
# The tests start Python hundreds of times, and each start would compile every library anew.
unexport PYTHONDONTWRITEBYTECODE

# A lane of `make test LONG=1` that falls free takes the next of these, so that both end at about the same time.
SHARDS := tests/api/federation tests/api/reservations tests/api/storage tests/faults tests/api/insight tests/api/kube

.PHONY: install demo test some-on-pods some-off-pods all-on-pods all-off-pods all-others all-unit $(SHARDS)
.PHONY: faults pods-then-soak lint docs generate bench bench-sandbox lock clean

install: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Moorage needs Python 3.11 or newer: make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@

demo: install
	@$(BIN)/moorage demo

# `make test` runs what most changes can break, and a few scenarios on real pods.
# `make test LONG=1`, which is CI's, runs every test but the campaigns. STRICT=1 fails on a skip that CI does not expect.
# Tests wait much, so both run in two lanes, side by side.
REPORTS := dist/tests
test: install
	@rm -rf $(REPORTS) && mkdir -p $(REPORTS)
	@$(MAKE) --no-print-directory --jobs 2 --keep-going $(if $(LONG),all-on-pods all-others $(SHARDS) all-unit,some-on-pods some-off-pods) \
		|| touch $(REPORTS)/failed
	@$(BIN)/python -m tests.support.skips $(if $(STRICT),--strict) $(REPORTS)/*.xml
	@test ! -e $(REPORTS)/failed

SELECT := -m 'not campaign'
PYTEST = $(BIN)/pytest -q --durations=10 $(SELECT) --junitxml=$(REPORTS)/$(@F).xml

some-on-pods:
	$(PYTEST) tests/unit tests/e2e/flux/test_guide.py tests/e2e/test_operator.py \
		tests/e2e/test_slurm_storage.py::test_a_job_stages_in_fills_its_private_scratch_and_stages_out

some-off-pods:
	$(PYTEST) $(addprefix tests/api/,flux insight kube reservations slurm storage)

# Two sandboxes run at a time: first the two that federation links, then one for each of two workers.
all-on-pods:
	$(PYTEST) --junitxml=$(REPORTS)/linked.xml tests/e2e/federation; code=$$?; \
	$(PYTEST) --numprocesses 2 --dist loadfile --no-loadscope-reorder tests/e2e --ignore tests/e2e/federation && exit $$code

$(SHARDS):
	$(PYTEST) $@

all-others:
	$(PYTEST) $(addprefix --ignore=,tests/e2e tests/unit $(SHARDS))

all-off-pods:
	$(PYTEST) --numprocesses 2 --dist worksteal --ignore tests/e2e

all-unit:
	$(PYTEST) --numprocesses 2 tests/unit

faults: install
	@rm -rf $(REPORTS) && mkdir -p $(REPORTS)
	@$(MAKE) --no-print-directory --jobs 2 --keep-going SELECT='-m campaign -raP' pods-then-soak all-off-pods

# The campaigns on pods end first, and the soak needs a sandbox but little processor time.
pods-then-soak: all-on-pods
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

docs: install
	$(BIN)/mkdocs build --strict

generate: install
	$(BIN)/python -m tools.reference
	rm -rf deploy/chart && $(BIN)/python -m moorage.install.chart deploy/chart

bench: install
	$(BIN)/python -m benchmarks $(if $(PEERS),--peers $(PEERS))
	$(BIN)/python -m benchmarks.week

bench-sandbox: install
	$(BIN)/python -m benchmarks.sandbox

# Needs uv. The operator's image gets the same versions as the tests run on.
LOCK := uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header --no-annotate
lock:
	$(LOCK) pyproject.toml --group dev --output-file requirements.lock
	$(LOCK) --group operator --constraint requirements.lock --output-file src/moorage/images/operator.lock

clean:
	rm -rf .venv dist .*_cache .hypothesis
