// SPDX-License-Identifier: GPL-2.0
/* The "save" verb. */
#include "cmd/edit.h"
#include "cmd/saved.h"
#include "cmd/verbs.h"

static int run_save(const struct args *args)
{
	int status = take_lock();

	return status ? status : saved_write(arg_operand(args, 0), arg_flag(args, "force"), false);
}

const struct verb verb_save = {
	.name = "save",
	.operands = "[FILE|-]",
	.summary = "Write the running configuration to a file, keeping the previous one",
	.options = (const struct verb_option[]){
		{ "force", NULL, "also if that drops disks that are missing or were never applied",
		  false },
		{}
	},
	.max_operands = 1,
	.run = run_save,
};
