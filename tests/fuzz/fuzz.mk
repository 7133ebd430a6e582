# SPDX-License-Identifier: GPL-2.0-only
#
# libFuzzer targets, one for each tests/fuzz/*.c. docs/testing.md describes them.

FUZZ := $(BUILD)/fuzz
FUZZ_SECONDS ?= 600
FUZZERS := $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_CFLAGS := -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/%.o,\
	$(filter-out %/options.c,$(wildcard user/pcmctl/events/*.c)) \
	$(addprefix user/pcmctl/,cli.c text.c parse.c regions/calls.c regions/count.c))

$(FUZZ)/%.o: %.c $(wildcard user/*/*.h user/*/*/*.h include/uapi/*.h tests/fuzz/*.h)
	@mkdir -p $(@D)
	clang $(USER_CPPFLAGS) $(FUZZ_CFLAGS) -c -o $@ $<

$(FUZZERS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/tests/fuzz/%.o $(FUZZ_OBJECTS) $(LIBRARY)
	clang $(FUZZ_CFLAGS) -o $@ $^ -Wl,-rpath,$(abspath $(dir $(LIBRARY))) -lcsv -ljansson -lm

.PHONY: fuzz
fuzz: $(FUZZERS:%=$(FUZZ)/%)
	for name in $(FUZZERS); do mkdir -p $(FUZZ)/corpus/$$name && \
		$(FUZZ)/$$name -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(FUZZ)/$$name- \
		$(FUZZ)/corpus/$$name tests/fuzz/seeds/$$name || exit; done
