PYTHON ?= python3
# PC/SC needs a C compiler and system headers, so its tests are for those who ask: EXTRAS=test,federation,pcsc
EXTRAS ?= test,federation

.PHONY: demo test lint

demo: .venv/ready
	.venv/bin/tagtrail demo $(ARGS)

test: .venv-test/ready-$(EXTRAS)
	.venv-test/bin/python -m pytest -n auto --dist loadfile $(ARGS)

lint: .venv-test/ready-lint,federation lint/node_modules/ready
	.venv-test/bin/ruff check .
	.venv-test/bin/ruff format --check .
	.venv-test/bin/mypy --strict
	.venv-test/bin/lint-imports
	node lint/check.js

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --editable .
	touch $@

.venv-test/ready-%: pyproject.toml
	$(PYTHON) -m venv .venv-test
	.venv-test/bin/pip install --quiet --editable '.[$*]'
	touch $@

lint/node_modules/ready: lint/package.json
	cd lint && npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@

.PRECIOUS: .venv-test/ready-%
