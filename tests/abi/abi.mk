# SPDX-License-Identifier: GPL-2.0-only
#
# The frozen interfaces against their baselines. docs/testing.md describes them.

.PHONY: test-abi abi-baseline
test-abi: user
	$(PYTHON) -B tests/abi/baseline.py --build $(BUILD)

abi-baseline: user
	$(PYTHON) -B tests/abi/baseline.py --build $(BUILD) --renew
