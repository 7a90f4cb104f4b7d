PYTHON ?= python3
VENV ?= .venv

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

test: $(VENV)/installed
	$(VENV)/bin/pytest -q -n auto

# Without these large libraries, the tests of neural models and of gamma are skipped.
extras: $(VENV)/extras

lint: $(VENV)/extras
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy --strict scant
	$(VENV)/bin/lint-imports

# NOVELS is a folder of plain-text novels.
bench: $(VENV)/installed
	$(VENV)/bin/pip install -q -e '.[bench]'
	$(VENV)/bin/python -m compileall -q scant
	for name in annotations agreement commands library; do $(VENV)/bin/python benchmarks/$$name.py $(NOVELS) || exit; done

.venv-demo/installed: pyproject.toml
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/pip install -q -e .
	touch $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install -q -e '.[dev]'
	touch $@

$(VENV)/extras: $(VENV)/installed
	$(VENV)/bin/pip install -q torch==2.13.0 -e '.[bert,gamma]'
	touch $@
