# SPDX-License-Identifier: GPL-2.0
#
# Everything is built under build/, except by "make modules". The module's own
# rules are in Kbuild.
#
# Userspace comes in through fragments, tools/build.mk and selftests/*/build.mk,
# which add what they build to TOOLS, GUEST_PROGS or HOST_TESTS.

KDIR	?= /lib/modules/$(shell uname -r)/build
BUILD	:= build
LAB	:= selftests/lab
VERSION	:= $(file < VERSION)

CFLAGS		?= -O2 -g
WERROR		?= -Werror
USER_CFLAGS	 = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra $(WERROR) -Iinclude $(CPPFLAGS) $(CFLAGS)
SAN_CFLAGS	 = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

TOOLS		:=
GUEST_PROGS	:=
HOST_TESTS	:=
SUITE		 = $(LAB)/suite $(if $(RESUME),--resume)
HOST_RESULTS	:= $(BUILD)/results/host.results

# Installing a package can rebuild the host's initramfs, which takes RESUME for its swap device.
unexport RESUME

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

include $(wildcard tools/build.mk selftests/*/build.mk) install.mk

.PHONY: all modules tools guest-programs host-programs list-host-tests setup demo test test-all \
	test-host test-debug test-system test-cluster demo-cluster \
	test-newest test-times lint docs clean help

all: modules tools

modules: ## Build ib_srpt.ko for the running kernel, or for KDIR=<headers>
	@test -e $(KDIR)/Makefile || { \
		echo "No kernel headers in $(KDIR): install them, or set KDIR." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tools: $(TOOLS) ## Build srptctl

guest-programs: $(GUEST_PROGS)

host-programs: $(HOST_TESTS)

list-host-tests:
	@printf '%s\n' $(HOST_TESTS)

setup:
	@$(LAB)/setup

demo: ## Export a disk and use it, in a guest; needs no RDMA hardware
	@$(LAB)/setup $(LAB)/packages tools/packages
	@$(MAKE) -s -j$(shell nproc) tools
	@$(LAB)/run --no-build --no-slub-debug -- selftests/demo/demo.sh

demo-cluster: ## Lose one of two gateways under I/O, in guests with Pacemaker
	@selftests/demo/rack

test: ## Run each test once: on the host, or in a guest on Linux 6.12 or 5.10
	@$(SUITE) test

test-all: ## Run every test on every kernel; RESUME=1 runs only what has not passed
	@$(SUITE) all

test-host: setup ## Run the host tests alone, or those matching T=<text>
	@$(MAKE) -s tools host-programs
	@$(LAB)/host-tests $(HOST_RESULTS) \
		$(if $(T),$(foreach t,$(HOST_TESTS),$(if $(findstring $(T),$(t)),$(t))),$(HOST_TESTS))

test-debug: ## Run the guest tests on a kernel with KASAN, lockdep and kmemleak
	@$(SUITE) debug

test-system: ## Install, reboot, and fail over between gateways, in whole guest systems
	@$(SUITE) system

test-cluster: ## Serve one disk from several gateways, also under Pacemaker
	@$(SUITE) system-cluster $(addprefix system-pacemaker_,san drbd rbd)

test-newest: ## Run the guest tests on the newest kernel in Debian's backports
	@$(SUITE) newest

test-times: ## Put the last run's times into selftests/lab/schedule
	@$(LAB)/plan --refresh

lint: setup ## Check style and run the static checkers, on everything or on FILES=<files>
	@$(LAB)/lint $(FILES) -- $(USER_CFLAGS) $(CTL_CFLAGS) $(LINT_CFLAGS)

docs: ## Build the manual into build/html
	sphinx-build -q -W --keep-going -d $(BUILD)/doctrees Documentation $(BUILD)/html

clean: ## Remove what was built; the cache of kernels stays
	rm -rf $(BUILD) Module.symvers modules.order
	find . -name .git -prune -o -type f \( -name '*.o' -o -name '*.ko' -o -name '*.mod' \
		-o -name '*.mod.c' -o -name '.*.cmd' -o -name '.*.d' \) -exec rm {} +

help: ## Show this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter Makefile %.mk,$(MAKEFILE_LIST)) | \
		expand -t 14
