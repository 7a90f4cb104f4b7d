PYTHON ?= python3

.PHONY: demo test extras lint bench

demo: .venv-demo/installed
	.venv-demo/bin/scant validate sample --strict
	.venv-demo/bin/scant stats sample
	.venv-demo/bin/scant agree sample
	.venv-demo/bin/scant export sample:train --format iob -o demo/train.iob
	.venv-demo/bin/scant export sample --format sentences -o demo/sentences.csv
	.venv-demo/bin/scant report sample -o demo/report.html
	.venv-demo/bin/scant segment corpora/sample/1.0.0/annotations/first/side-b.txt
	@echo "The results are in demo/. To go on: source .venv-demo/bin/activate"

test: .venv/installed
	.venv/bin/pytest -q -n auto

# Without these large libraries, the tests of neural models and of gamma are skipped.
extras: .venv/extras

lint: .venv/extras
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy --strict scant
	.venv/bin/lint-imports

# NOVELS is a folder of plain-text novels.
bench: .venv/installed
	.venv/bin/pip install -q -e '.[bench]'
	.venv/bin/python benchmarks/annotations.py $(NOVELS)
	.venv/bin/python benchmarks/agreement.py $(NOVELS)

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q -e '.[dev]'
	touch $@

.venv/extras: .venv/installed
	.venv/bin/pip install -q torch==2.13.0 -e '.[bert,gamma]'
	touch $@
