# SPDX-License-Identifier: GPL-2.0-only
# Writes synthetic recordings, on the host, for the tests and the benchmark of pcmctl report.

$(BUILD)/host/synthesize: tests/report/synthesize.c $(LIBRARY) \
		$(call objects,$(filter-out user/pcmctl/main.c,$(PCMCTL_SOURCES)))
	@mkdir -p $(@D)
	$(call link_program,../lib) $(USER_CPPFLAGS) $(USER_WARNINGS) $< $(PCMCTL_LIBS)
