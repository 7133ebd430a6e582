# SPDX-License-Identifier: GPL-2.0-only
# make test-unit [UNIT_ARGS='--filter "stream/*"']: Criterion, under ASan and UBSan.

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c kmod/math/*.c) $(LIB_SOURCES) \
	$(filter-out %/main.c,$(PCMCTL_SOURCES) $(SERVE_SOURCES)))
UNIT_OBJECTS := $(patsubst %.c,$(BUILD)/unit/%.o,$(UNIT_SOURCES))
# With -I, the module's netlink/ would hide libnl's.
UNIT_CPPFLAGS := -iquote kmod
UNIT_CFLAGS := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: test-unit
# A leak is found after its test has passed, so only the log tells of it.
test-unit: $(BUILD)/unit/run
	$< --timeout 120 $(UNIT_ARGS) 2>$(BUILD)/unit/log; \
		status=$$?; cat $(BUILD)/unit/log; \
		! grep -qE 'Sanitizer|runtime error' $(BUILD)/unit/log && exit $$status

# The tests load this from beside their program. The end-to-end tests use it too.
$(BUILD)/unit/libnvidia-ml.so.1: tests/nvml/stand_in.c
	@mkdir -p $(@D)
	$(CC) -O1 -Wall -Wextra -Werror -shared -fPIC -Wl,-soname,$(@F) -o $@ $<

$(BUILD)/unit/run: $(UNIT_OBJECTS) | $(BUILD)/unit/libnvidia-ml.so.1
	$(CC) $(UNIT_CFLAGS) -o $@ $^ $(LIB_LIBS) $(PCMCTL_LIBS) $(SERVE_LIBS) -lcriterion -lm

$(BUILD)/unit/%.o: %.c | user-needs
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(UNIT_CPPFLAGS) -Wall -Wextra -Werror $(UNIT_CFLAGS) -MMD -MP -c -o $@ $<

-include $(UNIT_OBJECTS:.o=.d)
