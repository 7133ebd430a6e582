# SPDX-License-Identifier: GPL-2.0-only
# libpcmon, pcmctl and the examples.

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
LIBEXECDIR ?= $(PREFIX)/libexec
INCLUDEDIR ?= $(PREFIX)/include
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
# CI sets WERROR=-Werror. By default a newer compiler's warnings do not stop the build.
WERROR ?=

comma := ,
SONAME := libpcmon.so.1
LIBRARY := $(BUILD)/lib/$(SONAME)
CPUDB_SOURCES := $(wildcard cpudb/*.c)
# The perf backend shares the module's tables, and some of its arithmetic.
LIB_SOURCES := $(wildcard user/lib/*.c user/lib/*/*.c) $(CPUDB_SOURCES) \
	$(addprefix kmod/math/,bus_map.c counts.c multiplex.c)
# pcmctl-serve is a program of its own, so that only it loads the HTTP and TLS libraries.
SERVE_SOURCES := $(wildcard user/pcmctl/serve/*.c user/pcmctl/serve/*/*.c)
PCMCTL_SOURCES := $(filter-out $(SERVE_SOURCES),$(wildcard user/pcmctl/*.c user/pcmctl/*/*.c))
# The library does not export its PMU parser and perf groups, so pcmctl links them itself.
PCMCTL_SOURCES += user/lib/perf/pmu.c user/lib/perf/group.c
PCMCTL_SOURCES += $(CPUDB_SOURCES)
# Symlinks to pcmctl. They stay off the PATH, where they would hide Intel's programs.
COMPAT_PROGRAMS := pcm pcm-pcie pcm-iio pcm-memory pcm-raw pcm-sensor-server
EXAMPLE_SOURCES := $(wildcard user/examples/*.c)
USER_SOURCES := $(sort $(LIB_SOURCES) $(PCMCTL_SOURCES) $(SERVE_SOURCES) $(EXAMPLE_SOURCES))

# Each is a pkg-config name and the Debian package that provides it.
LIB_NEEDS := libnl-3.0:libnl-3-dev libnl-genl-3.0:libnl-genl-3-dev
PCMCTL_NEEDS := libpci:libpci-dev jansson:libjansson-dev ncursesw:libncurses-dev
SERVE_NEEDS := libmicrohttpd:libmicrohttpd-dev gnutls:libgnutls28-dev
pkg_config = $(shell $(PKG_CONFIG) $(1) $(foreach need,$(2),$(firstword $(subst :, ,$(need)))) 2>/dev/null)

USER_CPPFLAGS := -std=gnu11 -D_GNU_SOURCE -DPCMON_VERSION='"$(VERSION)"' \
	-I. -Iinclude/uapi -Iuser/lib -Iuser/pcmctl \
	$(patsubst -I%,-isystem %,$(call pkg_config,--cflags,$(LIB_NEEDS) $(PCMCTL_NEEDS) $(SERVE_NEEDS)))
# llrint() becomes one instruction, and libm, which costs memory, need not be loaded.
USER_CPPFLAGS += -fno-math-errno
USER_WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes $(WERROR)
LIB_LIBS := $(call pkg_config,--libs,$(LIB_NEEDS)) -lpthread -lpthread
# libcsv has no pkg-config file.
PCMCTL_LIBS := -Wl,--as-needed $(call pkg_config,--libs,$(PCMCTL_NEEDS)) -lcsv -lm -ldl -lpthread
SERVE_LIBS := $(call pkg_config,--libs,$(SERVE_NEEDS))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
# Links a program that finds the library at $(1), relative to itself.
link_program = $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^) $(LIBRARY) \
	$(if $(1),-Wl$(comma)-rpath$(comma)'$$ORIGIN/$(1)')

.PHONY: user install-user user-needs $(BUILD)/install/pcmctl $(BUILD)/install/pcmctl-serve
user: $(BUILD)/bin/pcmctl $(BUILD)/libexec/pcmon/pcmctl-serve $(BUILD)/lib/libpcmon.so \
	$(patsubst user/examples/%.c,$(BUILD)/bin/%,$(EXAMPLE_SOURCES))

user-needs:
	@missing=; command -v $(PKG_CONFIG) >/dev/null || missing=" pkg-config"; \
	for need in $(LIB_NEEDS) $(PCMCTL_NEEDS) $(SERVE_NEEDS); do \
		$(PKG_CONFIG) --exists $${need%:*} 2>/dev/null || missing="$$missing $${need#*:}"; done; \
	$(CC) $(CPPFLAGS) -E -include csv.h - </dev/null >/dev/null 2>&1 || missing="$$missing libcsv-dev"; \
	test -z "$$missing" || { \
		echo "Development packages are missing. On Debian: apt install$$missing" >&2; exit 1; }

$(call objects,$(LIB_SOURCES)): OBJECT_FLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition

$(BUILD)/obj/%.o: %.c dkms.conf | user-needs
	@mkdir -p $(@D)
	$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_WARNINGS) $(OBJECT_FLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# html.c embeds the page's files, of which the compiler's dependencies know nothing.
$(foreach tree,obj unit,$(BUILD)/$(tree)/user/pcmctl/report/html.o): $(wildcard user/pcmctl/report/page/*)
$(foreach tree,obj unit,$(BUILD)/$(tree)/user/pcmctl/diff/html.o): user/pcmctl/diff/page.css

$(LIBRARY): $(call objects,$(LIB_SOURCES)) user/lib/libpcmon.map
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(SONAME),-z,defs \
		-Wl,--version-script=user/lib/libpcmon.map -o $@ $(filter %.o,$^) $(LIB_LIBS)

$(BUILD)/lib/libpcmon.so: $(LIBRARY)
	ln -sf $(SONAME) $@

$(BUILD)/bin/pcmctl: $(call objects,$(PCMCTL_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(call link_program,../lib) $(PCMCTL_LIBS)

# From an archive, the server takes only what it uses.
$(BUILD)/obj/pcmctl.a: $(call objects,$(filter-out user/pcmctl/main.c,$(PCMCTL_SOURCES)))
	rm -f $@ && $(AR) qcs $@ $^

SERVE_INPUTS := $(call objects,$(SERVE_SOURCES)) $(BUILD)/obj/pcmctl.a $(LIBRARY)
$(BUILD)/libexec/pcmon/pcmctl-serve: $(SERVE_INPUTS)
	@mkdir -p $(@D)
	$(call link_program,../../lib) $(PCMCTL_LIBS) $(SERVE_LIBS)

$(BUILD)/bin/%: $(BUILD)/obj/user/examples/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(call link_program,../lib)

# The installed program is linked for its own directories. RUNPATH= leaves the search to ld.so.
RUNPATH ?= $(shell realpath -ms --relative-to=$(BINDIR) $(LIBDIR))
SERVER_DIRECTORY = $(shell realpath -ms --relative-to=$(BINDIR) $(LIBEXECDIR)/pcmon)
SERVER_RUNPATH = $(if $(RUNPATH),$(shell realpath -ms --relative-to=$(LIBEXECDIR)/pcmon $(LIBDIR)))
LAUNCHER := user/pcmctl/commands/serve.c
$(BUILD)/install/pcmctl: $(call objects,$(filter-out $(LAUNCHER),$(PCMCTL_SOURCES))) $(LIBRARY)
	@mkdir -p $(@D)
	$(call link_program,$(RUNPATH)) $(USER_CPPFLAGS) $(CPPFLAGS) \
		-DSERVER_DIRECTORY='"$(SERVER_DIRECTORY)"' $(LAUNCHER) $(PCMCTL_LIBS)

$(BUILD)/install/pcmctl-serve: $(SERVE_INPUTS)
	@mkdir -p $(@D)
	$(call link_program,$(SERVER_RUNPATH)) $(PCMCTL_LIBS) $(SERVE_LIBS)

install-user: user $(BUILD)/install/pcmctl $(BUILD)/install/pcmctl-serve
	install -D -m 755 $(BUILD)/install/pcmctl $(DESTDIR)$(BINDIR)/pcmctl
	install -D -m 755 $(BUILD)/install/pcmctl-serve $(DESTDIR)$(LIBEXECDIR)/pcmon/pcmctl-serve
	rm -r $(BUILD)/install
	install -d $(DESTDIR)$(LIBEXECDIR)/pcmon
	for name in $(COMPAT_PROGRAMS) $(COMPAT_PROGRAMS:=.x); do \
		ln -sfr $(DESTDIR)$(BINDIR)/pcmctl $(DESTDIR)$(LIBEXECDIR)/pcmon/$$name || exit; done
	install -D -m 644 $(LIBRARY) $(DESTDIR)$(LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(DESTDIR)$(LIBDIR)/libpcmon.so
	install -D -m 644 user/lib/pcmon.h $(DESTDIR)$(INCLUDEDIR)/pcmon.h
	install -D -m 644 user/lib/pcmon_regions.h $(DESTDIR)$(INCLUDEDIR)/pcmon_regions.h
	install -D -m 644 include/uapi/linux/pcmon.h $(DESTDIR)$(INCLUDEDIR)/linux/pcmon.h
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed 's|@VERSION@|$(VERSION)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		user/lib/libpcmon.pc.in > $(DESTDIR)$(LIBDIR)/pkgconfig/libpcmon.pc
	$(if $(DESTDIR),,test "$$(id -u)" != 0 || ldconfig)

.SECONDARY: $(call objects,$(EXAMPLE_SOURCES))
-include $(patsubst %.o,%.d,$(call objects,$(USER_SOURCES)))
