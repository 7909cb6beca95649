// SPDX-License-Identifier: GPL-2.0
/* The error completions that mlx4, mlx5 and illumos's hermon log. All use the same syndromes. */
#include "evidence.h"
#include "fields.h"

#define MLX4_CQE_BYTES		32
#define MLX4_OPCODE_ERROR	0x1e
#define MLX5_CQE_BYTES		64
#define MLX5_REQUESTER_ERROR	0xd
#define MLX5_RESPONDER_ERROR	0xe
#define STATUS_GENERAL_ERROR	21

/* The first three members of each table. */
enum { CQE_SYNDROME, CQE_VENDOR_SYNDROME, CQE_QPN };

static const struct wire_field mlx4_fields[] = {
	FIELD("syndrome", AS_HEX, 27, 1),
	FIELD("vendor syndrome", AS_HEX, 26, 1),
	FIELD("QPN", AS_HEX, 1, 3),
	FIELD("WQE index", AS_DECIMAL, 24, 2),
	{}
};

static const struct wire_field mlx5_fields[] = {
	FIELD("syndrome", AS_HEX, 55, 1),
	FIELD("vendor syndrome", AS_HEX, 54, 1),
	FIELD("QPN", AS_HEX, 57, 3),
	FIELD("WQE opcode", AS_HEX, 56, 1),
	FIELD("WQE index", AS_DECIMAL, 60, 2),
	{}
};

/* Returns the enum ib_wc_status that the drivers make of @syndrome, or 0 if they know none. */
static int status_of(u8 syndrome)
{
	static const u8 statuses[] = {
		[0x01] = 1, [0x02] = 2, [0x04] = 4, [0x05] = 5, [0x06] = 6, [0x10] = 7, [0x11] = 8,
		[0x12] = 9, [0x13] = 10, [0x14] = 11, [0x15] = 12, [0x16] = 13, [0x22] = 16,
	};

	return syndrome < ARRAY_SIZE(statuses) ? statuses[syndrome] : 0;
}

static const char *mlx5_work_name(const u8 *cqe)
{
	if (cqe[MLX5_CQE_BYTES - 1] >> 4 == MLX5_RESPONDER_ERROR)
		return "a receive";
	switch (cqe[56]) {
	case 0x01:
	case 0x0a:
	case 0x0b:
		return "a send";
	case 0x08:
	case 0x09:
		return "an RDMA WRITE";
	case 0x10:
		return "an RDMA READ";
	case 0x25:
		return "a memory registration";
	default:
		return "a work request";
	}
}

void cqe_report_syndrome(struct evidence *evidence, u8 syndrome, const char *quote)
{
	event_add_code(evidence, "completion-error", status_of(syndrome) ?: STATUS_GENERAL_ERROR,
		       quote);
}

bool cqe_decode(struct evidence *evidence, const u8 *bytes, size_t len, const char *label)
{
	bool named = strcasestr(label, "cqe") || strcasestr(label, "completion");
	bool mlx5 = len == MLX5_CQE_BYTES && (named || all_zero(bytes, len / 2)) &&
		    (bytes[len - 1] >> 4 == MLX5_REQUESTER_ERROR ||
		     bytes[len - 1] >> 4 == MLX5_RESPONDER_ERROR);
	bool mlx4 = len == MLX4_CQE_BYTES && named && (bytes[len - 1] & 0x1f) == MLX4_OPCODE_ERROR;
	const struct wire_field *fields = mlx5 ? mlx5_fields : mlx4_fields;
	__autofree char *summary = NULL;
	u8 syndrome;

	if (!mlx4 && !mlx5)
		return false;
	syndrome = field_read(&fields[CQE_SYNDROME], bytes);
	if (!named && !status_of(syndrome))
		return false;
	summary = xasprintf("%s error CQE for %s on QP 0x%llx: syndrome 0x%02x, vendor syndrome 0x%02llx",
			    mlx5 ? "mlx5" : "mlx4", mlx5 ? mlx5_work_name(bytes) : "a work request",
			    field_read(&fields[CQE_QPN], bytes), syndrome,
			    field_read(&fields[CQE_VENDOR_SYNDROME], bytes));
	fields_list(report_add(evidence->report, LEVEL_NOTE, "error-cqe", "%s", summary), fields,
		    bytes, len);
	cqe_report_syndrome(evidence, syndrome, summary);
	return true;
}
