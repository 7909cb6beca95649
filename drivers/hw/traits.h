/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRPT_TRAITS_H
#define SRPT_TRAITS_H

#include <rdma/ib_verbs.h>

bool srpt_inline_sends_work(const struct ib_device *ibdev);
bool srpt_speaks_ipv6(const struct ib_device *ibdev);

#endif /* SRPT_TRAITS_H */
