# SPDX-License-Identifier: GPL-2.0-only
#
# make lint [FILES='...']. A stamp under $(LINT) records each check that passed.

LINT := $(BUILD)/lint
TREE := $(shell find . \( -name .git -o -name __pycache__ -o -path ./build -o -path ./$(BUILD) \) \
	-prune -o -type f -printf '%P\n')
FILES ?= $(TREE)

scripts_of = $(shell awk 'FNR == 1 && /^\043!.*$(1)/ { print FILENAME } { nextfile }' $(2) /dev/null)
LINT_C := $(filter %.c %.h,$(FILES))
LINT_XEONSIM := $(filter-out tests/xeonsim/tool/%,$(filter tests/xeonsim/%,$(LINT_C)))
LINT_PCMON := $(filter kmod/% include/uapi/%,$(LINT_C))
LINT_USER := $(filter-out $(LINT_XEONSIM) $(LINT_PCMON) %.h,$(LINT_C))
LINT_SHELL := $(filter %.sh,$(FILES)) $(call scripts_of,sh$$,$(FILES))
LINT_PYTHON := $(filter %.py,$(FILES)) $(call scripts_of,python3,$(FILES))
LINT_JAVASCRIPT := $(filter %.js,$(FILES))
TYPED_PYTHON := $(filter-out tests/e2e/%,$(filter %.py,$(TREE)) $(call scripts_of,python3,$(TREE)))

GUEST_KERNELS := 6.1 6.12
stamps = $(patsubst %,$(LINT)/%.$(1),$(2))
passed = @mkdir -p $(@D) && touch $@

.PHONY: lint lint-checks
lint: test-packages
	@$(MAKE) $(PARALLEL) --keep-going --output-sync --no-print-directory lint-checks

lint-checks: $(call stamps,format,$(LINT_C)) $(call stamps,tidy,$(LINT_USER)) \
	$(call stamps,checkpatch,$(LINT_PCMON) $(LINT_XEONSIM)) \
	$(if $(LINT_PCMON),$(call stamps,pcmon,$(GUEST_KERNELS))) \
	$(if $(LINT_XEONSIM),$(call stamps,xeonsim,$(GUEST_KERNELS))) \
	$(if $(LINT_USER),guest-programs) \
	$(call stamps,shellcheck,$(LINT_SHELL)) $(call stamps,flake8,$(LINT_PYTHON)) \
	$(call stamps,eslint,$(LINT_JAVASCRIPT)) \
	$(if $(filter $(TYPED_PYTHON),$(LINT_PYTHON)),$(LINT)/mypy)

$(LINT)/%.format: % .clang-format
	@clang-format --dry-run -Werror $<
	$(passed)

$(LINT)/%.tidy: % .clang-tidy $(filter %.h,$(TREE))
	@echo "clang-tidy $<"
	@output=$$(clang-tidy --quiet $< -- $(TIDY_FLAGS) 2>&1) || { echo "$$output"; exit 1; }
	$(passed)
TIDY_FLAGS = $(USER_CPPFLAGS) -Wall -Wextra
$(LINT)/tests/unit/%.tidy: TIDY_FLAGS += $(UNIT_CPPFLAGS)
$(LINT)/tests/fuzz/%.tidy: TIDY_FLAGS += $(FUZZ_CPPFLAGS)
$(LINT)/tests/xeonsim/%.tidy $(LINT)/tests/vm/%.tidy: TIDY_FLAGS = $(GUEST_CFLAGS)

$(LINT)/%.checkpatch: % .checkpatch.conf
	@checkpatch=$$(tests/vm/fetch checkpatch) && output=$$($$checkpatch $(EXCUSED) --file $<) || \
		{ echo "$$output"; exit 1; }
	$(passed)
# Their macros are rows of a table, which cannot stand in parentheses.
$(LINT)/kmod/cpu/%.checkpatch: EXCUSED = --ignore COMPLEX_MACRO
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
