PYTHON ?= python3
BIN := .venv/bin
# Tests and benchmarks use the cores with processes, and NumPy's own threads would only get in their way.
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test lint model accuracy venues sweep soak stories bench kit test-install test-system test-arm

demo: .venv/installed
	@$(BIN)/towerkeeper demo $(GAME)

test: .venv/dev-installed node_modules/installed
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/dev-installed node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint
	npm run --silent types

model: .venv/dev-installed
	$(BIN)/python -m training $(ARGS)

accuracy: .venv/installed
	$(BIN)/python -m benchmarks.accuracy $(ARGS)

venues: .venv/installed
	$(BIN)/python -m benchmarks.venues $(ARGS)

sweep: .venv/installed
	$(BIN)/python -m benchmarks.sweep

stories: .venv/installed
	$(BIN)/python -m benchmarks.stories

soak: .venv/installed
	$(BIN)/python -m benchmarks.soak

# Every benchmark runs, even after one has missed its target.
bench: .venv/dev-installed
	@missed=0; for name in imu detect alert idle imports journal pages speech; do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || missed=1; \
	done; exit $$missed

kit: .venv/dev-installed
	$(BIN)/python hw/kit/render.py
	$(BIN)/python hw/kit/breadboard.py

test-install: .venv/dev-installed
	$(BIN)/pytest tests/system/test_outside.py

test-system: .venv/dev-installed
	$(BIN)/pytest $(if $(filter bookworm,$(SUITE)),,tests/system/test_card.py) \
		tests/system/test_appliance.py tests/system/test_upgrade.py -xvrP $(if $(SUITE),--suite $(SUITE))

test-arm: .venv/dev-installed
	$(BIN)/pytest tests/system/test_arm.py -v

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/installed

# Without npm the tests that need its packages are skipped.
node_modules/installed: package.json
	@if command -v npm >/dev/null; then npm install --silent --no-package-lock && touch $@; fi
