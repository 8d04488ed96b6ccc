PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-clients lint bench soak workers

demo: .venv/.installed
	@$(BIN)/memory demo

test: .venv/.installed-all
	$(BIN)/pytest -n 2 --dist worksteal

test-clients: .venv/.installed-all
	tests/clients/run $(ARGS)

lint: .venv/.installed-all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-all
	$(BIN)/python -m benchmarks $(ARGS)

soak: .venv/.installed-all
	$(BIN)/python -m benchmarks.soak $(ARGS)

workers: .venv/.installed-all
	$(BIN)/memory workers $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.installed: uv.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv sync --quiet --frozen --inexact --no-dev --python $(BIN)/python
	$(BIN)/python -m compileall -q memory_assets
	@touch $@

.venv/.installed-all: uv.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv sync --quiet --frozen --inexact --all-extras --python $(BIN)/python
	$(BIN)/python -m compileall -q memory_assets
	@touch $@ .venv/.installed
