PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test test-slow lint bench

verify: .venv/.installed
	$(BIN)/gammaregret verify

test: .venv/.installed
	$(BIN)/pytest -n auto --dist worksteal

test-slow: .venv/.installed
	$(BIN)/pytest -n auto --dist worksteal -m slow

lint: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[lint]'
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy --strict -p gammaregret
	$(BIN)/lint-imports

bench: .venv/.installed
	mkdir -p .benchmarks
	$(BIN)/pytest tests/benchmarks --benchmark-json .benchmarks/latest.json

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@
