# SPDX-License-Identifier: GPL-2.0-only
# Builds synthesize, which writes made-up recordings for the tests and the benchmark of reports.

$(BUILD)/host/synthesize: tests/report/synthesize.c $(LIBRARY) \
		$(call objects,$(filter-out user/pcmctl/main.c,$(PCMCTL_SOURCES)))
	@mkdir -p $(@D)
	$(call link_program,../lib) $(USER_CPPFLAGS) $(USER_WARNINGS) $< $(PCMCTL_LIBS)
