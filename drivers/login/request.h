/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_REQUEST_H
#define SRPT_REQUEST_H

#include "hw/device.h"
#include "login/cm.h"
#include "report/failure.h"

/*
 * A login request, decoded: all that is needed to answer it. It holds no
 * resources, so a request can be refused without allocating anything.
 */
struct srpt_request {
	u32 id;				/* the channel's number, in order of arrival */
	const struct srpt_cm_ops *cm;
	void *cm_id;
	struct srpt_port *port;		/* NULL if the adapter is being added or removed */
	struct srpt_origin origin;
	struct srpt_read_depths offer;
	struct srpt_login_req iu;
	struct srpt_endpoints ends;
	struct srpt_failure failure;	/* why it is refused */
};

enum srpt_cause srpt_request_decode(struct srpt_request *request,
				    const struct srpt_cm_request *received);
void srpt_request_refuse(const struct srpt_request *request);

#endif /* SRPT_REQUEST_H */
