# SPDX-License-Identifier: GPL-2.0-only
#
# The targets that need the virtual Xeon. docs/contributing/testing.md describes them.

include tests/unit/unit.mk
include tests/report/report.mk
include tests/fuzz/fuzz.mk
include tests/abi/abi.mk

PYTHON ?= /usr/bin/python3
# How many guests run at once. Each keeps about one core busy.
WORKERS ?= 2
# Without the directory, pytest would not see the options that its conftest.py adds.
PYTEST = $(PYTHON) -m pytest tests/e2e --numprocesses $(WORKERS) $(PYTEST_ARGS)
PARALLEL = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell nproc))

PACKAGE_TARGETS := demo-packages test-packages lint-packages bench-packages

.PHONY: $(PACKAGE_TARGETS) test test-e2e test-long test-debug test-rt test-kernels demo bench
$(PACKAGE_TARGETS): %-packages:
	@tests/install-packages $*

# The tests run in a new make, whose pkg-config calls see the libraries that were just installed.
test: test-packages
	$(MAKE) $(PARALLEL) test-unit test-fuzz test-abi
	$(MAKE) test-e2e

test-e2e:
	$(PYTEST)

test-long: test-packages
	$(PYTEST) -m long

test-debug test-rt: test-%: test-packages
	$(PYTEST) --kernel 6.12-$*

# Linux 5.10 and Debian's newest kernels, and Debian 11's user space. Every other test already
# builds for 6.1 and 6.12.
SUITES ?= bullseye sid experimental
test-kernels: test-packages
	tests/other-kernels $(SUITES)
	PYTHON=$(PYTHON) tests/other-user-space $(filter bullseye,$(SUITES))

demo: demo-packages
	@tests/vm/demo

bench: bench-packages
	@PYTHONPATH=tests/vm $(PYTHON) tests/bench/bench.py $(BENCH_ARGS)

# What tests/vm/run builds for the guest.

XEONSIM_SOURCES := $(shell find tests/xeonsim -path tests/xeonsim/tool -prune -o \
	\( -name '*.[ch]' -o -name Kbuild \) -printf '%P\n')
XEONSIM_TOOL_SOURCES := $(wildcard tests/xeonsim/tool/*.c)
GUEST_TOOLS := $(patsubst tests/vm/tools/%.c,$(BUILD)/bin/%,$(wildcard tests/vm/tools/*.c))
GUEST_CFLAGS := -O2 -std=gnu11 -Wall -Wextra -Werror

.PHONY: xeonsim-module guest-programs
xeonsim-module:
	@mkdir -p $(addprefix $(MODULE_BUILD)/,$(sort $(dir $(XEONSIM_SOURCES))))
	@for file in $(XEONSIM_SOURCES); do test tests/xeonsim/$$file -ef $(MODULE_BUILD)/$$file || \
		ln -sfr tests/xeonsim/$$file $(MODULE_BUILD)/$$file; done
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) modules

guest-programs: user $(BUILD)/bin/xeonsim $(GUEST_TOOLS)

$(GUEST_TOOLS): $(BUILD)/bin/%: tests/vm/tools/%.c $(wildcard tests/vm/tools/*.h)
	@mkdir -p $(@D)
	$(CC) $(GUEST_CFLAGS) -o $@ $<

GUEST_CFLAGS += -Iinclude/uapi -Iuser/lib
$(BUILD)/bin/region-probe: $(LIBRARY)
$(BUILD)/bin/region-probe: private GUEST_CFLAGS += -Wl,--no-as-needed,-rpath,'$$ORIGIN/../lib' $(LIBRARY)

# Tests start xeonsim thousands of times, and the dynamic loader is slow under emulation.
$(BUILD)/bin/xeonsim: private GUEST_CFLAGS += -static-pie
$(BUILD)/bin/xeonsim: $(XEONSIM_TOOL_SOURCES) $(wildcard tests/xeonsim/*.h tests/xeonsim/tool/*.h)
	@mkdir -p $(@D)
	$(CC) $(GUEST_CFLAGS) -o $@ $(XEONSIM_TOOL_SOURCES)

include tests/lint.mk
