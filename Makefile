PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEV_INSTALLED := .venv/installed-dev
FUZZ_INSTALLED := .venv/installed-fuzz
FUZZ_SECONDS ?= 30
NPM_FOLDER := build/npm
# The oldest and the newest Python that pyproject.toml claims, as commands or paths.
PYTHONS ?= python3.11 python3.14
# pip compiles nothing for an editable install, and under PYTHONDONTWRITEBYTECODE no run would either.
BYTECODE := $(BIN)/python -m compileall -q linter

.PHONY: demo demo-scoring test test-quick test-differential test-judges test-teamai test-pythons fuzz bench lint format docs

# The faulty team must exit 1. Any other status fails the target.
demo: $(INSTALLED)
	$(BIN)/teamlint check fixtures/faulty; test $$? -eq 1
	$(BIN)/teamlint check fixtures/clean

demo-scoring: $(INSTALLED)
	$(BIN)/python examples/scoring-demo/run.py build/scoring-report.html

test: $(DEV_INSTALLED)
	$(BIN)/pytest -n auto

# The linter alone: without scoring, the hooks, `init`, `doctor` and the built wheel.
test-quick: $(DEV_INSTALLED)
	$(BIN)/pytest -n auto $(addprefix tests/,engine impact leaks report resolve robustness rules source syntax test_kinds.py)

test-differential: $(DEV_INSTALLED) $(NPM_FOLDER)/installed
	NODE_PATH=$(CURDIR)/$(NPM_FOLDER)/node_modules $(BIN)/pytest tests/differential/against_npm.py

# Real programs from npm, in a network namespace that holds only loopback. Skips where none can be made.
test-judges test-teamai: test-%: $(DEV_INSTALLED)
	$(BIN)/python tests/offline.py $*

test-pythons:
	@for python in $(PYTHONS); do \
		$$python -c pass || { \
			echo "$$python does not run. Install it, or give its path: make test-pythons PYTHONS='OLDEST NEWEST'" >&2; \
			exit 1; \
		}; \
	done
	set -e; for python in $(PYTHONS); do \
		venv=build/$$($$python -c 'import sys; print(sys.implementation.cache_tag)'); \
		$$python -m venv $$venv; \
		$$venv/bin/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'; \
		$$venv/bin/pytest -n auto; \
	done

fuzz: $(FUZZ_INSTALLED)
	PYTHONPATH=tests $(BIN)/python -m fuzz.run $(FUZZ_SECONDS)

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks

lint: $(DEV_INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format: $(DEV_INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: $(INSTALLED)
	$(BIN)/python -X utf8 -c "from teamlint.report.rules import manual; print(manual(), end=str())" > docs/reference/rules.md
	$(BIN)/python -m teamlint.scaffold.manual docs/reference/team-repo.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	$(BYTECODE)
	touch $@

$(DEV_INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	$(BYTECODE)
	touch $@ $(INSTALLED)

$(FUZZ_INSTALLED): $(INSTALLED)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'atheris>=3,<4'
	touch $@

$(NPM_FOLDER)/installed: Makefile
	npm install --prefix $(NPM_FOLDER) --no-save --no-package-lock --no-audit --no-fund --ignore-scripts \
		yaml@2.9.1 js-yaml@3.15.3
	touch $@
