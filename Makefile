PYTHON ?= python3

.PHONY: demo test lint bench

demo: .venv-demo/installed
	.venv-demo/bin/scant validate sample --strict
	.venv-demo/bin/scant stats sample
	.venv-demo/bin/scant agree sample
	.venv-demo/bin/scant export sample:train --format iob -o demo/train.iob
	.venv-demo/bin/scant export sample --format sentences -o demo/sentences.csv
	@echo "The results are in demo/. To go on: source .venv-demo/bin/activate"

test: .venv/installed
	.venv/bin/pytest -q

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy --strict scant
	.venv/bin/lint-imports

# NOVELS is a folder of plain-text novels.
bench: .venv/installed
	.venv/bin/pip install -q -e '.[bench]'
	.venv/bin/python benchmarks/annotations.py $(NOVELS)

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e '.[dev]'
	touch $@
