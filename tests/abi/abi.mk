# SPDX-License-Identifier: GPL-2.0-only
#
#   make test-abi       compares the frozen interfaces with their baselines
#   make abi-baseline   records compatible additions in those baselines
#   make uapi           generates the uapi header and the module's policies from pcmon.yaml
#   make test-uapi      fails if those generated files are out of date

GENERATE_UAPI = PYTHONPATH=tests/vm $(PYTHON) -B tests/abi/generate.py

.PHONY: test-abi abi-baseline uapi test-uapi
test-abi: user test-uapi
	$(PYTHON) -B tests/abi/baseline.py --build $(BUILD)

abi-baseline: user
	$(PYTHON) -B tests/abi/baseline.py --build $(BUILD) --renew

uapi:
	$(GENERATE_UAPI)

test-uapi:
	$(GENERATE_UAPI) --check
