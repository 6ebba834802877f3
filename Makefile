SHELL := bash
RUN := source env.sh &&

# DATA is a folder of datasets; without it they are downloaded. ARGS goes to the script.
OPTIONS := $(if $(DATA),--data $(DATA)) $(ARGS)

.PHONY: demo setup dev test test-install lint paper accuracy encoders events teaching trust firmware firmware-demo bench docs clean

demo: setup
	@$(RUN) scripts/demo.sh

setup:
	@scripts/setup.sh

dev:
	@scripts/setup.sh dev

test: lint
	$(RUN) python -m pytest -n 4 $(ARGS)

# Slow, so not part of `make test`. ARGS may choose 22.04 or 24.04.
test-install:
	@scripts/test_install.sh $(ARGS)

lint: dev
	$(RUN) ruff check . && ruff format --check . && mypy

paper: dev
	$(RUN) python -m benchmarks.paper $(OPTIONS)

accuracy: dev .venv-peers/ready
	$(RUN) python -m benchmarks.accuracy $(OPTIONS)

encoders: dev
	$(RUN) python -m benchmarks.encoders $(OPTIONS)

events: dev .venv-peers/ready
	$(RUN) python -m benchmarks.events $(OPTIONS)

teaching: dev
	$(RUN) python -m benchmarks.teaching $(OPTIONS)

firmware: dev .venv-peers/ready
	$(RUN) python -m benchmarks.firmware $(OPTIONS)

# Here DATA is one dataset. Both targets need gcc-arm-none-eabi and qemu-system-arm.
firmware-demo: dev
	@$(RUN) python -m benchmarks.firmware_demo $(OPTIONS)

trust: dev
	$(RUN) python -m benchmarks.trust $(OPTIONS)

bench: dev .venv-peers/ready
	$(RUN) python -m benchmarks.speed $(OPTIONS)

docs: setup
	$(RUN) python scripts/parameter_tables.py && python scripts/picture.py

.venv-peers/ready: requirements/peers.txt requirements/peers-bare.txt
	$${PYTHON:-python3} -m venv .venv-peers
	.venv-peers/bin/pip install --quiet -r requirements/peers.txt
	.venv-peers/bin/pip install --quiet --no-deps -r requirements/peers-bare.txt
	touch $@

clean:
	rm -rf .venv .venv-peers build install log
