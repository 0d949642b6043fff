# Needs make and one of micromamba, mamba or conda. Pass options as in: make report ARGS="--quick"

CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
ENVIRONMENT ?= environment.yml
PYTHON := .conda/bin/python -s
PIP := $(PYTHON) -m pip install --quiet --root-user-action=ignore

.PHONY: report test lint lab student benchmarks lock environment

# The committed figures are the default report's, so a run with ARGS leaves them alone.
report: environment
	$(PYTHON) -m stickiness report $(ARGS)
ifndef ARGS
	mkdir -p figures && rm -f figures/*.png && cp _report/figures/*.png figures/
endif

test: environment .conda/test-tools
	$(PYTHON) -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: environment
	.conda/bin/ruff check .
	.conda/bin/ruff format --check .
	$(PYTHON) -m mypy

# Chapters open as notebooks and save as text. JUPYTER_PATH puts our kernel before the user's own.
lab: environment
	PATH="$$PWD/.conda/bin:$$PATH" JUPYTER_PATH="$$PWD/.conda/share/jupyter" \
		exec $(PYTHON) -m jupyterlab notebooks --config=notebooks/lab/settings.py $(ARGS)

student: environment
	$(PYTHON) -m stickiness student $(ARGS)

# The build is timed against the last release's, which needs two more libraries.
benchmarks: environment .conda/test-tools
	$(PIP) pyhdfe seaborn
	status=0; for each in benchmarks/[a-z]*.py; do $(PYTHON) $$each || status=1; done; exit $$status

lock: environment
	{ echo "# Linux x86-64. Written by \`make lock\`. Use: make report ENVIRONMENT=environment.lock.yml"; \
	  sed '/^dependencies:/q' environment.yml; \
	  ls .conda/conda-meta | sed -nE 's/(.*)-([^-]*)-([^-]*)\.json/  - \1=\2=\3/p'; \
	  echo "  - pip:"; \
	  $(PYTHON) -m pip list --format=freeze | sed -n 's/^completejourney/      - &/p'; \
	} > environment.lock.yml

# The environment is stale when its recipe changes or the checkout moves.
RECIPE = { pwd; cat $(ENVIRONMENT) pyproject.toml; }
environment:
	@if ! $(RECIPE) | cmp -s - .conda/recipe; then \
		test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first." >&2; exit 1; }; \
		echo "Creating the environment in .conda/ (a minute or two)"; \
		rm -rf .conda && \
		"$(CONDA)" env create --yes --quiet --prefix ./.conda --file $(ENVIRONMENT) && \
		$(PIP) --editable . && \
		$(RECIPE) > .conda/recipe; \
	fi

# brainiak is a test oracle. Its event model needs none of its other requirements, such as MPI.
.conda/test-tools: | environment
	$(PIP) playwright && $(PIP) --no-deps brainiak==0.12 && touch $@
