# SPDX-License-Identifier: GPL-2.0
# Installing srptctl, and the module's source for DKMS to build. Nothing here
# loads or unloads a module.

PREFIX	?= /usr/local
SBINDIR	?= $(PREFIX)/sbin
DATADIR	?= $(PREFIX)/share
UNITDIR	?= $(PREFIX)/lib/systemd/system
# Pacemaker looks nowhere else, whatever the prefix.
OCFDIR	?= /usr/lib/ocf/resource.d
# DKMS looks nowhere else, whatever the prefix.
DKMSDIR	?= /usr/src/srpt-ng-$(VERSION)

module_sources	:= Kbuild VERSION drivers/probes.sh \
		   $(wildcard include/*.h drivers/*.[ch] drivers/*/*.[ch])
installed_tools	:= $(SBINDIR)/srptctl $(UNITDIR)/srpt-ng.service \
		   $(UNITDIR)/srpt-ng-metrics.service $(UNITDIR)/srpt-ng-metrics.timer \
		   $(DATADIR)/srpt-ng/alerts.yml $(OCFDIR)/srpt-ng/target \
		   $(DATADIR)/bash-completion/completions/srptctl \
		   $(DATADIR)/man/man8/srptctl.8 $(DATADIR)/man/man5/srpt-ng.conf.5

.PHONY: install install-tools install-dkms uninstall deb rpm

install: install-tools install-dkms ## Install srptctl, and the module's source for DKMS
ifeq ($(DESTDIR),)
	@echo "Next, build the module and enable the unit:"
	@echo "  dkms install srpt-ng/$(VERSION) && systemctl enable srpt-ng"
	@test ! -d /sys/module/ib_srpt || \
		echo "The loaded ib_srpt goes on serving; 'srptctl doctor' then says how to exchange it."
endif

install-tools: tools man
	install -D $(BUILD)/tools/srptctl $(DESTDIR)$(SBINDIR)/srptctl
	sed 's|@SBINDIR@|$(SBINDIR)|' tools/srpt-ng.service.in | \
		install -D -m 644 /dev/stdin $(DESTDIR)$(UNITDIR)/srpt-ng.service
	sed 's|@SBINDIR@|$(SBINDIR)|' tools/monitoring/srpt-ng-metrics.service.in | \
		install -m 644 /dev/stdin $(DESTDIR)$(UNITDIR)/srpt-ng-metrics.service
	install -m 644 -t $(DESTDIR)$(UNITDIR) tools/monitoring/srpt-ng-metrics.timer
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/srpt-ng tools/monitoring/alerts.yml
	sed 's|@SBINDIR@|$(SBINDIR)|' tools/target.ocf.in | \
		install -D /dev/stdin $(DESTDIR)$(OCFDIR)/srpt-ng/target
	install -D -m 644 tools/srptctl.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/srptctl
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/man/man8 $(BUILD)/man/srptctl.8
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/man/man5 $(BUILD)/man/srpt-ng.conf.5

# Packaging tools read the version from dkms.conf without running it.
install-dkms:
	for file in $(module_sources); do \
		install -D -m 644 $$file $(DESTDIR)$(DKMSDIR)/$$file || exit; \
	done
	sed 's/^PACKAGE_VERSION=.*/PACKAGE_VERSION="$(VERSION)"/' dkms.conf | \
		install -m 644 /dev/stdin $(DESTDIR)$(DKMSDIR)/dkms.conf

uninstall: ## Remove what "make install" installed; the saved configuration stays
	@test -n "$(DESTDIR)" || test ! -d /var/lib/dkms/srpt-ng/$(VERSION) || { \
		echo "DKMS still has the module. First run: dkms remove --all srpt-ng/$(VERSION)" >&2; \
		exit 1; }
	rm -f $(addprefix $(DESTDIR),$(installed_tools))
	rm -rf $(DESTDIR)$(DKMSDIR) $(DESTDIR)$(DATADIR)/srpt-ng

deb: ## Build the Debian packages srpt-ng-dkms and srptctl into build/deb
	@$(LAB)/setup tools/packages debian/packages
	@debian/build $(BUILD)/deb

rpm: ## Build the same packages as RPMs into build/rpm
ifeq ($(wildcard /etc/debian_version),)
	@rpm/build $(BUILD)/rpm
else
	@$(LAB)/setup tools/packages rpm/packages
	@# Here rpm's database does not know the build dependencies.
	@rpm/build $(BUILD)/rpm --nodeps
endif
