PYTHON ?= python3
VENV ?= .venv
DEMO = .venv-demo/bin/scant

.PHONY: demo test extras lint bench

demo: .venv-demo/installed
	@$(DEMO) export sample:train --format iob -o demo/train.iob
	@$(DEMO) export sample --format sentences -o demo/sentences.csv
	@$(DEMO) report sample -o demo/report.html
	@printf '\n1. Find the scenes of a plain text\n'
	$(DEMO) segment corpora/sample/1.0.0/annotations/first/side-b.txt
	@printf '\n2. Check the annotations of twelve stories, and see how far two passes by a language model agree\n'
	$(DEMO) validate sample --strict
	$(DEMO) agree sample --window 0
	@printf '\nOpen demo/report.html to see them side by side. Their exports are in demo/ too.\n'
	@echo "To go on: source .venv-demo/bin/activate"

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
