# SPDX-License-Identifier: GPL-2.0-only
#
# make lint [FILES='...']. A stamp under $(LINT) records each check that passed.

LINT := $(BUILD)/lint
TREE := $(shell find . \( -name .git -o -name __pycache__ -o -path ./build -o -path ./$(BUILD) \) \
	-prune -o -type f -printf '%P\n')
FILES ?= $(TREE)

scripts_of = $(shell awk 'FNR == 1 && /^\043!.*$(1)/ { print FILENAME } { nextfile }' $(2) /dev/null)
# The kernel's netlink generator writes these, in a style of its own.
LINT_GENERATED := kmod/netlink/generated/% include/uapi/linux/pcmon.h
LINT_C := $(filter %.c %.h,$(FILES))
LINT_XEONSIM := $(filter-out tests/xeonsim/tool/%,$(filter tests/xeonsim/%,$(LINT_C)))
LINT_PCMON := $(filter kmod/% cpudb/% include/uapi/%,$(LINT_C))
LINT_USER := $(filter-out $(LINT_XEONSIM) $(LINT_PCMON) %.h,$(LINT_C))
LINT_SHELL := $(filter %.sh,$(FILES)) $(call scripts_of,sh$$,$(FILES))
LINT_PYTHON := $(filter %.py,$(FILES)) $(call scripts_of,python3,$(FILES))
LINT_JAVASCRIPT := $(filter %.js,$(FILES))
TYPED_PYTHON := $(filter-out tests/e2e/%,$(filter %.py,$(TREE)) $(call scripts_of,python3,$(TREE)))

GUEST_KERNELS := 6.1 6.12
stamps = $(patsubst %,$(LINT)/%.$(1),$(2))
passed = @mkdir -p $(@D) && touch $@

.PHONY: lint lint-checks lint-layers lint-links
lint: lint-packages
	@$(MAKE) $(PARALLEL) --keep-going --output-sync --no-print-directory WERROR=-Werror lint-checks

lint-checks: lint-layers lint-links \
	$(call stamps,format,$(filter-out $(LINT_GENERATED),$(LINT_C))) \
	$(call stamps,tidy,$(LINT_USER)) \
	$(call stamps,checkpatch,$(filter-out $(LINT_GENERATED),$(LINT_PCMON) $(LINT_XEONSIM))) \
	$(if $(LINT_PCMON),$(call stamps,pcmon,$(GUEST_KERNELS))) \
	$(if $(LINT_XEONSIM),$(call stamps,xeonsim,$(GUEST_KERNELS))) \
	$(if $(LINT_USER),guest-programs) \
	$(call stamps,shellcheck,$(LINT_SHELL)) $(call stamps,flake8,$(LINT_PYTHON)) \
	$(call stamps,eslint,$(LINT_JAVASCRIPT)) \
	$(if $(filter $(TYPED_PYTHON),$(LINT_PYTHON)),$(LINT)/mypy)

# These two take a moment, and a deleted file can break them, so they always check the whole tree.
lint-layers:
	@$(PYTHON) tests/lint/layers.py .

lint-links:
	@$(PYTHON) tests/lint/links.py $(TREE)

$(LINT)/%.format: % .clang-format
	@clang-format --dry-run -Werror $<
	$(passed)

# The preprocessor lists the headers that a file includes, so that only their changes repeat a check.
$(LINT)/%.tidy: % .clang-tidy
	@echo "clang-tidy $<"
	@output=$$(clang-tidy --quiet $< -- $(TIDY_FLAGS) 2>&1) || { echo "$$output"; exit 1; }
	@mkdir -p $(@D) && $(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	$(passed)
-include $(wildcard $(call stamps,tidy.d,$(LINT_USER)))
TIDY_FLAGS = $(USER_CPPFLAGS) -Wall -Wextra
$(LINT)/tests/unit/%.tidy: TIDY_FLAGS += $(UNIT_CPPFLAGS)
$(LINT)/tests/fuzz/%.tidy: TIDY_FLAGS += $(FUZZ_CPPFLAGS)
$(LINT)/tests/xeonsim/%.tidy $(LINT)/tests/vm/%.tidy: TIDY_FLAGS = $(GUEST_CFLAGS)

$(LINT)/%.checkpatch: % .checkpatch.conf
	@checkpatch=$$(tests/vm/fetch checkpatch) && output=$$($$checkpatch $(EXCUSED) --file $<) || \
		{ echo "$$output"; exit 1; }
	$(passed)
# The macros of these files expand to rows of a table, which cannot stand in parentheses.
$(LINT)/cpudb/%.checkpatch $(LINT)/kmod/hw/intel/%.checkpatch: EXCUSED = --ignore COMPLEX_MACRO
$(LINT)/tests/xeonsim/cpu/iio_events.c.checkpatch: EXCUSED = --ignore COMPLEX_MACRO

# Builds make target $(1) against the kernel that the stamp names. Kbuild checks what it compiles.
define check_module
	@echo "W=1 and sparse $(@F)"
	@kdir=$$(tests/vm/fetch $*) && $(MAKE) --silent $(1) KDIR=$$kdir MODULE_BUILD=$@.build \
		W=1 KCFLAGS=-Werror C=1 CF=-Wsparse-error
	$(passed)
endef

$(LINT)/%.pcmon: $(MODULE_SOURCES)
	+$(call check_module,module)

$(LINT)/%.xeonsim: $(addprefix tests/xeonsim/,$(XEONSIM_SOURCES))
	+$(call check_module,xeonsim-module)

$(LINT)/%.shellcheck: %
	@shellcheck --external-sources $<
	$(passed)

# Debian keeps eslint's modules where only Debian's own node looks.
$(LINT)/%.eslint: % .eslintrc.json
	@NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix $<
	$(passed)

$(LINT)/%.flake8: % setup.cfg
	@$(PYTHON) -m flake8 $<
	$(passed)

$(LINT)/mypy: $(TYPED_PYTHON) setup.cfg
	$(PYTHON) -m mypy --scripts-are-modules $(TYPED_PYTHON)
	$(passed)
