/* SPDX-License-Identifier: GPL-2.0 */
/* What a login says, and where it goes. */
#ifndef INITIATOR_LOGIN_H
#define INITIATOR_LOGIN_H

#include "../rawrc/rawrc_abi.h"
#include "bytes.h"

#define LOGIN_MULTIPLE	0x01
#define LOGIN_IMMEDIATE	0x80

struct login {
	struct rawrc_connect cm;
	u64 tag;
	u64 initiator[2];	/* in the order of the wire */
	u64 target[2];
	u32 iu_len;
	u16 formats;
	u16 imm_offset;
	u8 opcode;
	u8 flags;
	u8 cut_to;		/* send only this many bytes; 0 for all */
	bool verbatim;		/* send @cm.private_data as it is */
	u32 memory_bytes;
};

/* The Linux initiator's defaults, and no path. */
void login_init(struct login *login);
/* Takes KEY=VALUE words, which commas or spaces separate; srp_script.c lists them. */
void login_parse(struct login *login, const char *words);
void login_build(const struct login *login, struct rawrc_connect *request);

#endif
