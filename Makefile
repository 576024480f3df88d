PYTHON ?= python3
NEWEST ?= python3
BIN := .venv/bin
# The folder of real crops. docs/benchmarks.md describes it.
DATA ?= ../shared/data

# Compiling every installed module takes longer than the install. Those in use are cached on import.
INSTALL := $(BIN)/pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-newest test-lowest lint pytest format install-check bench words figures long-run keep \
	release release-keep detector-run detector-keep detector-release parseq-mini

demo: .venv/base
	$(BIN)/literatim read examples/*.jpg examples/*.png

test: lint pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pytest: .venv/dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses logical --maxprocesses 4 --dist worksteal

format: .venv/dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

# The tests that need no extra, on the base install. matplotlib brings their fonts.
test-newest:
	$(NEWEST) -m venv --clear build/newest
	build/newest/bin/pip install --quiet --no-compile . hypothesis matplotlib pytest
	build/newest/bin/pytest -q tests/text tests/reader tests/decoding --ignore tests/decoding/test_scoring.py

# The tests of reading and serving, on the oldest version of each dependency that we allow.
test-lowest:
	$(PYTHON) -m venv --clear build/lowest
	build/lowest/bin/pip install --quiet --no-compile uv
	build/lowest/bin/uv pip install --quiet --python build/lowest --resolution lowest-direct \
		--editable . --requirements pyproject.toml --extra audit --extra heic --extra serve
	build/lowest/bin/pip install --quiet --no-compile httpx hypothesis psutil pytest
	build/lowest/bin/pytest -q tests/imaging tests/matching tests/models/test_download.py \
		tests/cli/test_read.py tests/serve/test_routes.py

install-check:
	$(PYTHON) scripts/check_install.py

bench: .venv/dev
	$(BIN)/python -m benchmarks.peers $(DATA)
	$(BIN)/python -m benchmarks.context
	$(BIN)/python -m benchmarks.latency $(DATA)/test --backgrounds $(DATA)/backgrounds
	$(BIN)/python -m benchmarks.speed $(DATA)
	$(BIN)/python -m benchmarks.features $(DATA)
	$(BIN)/python -m benchmarks.quality $(DATA)
	$(BIN)/python -m benchmarks.misreads $(DATA)
	$(BIN)/python -m benchmarks.lines
	$(BIN)/python -m benchmarks.fidelity $(DATA)
	bash -o pipefail -c '$(BIN)/literatim audit --context default --rapidocr --json | $(BIN)/python -m benchmarks.ladder -'
	$(BIN)/python -m benchmarks.parseq_speed
	$(BIN)/python -m benchmarks.photos $(DATA)
	$(BIN)/python -m benchmarks.documents $(DATA)
	$(BIN)/python -m benchmarks.hard_pages
	$(BIN)/python -m benchmarks.searchable $(DATA)
	$(BIN)/python -m benchmarks.screenshots
	$(BIN)/python -m benchmarks.verifying $(DATA)/test
	$(BIN)/python -m benchmarks.verifying_pages $(DATA)
	$(BIN)/python -m benchmarks.finding $(DATA)
	$(BIN)/python -m benchmarks.codes
	$(BIN)/python -m benchmarks.frames $(DATA)/plates/test.parquet
	$(BIN)/python -m benchmarks.server $(DATA)/test
	$(BIN)/python -m benchmarks.bulk $(DATA)/test

# The bundled models' training. CONTRIBUTING.md explains the steps.
KEPT := checkpoints/default.safetensors
KEPT_RELEASE := checkpoints/release.safetensors
KEPT_DETECTOR := checkpoints/detector.safetensors
LAST := $(or $(wildcard $(KEPT)),literatim)
LAST_DETECTOR := $(or $(wildcard $(KEPT_DETECTOR)),detector)
REAL := $(DATA)/train $(DATA)/loose $(DATA)/extra
TRAIN := OMP_NUM_THREADS=1 $(BIN)/torchrun --standalone --nproc-per-node cpu -m literatim train \
	--backgrounds $(DATA)/backgrounds

long-run: .venv/dev
	$(TRAIN) $(REAL) --recipe default-long --from $(LAST) --out runs/long

keep: .venv/dev
	$(BIN)/python scripts/keep_checkpoint.py runs/long --kept $(KEPT)

release: .venv/dev | $(if $(wildcard $(KEPT_RELEASE)),runs/release)
	$(TRAIN) $(REAL) --recipe default-release --from $(LAST) --out runs/release --resume

# A decay that another machine began goes on from where it was kept.
runs/release:
	mkdir -p $@
	cp $(KEPT_RELEASE) $@/checkpoint.safetensors

release-keep: .venv/dev
	$(BIN)/python scripts/keep_checkpoint.py runs/release --kept $(KEPT_RELEASE)

parseq-mini: .venv/dev
	$(TRAIN) $(DATA)/train $(DATA)/extra/lettering.parquet $(DATA)/extra/print.parquet \
		--recipe parseq-mini --out runs/parseq-mini --resume

detector-run: .venv/dev
	$(TRAIN) $(DATA)/pages/train --recipe detector-long --from $(LAST_DETECTOR) --out runs/detector

detector-keep: .venv/dev
	$(BIN)/python scripts/keep_checkpoint.py runs/detector --kept $(KEPT_DETECTOR)

detector-release: .venv/dev
	$(TRAIN) $(DATA)/pages/train --recipe detector-release --from $(LAST_DETECTOR) --out runs/detector-release

words: .venv/dev
	$(BIN)/python -c "from literatim.text.lm.word_table import rebuild_bundled; rebuild_bundled()"

figures: .venv/dev
	$(BIN)/python scripts/draw_examples.py
	$(BIN)/python scripts/draw_masks.py
	$(BIN)/python scripts/draw_attention.py
	$(BIN)/python scripts/draw_page.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/pip
	$(INSTALL) -e .
	touch $@

.venv/dev: pyproject.toml requirements-dev.txt | $(BIN)/pip
	$(INSTALL) -r requirements-dev.txt
	touch $@
