PYTHON ?= python3
PROJECT ?= data/sample
EXTRAS ?=

BIN := .venv/bin
SYNC := $(BIN)/uv sync --locked --inexact --compile-bytecode
# uv compiles the libraries, but not this project's own code.
COMPILE := $(BIN)/python -m compileall -q flows normalization pipeline schemas
PUBLISH := $(if $(REPO),--repo "$(REPO)") $(if $(VERSION),--version "$(VERSION)") $(if $(filter-out 0,$(PARTIAL)),--partial)

.PHONY: build-release ui install test test-system test-browser lint docs bench

build-release: .venv/installed
	@$(BIN)/imtihan build "$(PROJECT)" $(PUBLISH)

ui: .venv/installed
	@$(BIN)/imtihan ui

install: $(BIN)/uv
	$(SYNC) $(addprefix --extra ,$(EXTRAS))
	@$(COMPILE)
	@touch .venv/installed

test: .venv/installed
	$(BIN)/pytest -q -n 2

test-system: .venv/installed
	$(BIN)/pytest -q -n 2 -m "system and not browser"

test-browser: .venv/installed
	$(BIN)/pytest -q -n 2 -m browser

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

docs: .venv/installed
	$(BIN)/python docs/list_settings.py

bench: .venv/installed
	$(BIN)/python -m benchmarks $(BENCH)

.venv/installed: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --quiet
	@$(COMPILE)
	@touch $@

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "imtihan needs Python 3.11 or later: pass PYTHON=python3.11 to make.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "uv>=0.14,<0.15"
