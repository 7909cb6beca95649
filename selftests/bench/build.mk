# SPDX-License-Identifier: GPL-2.0

.PHONY: bench
bench: ## Measure against the in-tree driver and tcm_loop, in guests
	@selftests/bench/bench
