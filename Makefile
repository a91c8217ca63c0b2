PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: studio demo test lint bench

studio: $(VENV)/has-pakli
	$(BIN)/pakli studio

demo: $(VENV)/has-pakli
	$(BIN)/pakli run deka --lineup learned --lineup expert --games 100k --no-studies

test: $(VENV)/has-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/has-bench
	$(BIN)/python -m tests.benchmarks

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-pakli: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
