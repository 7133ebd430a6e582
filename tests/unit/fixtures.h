/* SPDX-License-Identifier: GPL-2.0-only */
/* Made-up topologies for the tests of libpcmon and pcmctl. */
#ifndef UNIT_FIXTURES_H
#define UNIT_FIXTURES_H

#include <errno.h>

#include "pcmon.h"
#include "sample.h"
#include "util.h"

#define SECOND UINT64_C(1000000000)

/* clang-format off */
#define LINK(speed, width)                                                                \
	.present = BIT(PCMON_A_NODE_LINK_WIDTH) | BIT(PCMON_A_NODE_PCI_DEVFN),            \
	.link_speed = (speed), .link_width = (width), .link_payload = 256
/* clang-format on */
#define NODE(number, above, kind) .id = (number), .parent_id = (above), .scope = PCMON_SCOPE_##kind

/* Builds a topology from copies of @nodes. Returns NULL if the library refuses them. */
struct pcmon_topology *make_topology(const struct pcmon_node *nodes, size_t count);

#endif
