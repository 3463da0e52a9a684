# Every target sets up what it needs, in .venv.
# The first of these that will do makes .venv. To choose: make lab PYTHON=/path/to/python
PYTHON ?= python3 python3.13 python3.12 python3.11 python3.14 python
BIN := .venv/bin
LESSONS ?= $(wildcard notebooks/*.ipynb)

# We install without compiling, so Python must be free to keep its bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: lab test lint bench notebooks site wheels clean new-venv

lab: .venv/has-peers  ## open the course in JupyterLab
	$(BIN)/salsalab lab notebooks --jupyter=--notebook-dir="$(CURDIR)" $(ARGS:%=--jupyter=%)

test: .venv/has-test  ## run the tests, lessons included; ARGS=--all adds the slow ones
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: .venv/has-lint  ## check style, types and layers
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/has-peers  ## measure the speed targets on this machine
	$(BIN)/salsalab bench --targets

notebooks: .venv/has-peers  ## run the lessons again and save their outputs
	$(BIN)/python tools/run_notebooks.py $(LESSONS)

site: .venv/has-site  ## build the lessons and the manual into site/, from the saved outputs
	$(BIN)/python book/build.py

wheels: .venv/has-wheels  ## build wheels for Windows, macOS and Linux into dist/
	$(BIN)/python tools/build_wheels.py $(ARGS)

clean:
	rm -rf .venv

# numba has no wheel for an Intel Mac after Python 3.13.
WILL_DO := import platform, sys; \
	intel_mac = (sys.platform, platform.machine()) == ("darwin", "x86_64"); \
	sys.exit(sys.version_info < (3, 11) or intel_mac and sys.version_info >= (3, 14))

# Empty if .venv is missing or half made, has the wrong Python, or was moved or copied here.
SOUND := $(shell { $(BIN)/python -c '$(WILL_DO)' && \
	$(BIN)/pip --version | grep -F " from $$(cd .venv && pwd -P)/"; } 2>/dev/null)

new-venv:
	@for python in $(PYTHON); do \
		if "$$python" -c '$(WILL_DO)' 2>/dev/null; then \
			echo "Making a new .venv with $$python"; \
			exec "$$python" -m venv --clear .venv; \
		fi; \
	done; \
	echo "salsalab needs Python 3.11 or later (on an Intel Mac, 3.11 to 3.13)." >&2; \
	echo "Install one from python.org, or name it: make lab PYTHON=/path/to/python" >&2; \
	exit 1

# The package with one of its extras. Installing it also builds the C.
.venv/has-%: pyproject.toml CMakeLists.txt $(wildcard native/*) $(if $(SOUND),,new-venv)
	$(BIN)/pip install --no-compile --editable ".[$*]"
	touch $@
