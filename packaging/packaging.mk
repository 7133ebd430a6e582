# SPDX-License-Identifier: GPL-2.0-only
#
# The tarball, the packages, and what is installed beside the programs: docs/reference/install.md.

DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
ZSHDIR ?= $(DATADIR)/zsh/site-functions
SYSCONFDIR ?= /etc

# .invalid is reserved, and reaches nobody.
MAINTAINER ?= The pcmon project <packages@pcmon.invalid>
# In the tarball, every file has the time of the commit that it was made from.
SOURCE_DATE_EPOCH ?= $(shell test -e .git && git log -1 --format=%ct 2>/dev/null || \
	stat -c %Y dkms.conf)
PACKAGE_ENV = MAINTAINER='$(MAINTAINER)' SOURCE_DATE_EPOCH=$(SOURCE_DATE_EPOCH)

DIST := pcmon-$(VERSION)
TARBALL := $(BUILD)/$(DIST).tar.gz
DEB_TREE := $(BUILD)/deb/$(DIST)
list_sources = if test -e .git; then git ls-files; else \
	find . \( -path ./build -o -path ./$(BUILD) -o -name __pycache__ -o -name '.*_cache' \) -prune \
	-o ! -type d -printf '%P\n'; fi

.PHONY: dist deb rpm module-deb man install-support install-dkms-source
dist:
	@mkdir -p $(BUILD)
	{ $(list_sources); } > $(TARBALL).list
	LC_ALL=C sort -u $(TARBALL).list | tar --create --file $(TARBALL) --format=gnu --no-recursion \
		--use-compress-program 'gzip -9n' --transform 's|^|$(DIST)/|S' --mode=u+w,go=u-w \
		--owner=0 --group=0 --numeric-owner --mtime=@$(SOURCE_DATE_EPOCH) --files-from -
	@rm $(TARBALL).list

# The packages are built from the tarball, and this make's variables are kept out of that build.
fresh_environment := env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u DESTDIR
deb: dist
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb
	tar --extract --file $(TARBALL) --directory $(BUILD)/deb
	cp -r $(DEB_TREE)/packaging/debian $(DEB_TREE)
	sed -i 's|^Maintainer: .*|Maintainer: $(MAINTAINER)|' $(DEB_TREE)/debian/control
	$(PACKAGE_ENV) packaging/changelog $(VERSION) > $(DEB_TREE)/debian/changelog
	cd $(DEB_TREE) && $(fresh_environment) dpkg-buildpackage --build=binary --no-sign --no-pre-clean

RPM_TREE := $(abspath $(BUILD))/rpm
rpm: dist
	rm -rf $(RPM_TREE)
	mkdir -p $(RPM_TREE)
	sed -e 's|@VERSION@|$(VERSION)|; s|@MAINTAINER@|$(MAINTAINER)|' \
		-e "s|@DATE@|$$(LC_ALL=C date -u -d @$(SOURCE_DATE_EPOCH) '+%a %b %d %Y')|" \
		packaging/rpm/pcmon.spec.in > $(RPM_TREE)/pcmon.spec
	$(fresh_environment) $(PACKAGE_ENV) rpmbuild -ba --define 'packager $(MAINTAINER)' \
		--define '_topdir $(RPM_TREE)' --define '_sourcedir $(abspath $(BUILD))' \
		--define '_rpmdir $(RPM_TREE)' --define '_srcrpmdir $(RPM_TREE)' \
		--define '_build_name_fmt %%{NAME}-%%{VERSION}-%%{RELEASE}.%%{ARCH}.rpm' \
		$(RPMBUILD_FLAGS) $(RPM_TREE)/pcmon.spec

ifneq ($(filter module-deb,$(MAKECMDGOALS)),)
ifeq ($(or $(and $(SIGN_KEY),$(SIGN_CERT)),$(filter yes,$(UNSIGNED))),)
$(error Give SIGN_KEY=FILE and SIGN_CERT=FILE, or UNSIGNED=yes for hosts without Secure Boot)
endif
endif
module-deb: module
	$(PACKAGE_ENV) packaging/module-deb $(MODULE_BUILD)/pcmon.ko $(KDIR) \
		'$(SIGN_KEY)' '$(SIGN_CERT)' $(BUILD)/module-deb

man: user
	rm -rf $(BUILD)/man
	$(PACKAGE_ENV) packaging/man/generate $(BUILD)/bin/pcmctl $(BUILD)/man

# Installs template $(1) as $(2), with this installation's folders in it.
install_template = install -d $(dir $(DESTDIR)$(2)) && \
	sed 's|@BINDIR@|$(BINDIR)|; s|@DATADIR@|$(DATADIR)|; s|@SYSCONFDIR@|$(SYSCONFDIR)|' \
	packaging/$(1) > $(DESTDIR)$(2) && chmod 644 $(DESTDIR)$(2)

install-user: install-support
install-support: man
	for section in 1 3 4; do \
		install -D -m 644 -t $(DESTDIR)$(MANDIR)/man$$section $(BUILD)/man/*.$$section || exit; done
	rm -r $(BUILD)/man
	install -D -m 755 packaging/completion/candidates $(DESTDIR)$(DATADIR)/pcmon/candidates
	$(call install_template,completion/pcmctl.bash,$(DATADIR)/bash-completion/completions/pcmctl)
	$(call install_template,completion/pcmctl.zsh,$(ZSHDIR)/_pcmctl)
	$(call install_template,systemd/pcmon-exporter.service,$(UNITDIR)/pcmon-exporter.service)
	install -D -m 644 packaging/systemd/pcmon-exporter.default \
		$(DESTDIR)$(DATADIR)/pcmon/pcmon-exporter.default

# POST_ADD is removed because each package decides on the kernel hooks itself. DKMS would also put
# back a hook that the administrator has deleted.
DKMS_SOURCE = $(DESTDIR)/usr/src/$(DIST)
install-dkms-source:
	for file in $(MODULE_SOURCES); do install -D -m 644 $$file $(DKMS_SOURCE)/$$file || exit; done
	sed -i '/^POST_ADD=/d' $(DKMS_SOURCE)/dkms.conf
	install -D -m 755 packaging/kernel-hook $(DESTDIR)/usr/share/pcmon-dkms/kernel-hook
