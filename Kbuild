# SPDX-License-Identifier: GPL-2.0

obj-m := ib_srpt.o

ib_srpt-y := $(addprefix drivers/, main.o trace.o compat.o \
	$(addprefix configfs/, fabric.o target.o acl.o value.o limits.o) \
	$(addprefix target/, target.o state.o acl.o host.o origin.o local_addr.o reconcile.o) \
	$(addprefix login/, channel.o login.o request.o session.o quota.o cm_ib.o cm_rdma.o \
		capacity.o session_events.o session_host.o) \
	$(addprefix hw/, device.o discovery.o traits.o) \
	$(addprefix engine/, setup.o engine.o status.o command.o lio.o group.o \
		disk.o lane.o admission.o worker.o budget.o drain.o sweep.o tmf.o reserve.o \
		stats.o throttle.o disk_limits.o notice.o \
		adapter.o sq.o rq.o pool.o) \
	$(addprefix cluster/, configfs.o resource.o members.o device.o local.o share.o gate.o \
		update.o change.o links.o nexus.o pass.o seam.o report.o) \
	$(addprefix wire/reserve, .o _ports.o _record.o _report.o _store.o) \
	$(addprefix report/, events.o failure.o stats.o journal.o proc.o warn.o) \
	$(addprefix wire/, login.o iu.o cdb.o dm.o names.o causes.o address.o attrs.o text.o \
		stats.o))

# The only user of the DLM, so that ib_srpt.ko loads without it.
ifneq ($(CONFIG_DLM),)
obj-m += ib_srpt_dlm.o
ib_srpt_dlm-y := drivers/cluster/dlm.o
endif

ccflags-y := -I$(src)/include -I$(src)/drivers -I$(obj) -include $(src)/include/srpt_compat.h
# Kernels are built as gnu89 before Linux 5.18.
ccflags-y += $(if $(filter -std=gnu89,$(KBUILD_CFLAGS)),-std=gnu11)
CFLAGS_drivers/main.o := -DSRPT_VERSION='"$(strip $(shell cat $(src)/VERSION))"'
CFLAGS_drivers/cluster/dlm.o := $(CFLAGS_drivers/main.o)

# A vendor's OFED replaces the RDMA modules, and keeps its headers and symbol
# versions in a tree of its own. OFED_DIR names that tree, or is "none".
OFED_DIR ?= $(patsubst %/Module.symvers,%,$(firstword $(wildcard \
	/usr/src/ofa_kernel/*/$(KERNELRELEASE)/Module.symvers \
	/usr/src/ofa_kernel/$(KERNELRELEASE)/Module.symvers)))
srpt-foreign-core = $(shell sed -n '/^kernel\//d; s/^\([^:]*\/ib_core\.ko[^:]*\):.*/\1/p' \
	$(MODLIB)/modules.dep 2>/dev/null)

ifeq ($(OFED_DIR),)
ifneq ($(and $(CONFIG_INFINIBAND),$(srpt-foreign-core)),)
$(error $(MODLIB)/$(srpt-foreign-core) replaces the kernel's RDMA core, and its headers were not found. \
	Install the vendor's kernel development package, or set OFED_DIR to its tree)
endif
else ifneq ($(OFED_DIR),none)
ifneq ($(words $(wildcard $(OFED_DIR)/Module.symvers $(OFED_DIR)/include/rdma/ib_verbs.h)),2)
$(error OFED_DIR=$(OFED_DIR) lacks Module.symvers or include/rdma/ib_verbs.h. \
	Name the tree that the vendor built for Linux $(KERNELRELEASE))
endif
LINUXINCLUDE := -I$(OFED_DIR)/include -I$(OFED_DIR)/include/uapi $(LINUXINCLUDE) \
	$(addprefix -include ,$(wildcard $(OFED_DIR)/include/linux/compat-2.6.h))
KBUILD_EXTRA_SYMBOLS += $(OFED_DIR)/Module.symvers
endif

# Distributions backport, so we ask the compiler and not the version number.
quiet_cmd_srpt_probes = PROBE   $@
      cmd_srpt_probes = { echo '/* $(KERNELRELEASE) $(OFED_DIR) */'; \
	$(CONFIG_SHELL) $(src)/drivers/probes.sh $< $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
		$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) $(KBUILD_CFLAGS_MODULE) \
		-DKBUILD_MODNAME='"probe"'; } > $@

$(obj)/srpt_probes.h: $(src)/drivers/probes.c $(src)/drivers/probes.sh FORCE
	$(call if_changed,srpt_probes)

$(addprefix $(obj)/, $(ib_srpt-y) $(ib_srpt_dlm-y)): $(obj)/srpt_probes.h

targets += srpt_probes.h
