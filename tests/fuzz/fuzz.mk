# SPDX-License-Identifier: GPL-2.0-only
#
# libFuzzer targets, one for each tests/fuzz/*.c. docs/contributing/testing.md describes them.

FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
FUZZ_RUNS ?= 5000
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_CPPFLAGS := -DFUZZ_PMUS='"$(FUZZ)/seeds/pmus"'
FUZZ_CFLAGS := -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_SOURCES := $(LIB_SOURCES) $(CPUDB_SOURCES) \
	$(filter-out %/recorder.c %/record_run.c $(wildcard user/*/recording/encode* user/*/events/options.c), \
		$(wildcard $(addprefix user/pcmctl/,util/*.c model/*.c host/*.c events/*.c views/*.c \
		diagnose/*.c formats/*.c recording/*.c regions/*.c report/*.c serve/sensor/*.c))) \
	$(addprefix user/pcmctl/,commands/report.c serve/server/reply.c \
		serve/server/request.c)
FUZZ_SOURCES += $(wildcard user/pcmctl/diff/*.c) user/pcmctl/commands/diff.c
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,$(FUZZ_SOURCES))

$(FUZZ)/%.o: %.c | user-needs
	@mkdir -p $(@D)
	clang $(USER_CPPFLAGS) $(FUZZ_CPPFLAGS) $(FUZZ_CFLAGS) -MMD -MP -c -o $@ $<

$(FUZZ)/parsers.a: $(FUZZ_OBJECTS)
	rm -f $@ && $(AR) qcs $@ $^

# Where the kernel randomises 32 bits of an address, a PIE may land on ASan's own memory.
$(FUZZERS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.o $(FUZZ)/parsers.a
	clang $(FUZZ_CFLAGS) -no-pie -o $@ $^ $(FUZZ_LDFLAGS) $(LIB_LIBS) $(PCMCTL_LIBS)
$(FUZZ)/netlink: private FUZZ_LDFLAGS := $(patsubst %,-Wl$(comma)--wrap=%, \
	genl_connect genl_ctrl_resolve nanosleep nl_send_auto poll recvfrom setsockopt)

$(FUZZ)/seeds: tests/fuzz/seeds.py include/uapi/pcmon.yaml
	rm -rf $@ && $(PYTHON) $< $@

# Runs fuzzer $* on corpus $(1). The parsers' own complaints are not shown.
run_fuzzer = mkdir -p $(1) && UBSAN_OPTIONS=print_stacktrace=1 \
	$< -close_fd_mask=2 -timeout=60 -max_len=4096 \
	-artifact_prefix=$(FUZZ)/$*- $(2) $(1) $(wildcard tests/fuzz/seeds/$*) \
	$$(find $(FUZZ)/seeds -name $* -type d) 2>$(FUZZ)/$*.log || \
	{ tail -n 100 $(FUZZ)/$*.log; exit 1; }; echo "$*: $$(grep DONE $(FUZZ)/$*.log)"

.PHONY: fuzz test-fuzz $(FUZZERS:%=fuzz-%) $(FUZZERS:%=test-fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
test-fuzz: $(FUZZERS:%=test-fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: $(FUZZ)/% $(FUZZ)/seeds
	@$(call run_fuzzer,$(FUZZ)/corpus/$*,-max_total_time=$(FUZZ_SECONDS))

# The same inputs each time. Compared values would bring in addresses, and reloading the clock.
$(FUZZERS:%=test-fuzz-%): test-fuzz-%: $(FUZZ)/% $(FUZZ)/seeds
	@rm -rf $(FUZZ)/brief/$*
	@$(call run_fuzzer,$(FUZZ)/brief/$*,-seed=1 -runs=$(FUZZ_RUNS) -use_cmp=0 -reload=0)

-include $(FUZZ_OBJECTS:.o=.d) $(FUZZERS:%=$(FUZZ)/tests/fuzz/%.d)
