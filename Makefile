PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEV_INSTALLED := .venv/installed-dev

.PHONY: demo test lint format docs

# The faulty team must exit 1. Any other status fails the target.
demo: $(INSTALLED)
	$(BIN)/teamlint check fixtures/faulty; test $$? -eq 1
	$(BIN)/teamlint check fixtures/clean

test: $(DEV_INSTALLED)
	$(BIN)/pytest -n auto

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: $(DEV_INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: $(INSTALLED)
	$(BIN)/python -X utf8 -c "from teamlint.report.rule_pages import manual; print(manual(), end=str())" > docs/rules.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(DEV_INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(INSTALLED)
