PYTHON ?= python3
FOLDER ?= examples/handbook
BIN := .venv/bin

# Python compiles the modules that are used, and keeps the result. pip would compile every one.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test lint wheel-check constraints

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Threadlore needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	@touch $@

run: install
	$(BIN)/threadlore run "$(FOLDER)"

test: install
	$(BIN)/pytest --quiet --numprocesses auto --dist worksteal
	@command -v rclone >/dev/null || echo "Skipped the tests of drives, since rclone is not installed."

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: install
	.ci/wheel-check

constraints:
	$(BIN)/pip freeze --exclude-editable > constraints.txt
