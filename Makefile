# Every target builds .venv first if it needs to. `make` alone lists them.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
VENV_PYTHON := .venv/Scripts/python
else
PYTHON ?= python3
VENV_PYTHON := .venv/bin/python
endif

# A variable's text as one shell word, with a leading ~/ left for the shell to expand.
quoted = $(subst '~/,~/','$(subst ','\'',$(value $1))')
given = $(if $(value $1),$2 $(call quoted,$1))

SET_UP = $(call quoted,PYTHON) set_up.py .venv
MINEKIT = $(VENV_PYTHON) -m grader
WHICH = $(call given,ASSIGNMENT,--assignment)

.PHONY: help check play grade test lint bench python kit dev-tools
.NOTPARALLEL:

help:
	@echo "make check [ASSIGNMENT=name]                     check your file in starter/"
	@echo "make play  [ASSIGNMENT=name] [SOLUTION=1]        run the provided program on your file, or on the answer"
	@echo "make grade [ASSIGNMENT=name] [SUBMISSIONS=path]  grade a class, or the sample class"
	@echo "make test, make lint, make bench                 the kit's own tests, ruff and mypy, the benchmark"
	@echo "check and grade also take OUT=folder, and ARGS='more options' for minekit."

check: kit
	@$(MINEKIT) check $(WHICH) $(call given,OUT,--out) $(ARGS)

play: kit
	@$(MINEKIT) play $(WHICH) $(if $(filter-out 0 no,$(SOLUTION)),--solution)

grade: kit
	@$(MINEKIT) grade $(call given,SUBMISSIONS) $(WHICH) $(call given,OUT,--out) $(ARGS)

test: dev-tools
	$(VENV_PYTHON) -m pytest -n auto --dist loadfile $(ARGS)

lint: dev-tools
	$(VENV_PYTHON) -m ruff check .
	$(VENV_PYTHON) -m ruff format --check .
	$(VENV_PYTHON) -m mypy

bench: dev-tools
	$(VENV_PYTHON) bench/run.py $(ARGS)

kit: python
	@$(SET_UP) .

dev-tools: python
	@$(SET_UP) '.[dev]'

python:
	@command -v $(call quoted,PYTHON) >/dev/null || \
	{ echo "This needs Python 3.10 or newer: install it from python.org, or name it with PYTHON=python3.12." >&2; exit 2; }
