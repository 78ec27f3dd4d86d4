PYTHON ?= python3
BIN := .venv/bin
EXAMPLE := src/automatte/example

.PHONY: example test lint

# Cut out the bundled photo, into out/.
example: .venv/.installed
	mkdir -p out
	$(BIN)/automatte cut $(EXAMPLE)/photo.jpg --strokes $(EXAMPLE)/strokes.png \
		-o out/cutout.png --alpha out/matte.png --report out/report.html --force

test: .venv/.installed-test
	$(BIN)/pytest

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx --yes --package typescript@5.9 tsc -p src/automatte/editor

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
