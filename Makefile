PYTHON ?= python3
BIN := .venv/bin
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --dist worksteal

.PHONY: verify test test-slow lint bench power docs

verify: .venv/.installed
	$(BIN)/gammaregret verify

test: .venv/.installed
	$(PYTEST)

test-slow: .venv/.installed
	$(PYTEST) -m slow

lint: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict -p gammaregret
	$(BIN)/lint-imports

bench: .venv/.installed
	mkdir -p .benchmarks
	$(BIN)/pytest tests/benchmarks --benchmark-json .benchmarks/latest.json

power: .venv/.installed
	$(BIN)/python -m tests.faults.power

docs: .venv/.installed
	$(BIN)/python docs/generate.py

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
