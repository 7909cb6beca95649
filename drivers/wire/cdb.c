// SPDX-License-Identifier: GPL-2.0
/*
 * What a CDB's opcode says about its data. LIO believes the direction that the
 * fabric gives it, for I/O and for write protection, so the two must agree.
 */

#include "srpt_wire.h"

#define IN	SRPT_DIR_IN
#define OUT	SRPT_DIR_OUT
#define DIR_MASK 0x03
#define KEEPS	0x04	/* changes no medium, on any type of device */
#define BLOCKS	0x08	/* an ordinary read or write */
#define CHECKS	0x10	/* what a host asks to find out whether a path works */
#define RESERVES 0x20	/* makes a reservation or a registration */
#define IO	0x40	/* other work for the medium than BLOCKS */
#define NO_UA	0x80	/* is served while a unit attention is pending */

#define VARIABLE_LENGTH	0x7f

static const u8 srpt_opcodes[256] = {
	[0x00] = KEEPS | CHECKS,	/* TEST UNIT READY */
	[0x01] = KEEPS,			/* REWIND */
	[0x03] = KEEPS | IN | CHECKS | NO_UA,	/* REQUEST SENSE */
	[0x05] = KEEPS,			/* READ BLOCK LIMITS */
	[0x08] = KEEPS | IN | BLOCKS,	/* READ(6) */
	[0x0a] = OUT | BLOCKS,		/* WRITE(6) */
	[0x11] = KEEPS,			/* SPACE */
	[0x12] = KEEPS | IN | CHECKS | NO_UA,	/* INQUIRY */
	[0x15] = OUT,			/* MODE SELECT(6) */
	[0x16] = KEEPS | RESERVES,	/* RESERVE(6) */
	[0x17] = KEEPS,			/* RELEASE(6) */
	[0x1a] = KEEPS | IN,		/* MODE SENSE(6) */
	[0x1c] = KEEPS | IN,		/* RECEIVE DIAGNOSTIC RESULTS */
	[0x1e] = KEEPS,			/* PREVENT ALLOW MEDIUM REMOVAL */
	[0x25] = KEEPS | IN,		/* READ CAPACITY(10) */
	[0x28] = KEEPS | IN | BLOCKS,	/* READ(10) */
	[0x2a] = OUT | BLOCKS,		/* WRITE(10) */
	[0x2b] = KEEPS,			/* SEEK(10), LOCATE(10) */
	[0x2e] = OUT | IO,		/* WRITE AND VERIFY(10) */
	[0x2f] = KEEPS | IO,		/* VERIFY(10) */
	[0x34] = KEEPS | IO,		/* PRE-FETCH(10), READ POSITION */
	[0x35] = KEEPS | IO,		/* SYNCHRONIZE CACHE(10) */
	[0x37] = KEEPS,			/* READ DEFECT DATA(10) */
	[0x3b] = OUT,			/* WRITE BUFFER */
	[0x41] = OUT | IO,		/* WRITE SAME(10) */
	[0x42] = OUT | IO,		/* UNMAP */
	[0x43] = KEEPS,			/* READ TOC */
	[0x46] = KEEPS,			/* GET CONFIGURATION */
	[0x4a] = KEEPS,			/* GET EVENT STATUS NOTIFICATION */
	[0x4c] = OUT,			/* LOG SELECT */
	[0x4d] = KEEPS | IN,		/* LOG SENSE */
	[0x51] = KEEPS,			/* READ DISC INFORMATION */
	[0x55] = OUT,			/* MODE SELECT(10) */
	[0x56] = KEEPS | RESERVES,	/* RESERVE(10) */
	[0x57] = KEEPS,			/* RELEASE(10) */
	[0x5a] = KEEPS | IN,		/* MODE SENSE(10) */
	[0x5e] = KEEPS | IN,		/* PERSISTENT RESERVE IN */
	[0x5f] = OUT | RESERVES,	/* PERSISTENT RESERVE OUT */
	[0x83] = OUT | IO,		/* EXTENDED COPY */
	[0x84] = KEEPS | IN,		/* RECEIVE COPY RESULTS */
	[0x88] = KEEPS | IN | BLOCKS,	/* READ(16) */
	[0x89] = OUT | IO,		/* COMPARE AND WRITE */
	[0x8a] = OUT | BLOCKS,		/* WRITE(16) */
	[0x8e] = OUT | IO,		/* WRITE AND VERIFY(16) */
	[0x8f] = KEEPS | IO,		/* VERIFY(16) */
	[0x90] = KEEPS | IO,		/* PRE-FETCH(16) */
	[0x91] = KEEPS | IO,		/* SYNCHRONIZE CACHE(16) */
	[0x93] = OUT | IO,		/* WRITE SAME(16) */
	[0x95] = KEEPS | IN,		/* ZBC IN */
	[0x9e] = IN,			/* SERVICE ACTION IN(16) */
	[0xa0] = KEEPS | IN | CHECKS | NO_UA,	/* REPORT LUNS */
	[0xa3] = KEEPS | CHECKS,	/* MAINTENANCE IN */
	[0xa4] = OUT,			/* MAINTENANCE OUT */
	[0xa8] = KEEPS | IN | BLOCKS,	/* READ(12) */
	[0xaa] = OUT | BLOCKS,		/* WRITE(12) */
	[0xae] = OUT | IO,		/* WRITE AND VERIFY(12) */
	[0xaf] = KEEPS | IO,		/* VERIFY(12) */
	[0xb7] = KEEPS,			/* READ DEFECT DATA(12) */
};

static u8 srpt_cdb_traits(const u8 *cdb)
{
	/* Of the service actions of SERVICE ACTION IN(16), these are known only to report. */
	if (cdb[0] == 0x9e) {
		switch (cdb[1] & 0x1f) {
		case 0x10:	/* READ CAPACITY(16) */
		case 0x12:	/* GET LBA STATUS */
		case 0x13:	/* REPORT REFERRALS */
			return KEEPS | IN;
		default:
			break;
		}
	}
	if (cdb[0] != VARIABLE_LENGTH)
		return srpt_opcodes[cdb[0]];

	switch (cdb[8] << 8 | cdb[9]) {
	case 0x0009:	/* READ(32) */
		return KEEPS | IN | IO;
	case 0x000b:	/* WRITE(32) */
	case 0x000c:	/* WRITE AND VERIFY(32) */
	case 0x000d:	/* WRITE SAME(32) */
		return OUT | IO;
	default:
		return 0;
	}
}

enum srpt_dir srpt_cdb_dir(const u8 *cdb)
{
	return srpt_cdb_traits(cdb) & DIR_MASK;
}

bool srpt_cdb_preserves_medium(const u8 *cdb)
{
	return srpt_cdb_traits(cdb) & KEEPS;
}

bool srpt_cdb_moves_blocks(const u8 *cdb)
{
	return srpt_opcodes[cdb[0]] & BLOCKS;
}

bool srpt_cdb_does_io(const u8 *cdb)
{
	return srpt_cdb_moves_blocks(cdb) || srpt_cdb_traits(cdb) & IO;
}

bool srpt_cdb_checks_path(const u8 *cdb)
{
	return srpt_opcodes[cdb[0]] & CHECKS;
}

bool srpt_cdb_ignores_attention(const u8 *cdb)
{
	return srpt_opcodes[cdb[0]] & NO_UA;
}

bool srpt_cdb_reserves(const u8 *cdb)
{
	return srpt_opcodes[cdb[0]] & RESERVES;
}
