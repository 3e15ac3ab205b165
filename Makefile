PYTHON ?= python3
BIN := .venv/bin
# One more than the cores, as some tests only wait: for a browser, or for a time limit.
WORKERS = $(shell $(PYTHON) -c "import os; print(min(os.cpu_count() + 1, 4))")

.PHONY: demo quick test lint bench platforms compiled browser

demo: .venv/ready
	$(BIN)/riddles demo

quick: compiled
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal -m "not slow"

test: compiled .venv/ipython-7 .venv/ngshare browser
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal

lint: .venv/ready .venv/biome
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict exercises/definitions solutions/less_than.py solutions/min.py solutions/is_even.py
	$(BIN)/mypy --strict library/exercises/definitions library/solutions/*.py
	$(BIN)/lint-imports
	.venv/biome/node_modules/.bin/biome ci --error-on-warnings grader

# The prover has one thread, as in the commands. A second would only spin, and count as its time.
bench: compiled
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/prover.py
	$(BIN)/python benchmarks/right_answers.py
	$(BIN)/python benchmarks/architectures.py
	$(BIN)/python benchmarks/large_class.py
	$(BIN)/python benchmarks/commands.py

platforms: compiled
	$(BIN)/python platforms/run.py

# Colab's IPython, for one test of a notebook that has no file.
.venv/ipython-7: .venv/ready
	$(BIN)/pip install --quiet --upgrade --no-deps --target $@ ipython==7.34.0 backcall pickleshare decorator
	touch $@

# ngshare's client, for one test. It asks for an old jupyter-core, which it does not need.
.venv/ngshare: .venv/ready
	$(BIN)/pip install --quiet --upgrade --no-deps --target $@ ngshare-exchange==0.5.3
	touch $@

# The linter of the pages' scripts. It needs Node.js.
.venv/biome: .venv/ready
	npm install --silent --no-save --no-audit --no-fund --prefix $@ @biomejs/biome@2.6.11
	touch $@

browser:
	@command -v chromedriver >/dev/null || { \
	  sudo=$$([ $$(id -u) = 0 ] || echo sudo); \
	  $$sudo apt-get update -qq && $$sudo apt-get install -y -qq chromium chromium-driver; }

# Where Python is told to write no bytecode, each of the many child processes would compile anew.
compiled: .venv/ready
	$(BIN)/python -m compileall -q grader

# pip would compile the libraries on one core. A few of their files are for a later Python, and fail.
.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -qq -j 0 -x /tests/ .venv/lib || true
	touch $@
