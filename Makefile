# `make demo` and `make test` each build their own virtual environment on first use.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST_VENV ?= .venv-lowest
DEVELOPMENT := --group dev --editable ".[dask,documents,llm,spacy,stanza,transformers]"

# Two test processes that each take every core would mostly wait for one another.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1

# Between them, these use every dependency.
QUICK_TESTS := tests/cli tests/report $(addprefix tests/plugins/,readers resources classifiers \
	huggingface/test_backbone.py huggingface/test_fetch.py annotators/test_nltk.py annotators/test_basic_rules.py \
	annotators/test_stanza.py::test_offsets_stay_exact_through_clitics)

.PHONY: demo test lowest lint docs serve model

demo: $(VENV)/.product
	$(BIN)/discoframe run examples/quickstart.toml

test: $(VENV)/.development
	$(ONE_THREAD) $(BIN)/pytest -n 2 --dist worksteal

# A quick test with each dependency at the lower bound that pyproject.toml gives it.
lowest: | $(LOWEST_VENV)/bin/pip
	$(LOWEST_VENV)/bin/python .ci/lowest.py > $(LOWEST_VENV)/lowest.txt
	$(LOWEST_VENV)/bin/pip install --quiet --constraint $(LOWEST_VENV)/lowest.txt $(DEVELOPMENT)
	$(ONE_THREAD) $(LOWEST_VENV)/bin/pytest -n 2 $(QUICK_TESTS)
	$(LOWEST_VENV)/bin/pytest tests -k running_cluster

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.development
	$(BIN)/python docs/generate.py
	$(BIN)/zensical build --clean --strict

# Shows the manual at http://localhost:8000.
serve: $(VENV)/.development
	$(BIN)/zensical serve

# Rebuilds the packaged models, in about two hours: see training/README.md. DISCOFRAME_DATA names the folder of corpora.
model: $(VENV)/.development
	$(BIN)/discoframe fetch "gum:parts=[pdtb,conllu,rsd]"
	$(BIN)/discoframe fetch wordnet
	$(BIN)/discoframe fetch huggingface:model=FacebookAI/roberta-large
	$(BIN)/discoframe fetch huggingface:model=sentence-transformers/all-MiniLM-L6-v2
	$(BIN)/python training/build.py

%/bin/pip:
	$(PYTHON) -m venv $*
	$@ install --quiet --upgrade "pip>=25.1"

$(VENV)/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.development: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(DEVELOPMENT)
	touch $@
