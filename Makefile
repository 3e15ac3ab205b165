PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo quick test lint bench

demo: .venv/ready
	$(BIN)/riddles demo

quick: .venv/ready
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m "not slow"

test: .venv/ready
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict exercises/definitions solutions/less_than.py solutions/min.py solutions/is_even.py
	$(BIN)/lint-imports

bench: .venv/ready
	$(BIN)/python benchmarks/prover.py
	$(BIN)/python benchmarks/commands.py

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
