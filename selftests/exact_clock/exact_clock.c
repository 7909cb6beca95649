// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps the clock of an "exact" guest from running while the host serves a file.
 *
 * When such a guest is idle, QEMU skips to its next timer. So a guest that slept for
 * the host's answer would skip on and on, the further the busier the host is, and
 * starting a program could take it seconds. This has it spin instead. PAUSE is slow to
 * emulate, so the wait adds few instructions, and they are all that the clock counts.
 */

#include <linux/module.h>
#include <net/9p/9p.h>
#include <net/9p/client.h>
#include <net/9p/transport.h>

static int (*send_request)(struct p9_client *client, struct p9_req_t *req);

static int send_and_spin(struct p9_client *client, struct p9_req_t *req)
{
	int ret = send_request(client, req);

	while (!ret && READ_ONCE(req->status) < REQ_STATUS_RCVD)
		cpu_relax();
	return ret;
}

/* It is loaded while nothing else runs, and stays. */
static int __init exact_clock_init(void)
{
	struct p9_trans_module *virtio = v9fs_get_trans_by_name("virtio");

	if (!virtio)
		return -ENODEV;
	send_request = virtio->request;
	virtio->request = send_and_spin;
	/* This one sleeps by itself. Without it, the client uses the other for everything. */
	virtio->zc_request = NULL;
	return 0;
}
module_init(exact_clock_init);

MODULE_DESCRIPTION("Waits for the host's files without letting the guest's clock run");
MODULE_LICENSE("GPL");
