# SPDX-License-Identifier: GPL-2.0

obj-m := ib_srpt.o

ib_srpt-y := $(addprefix drivers/, \
	main.o fabric.o configfs_target.o configfs_acl.o configfs_value.o \
	target.o target_state.o acl.o ident.o \
	login.o refusal.o channel.o session.o \
	device.o reconcile.o cm_ib.o cm_rdma.o discovery.o \
	journal.o proc.o trace.o \
	$(addprefix engine/, setup.o engine.o tmf.o command.o lane.o lio.o nexus.o \
		adapter.o sq.o rq.o pool.o) \
	$(addprefix wire/, login.o iu.o cdb.o dm.o names.o))

ccflags-y := -I$(src)/include -I$(src)/drivers -I$(obj) -include $(src)/include/srpt_compat.h
CFLAGS_drivers/main.o := -DSRPT_VERSION='"$(strip $(shell cat $(src)/VERSION))"'

# Distributions backport, so we ask the compiler and not the version number.
srpt-probes := BASELINE DIRECT_SUBMIT SHRINKER_ALLOC

srpt-probe = $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	$(KBUILD_CFLAGS_MODULE) -DKBUILD_MODNAME='"probe"' -w -fsyntax-only $<

quiet_cmd_srpt_probes = PROBE   $@
      cmd_srpt_probes = { \
	echo '/* $(KERNELRELEASE) */'; \
	for probe in $(srpt-probes); do \
		if $(srpt-probe) -DPROBE_$$probe 2>/dev/null; then \
			printf '\043define SRPT_HAVE_%s\n' $$probe; \
		fi; \
	done; } > $@

$(obj)/srpt_probes.h: $(src)/drivers/probes.c FORCE
	$(call if_changed,srpt_probes)

$(addprefix $(obj)/, $(ib_srpt-y)): $(obj)/srpt_probes.h

targets += srpt_probes.h
