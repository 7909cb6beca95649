// SPDX-License-Identifier: GPL-2.0
/* Recording a failure, and putting it into words from the table of causes. */

#include "report/failure.h"

enum srpt_cause srpt_fail_limit(struct srpt_failure *failure, enum srpt_cause cause, s64 got,
				s64 expected)
{
	*failure = (struct srpt_failure){ .cause = cause, .got = got, .expected = expected };
	return cause;
}

enum srpt_cause srpt_fail(struct srpt_failure *failure, enum srpt_cause cause)
{
	return srpt_fail_limit(failure, cause, SRPT_NO_NUMBER, SRPT_NO_NUMBER);
}

enum srpt_cause srpt_fail_errno(struct srpt_failure *failure, int error)
{
	srpt_fail(failure, SRPT_CAUSE_NO_RESOURCES);
	failure->error = error;
	return failure->cause;
}

void srpt_failure_add_detail(struct srpt_failure *failure, const char *fmt, ...)
{
	size_t len = strlen(failure->detail);
	va_list args;

	va_start(args, fmt);
	vsnprintf(failure->detail + len, sizeof(failure->detail) - len, fmt, args);
	va_end(args);
}

/* Writes the value for the word in braces that @field begins with, and returns its length. */
static int srpt_describe_field(const char *field, const struct srpt_failure *failure,
			       const struct srpt_endpoints *ends, char *buf, size_t size)
{
	if (strstarts(field, "{got}"))
		return scnprintf(buf, size, "%lld", failure->got);
	if (strstarts(field, "{expected}"))
		return scnprintf(buf, size, "%lld", failure->expected);
	if (strstarts(field, "{error}"))
		return scnprintf(buf, size, "%d", failure->error);
	if (strstarts(field, "{detail}"))
		return scnprintf(buf, size, "%s", failure->detail);
	if (strstarts(field, "{initiator}"))
		return scnprintf(buf, size, SRPT_ID_FMT, ends->initiator.ext, ends->initiator.guid);
	if (strstarts(field, "{peer}"))
		return scnprintf(buf, size, "%s", ends->peer);
	if (strstarts(field, "{id_ext}"))
		return scnprintf(buf, size, "%016llx", ends->target_id.ext);
	if (strstarts(field, "{ioc_guid}"))
		return scnprintf(buf, size, "%016llx", ends->target_id.guid);
	if (strstarts(field, "{tpg}"))
		return scnprintf(buf, size, "%s/%s", ends->target, ends->tpg);
	WARN_ON_ONCE(!strstarts(field, "{acl}"));
	return scnprintf(buf, size, "%s", ends->acl);
}

void srpt_failure_describe(const struct srpt_failure *failure, const struct srpt_endpoints *ends,
			   char *buf, size_t size)
{
	const char *text = srpt_causes[failure->cause].text, *field;
	size_t len = 0;

	while ((field = strchr(text, '{'))) {
		len += scnprintf(buf + len, size - len, "%.*s", (int)(field - text), text);
		len += srpt_describe_field(field, failure, ends, buf + len, size - len);
		text = strchr(field, '}') + 1;
	}
	strscpy(buf + len, text, size - len);
}
