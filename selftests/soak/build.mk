# SPDX-License-Identifier: GPL-2.0

GUEST_PROGS += $(BUILD)/guest/soak-writer

$(BUILD)/guest/soak-writer: selftests/soak/writer.c
	@mkdir -p $(@D)
	$(CC) $(USER_CFLAGS) -pthread -o $@ $<

SOAK_FAULTS ?= 1000
SOAK_KERNEL ?= 6.12

.PHONY: soak
soak: ## Cause SOAK_FAULTS random faults under verified writes; SOAK_SEED repeats a run
	@SRPT_SOAK_FAULTS='$(SOAK_FAULTS)' SRPT_SOAK_SEED='$(or $(SOAK_SEED),random)' \
		$(LAB)/run -k $(SOAK_KERNEL) -t $$((600 + 20 * $(SOAK_FAULTS))) 'fault_soak*'
