# Needs only Python 3.11+ and make: uv goes into .tools, everything else into .venv.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
READY := .venv/.ready
DATA_OPTION = $(if $(DATA),--data "$(DATA)")
PACKAGES := flows expectations warehouse schemas

.PHONY: install demo test lint docs train accuracy bench

install: $(READY)

demo: $(READY)
	$(BIN)/cuda-triage demo

# The tests, like the benchmark, start many processes, and each would otherwise compile the package again.
test: $(READY)
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder $(ARGS)

# mypy cannot follow the folder mapping in pyproject.toml, so it reads a tree of links.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .types/cuda_triage
	for package in $(PACKAGES); do ln -sfn ../../$$package .types/cuda_triage/$$package; done
	$(BIN)/mypy .types/cuda_triage benchmarks training

docs: $(READY)
	$(BIN)/python -m cuda_triage.warehouse.views.dictionary > docs/data-dictionary.md
	$(BIN)/python -m cuda_triage.schemas.input_contract > docs/input.schema.json

train: $(READY)
	OMP_NUM_THREADS=1 $(UV) run --quiet --locked --all-extras --group train python -m training $(DATA_OPTION)

accuracy: $(READY)
	$(BIN)/python -m benchmarks.advice
	$(BIN)/python -m benchmarks.accuracy $(DATA_OPTION)

bench: $(READY)
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m benchmarks.speed $(DATA_OPTION) $(ARGS)

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --locked --all-extras --compile-bytecode --python $(PYTHON)
	touch $@
