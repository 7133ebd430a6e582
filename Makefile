# SPDX-License-Identifier: GPL-2.0-only
#
#   make                the module for the running kernel, libpcmon and pcmctl
#   make install        honours PREFIX, DESTDIR and KDIR
#   make dist, make deb, make rpm, make module-deb: see docs/reference/install.md
#
# tests/tests.mk has the targets that need the virtual Xeon.

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)

PREFIX ?= /usr/local
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD ?= build
MODULE_BUILD ?= $(BUILD)/module

MODULE_SOURCES := Kbuild dkms.conf include/uapi/linux/pcmon.h \
	$(wildcard cpudb/*.[ch] kmod/*.[ch] kmod/*/*.[ch] kmod/*/*/*.[ch])

.PHONY: all module install install-module clean
all: module user
install: install-module install-user

# Kbuild writes its objects beside the sources, so it works on a tree of links. Links to
# files that have gone are deleted, since Kbuild compiles every source that it finds.
module:
	@test -f $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR): install them (Debian: linux-headers-$$(uname -r))" \
			"or set KDIR." >&2; exit 1; }
	@mkdir -p $(addprefix $(MODULE_BUILD)/,$(sort $(dir $(MODULE_SOURCES))))
	@find $(MODULE_BUILD) -xtype l -delete
	@for file in $(MODULE_SOURCES); do \
		test $$file -ef $(MODULE_BUILD)/$$file || ln -sfr $$file $(MODULE_BUILD)/$$file; done
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) modules

install-module: module
	$(MAKE) -C $(KDIR) M=$(abspath $(MODULE_BUILD)) INSTALL_MOD_DIR=extra \
		INSTALL_MOD_PATH=$(if $(DESTDIR),$(abspath $(DESTDIR))) DEPMOD=true modules_install
	$(if $(DESTDIR),,depmod $$(modinfo -F vermagic $(MODULE_BUILD)/pcmon.ko | cut -d' ' -f1))

clean:
	rm -rf $(BUILD)

-include user/user.mk
-include packaging/packaging.mk
-include tests/tests.mk
