// SPDX-License-Identifier: GPL-2.0-only
/* The capacity and the flags of PCIe links, and the checks on a topology. */
#include <criterion/criterion.h>

#include "fixtures.h"

#define BRIDGE .flags = PCMON_NODE_BRIDGE
#define MAXIMUM(speed, width) .link_max_speed = (speed), .link_max_width = (width)

/* Checks the capacity and the flags of the port, which is node 1. */
static void check_port(const struct pcmon_node *nodes, size_t count, double capacity,
		       uint32_t flags)
{
	struct pcmon_topology *topology = make_topology(nodes, count);

	cr_assert_float_eq(pcmon_port_capacity(pcmon_topology_find(topology, 1)), capacity, 1);
	cr_assert_eq(pcmon_port_link_flags(pcmon_topology_find(topology, 1)), flags);
	pcmon_topology_free(topology);
}

Test(link, capacity_allows_for_encoding_and_packet_overhead)
{
	cr_assert_float_eq(pcmon_link_capacity(2500, 1, 128), 250e6 * 128 / 152, 1);
	cr_assert_float_eq(pcmon_link_capacity(8000, 16, 256), 14.403e9, 1e6);
	cr_assert_float_eq(pcmon_link_capacity(32000, 16, 512), 60.194e9, 1e6);
	cr_assert_float_eq(pcmon_link_capacity(64000, 1, 240), 7.375e9 * 240 / 256, 1);
	cr_assert(pcmon_link_capacity(0, 16, 256) == 0 && pcmon_link_capacity(8000, 16, 0) == 0);
}

Test(link, functions_share_a_link_which_may_be_degraded_or_in_a_small_slot)
{
	struct pcmon_node nodes[] = {
		{ NODE(1, 0, PORT), MAXIMUM(16000, 16) },
		{ NODE(2, 1, DEVICE), LINK(8000, 8), MAXIMUM(8000, 8) },
		{ NODE(3, 1, DEVICE), LINK(8000, 8), MAXIMUM(8000, 8) },
	};
	double capacity = pcmon_link_capacity(8000, 8, 256);

	check_port(nodes, 3, capacity, 0);
	nodes[1].link_max_width = 16;
	check_port(nodes, 2, capacity, PCMON_LINK_DEGRADED);
	nodes[0].link_max_width = 8;
	check_port(nodes, 2, capacity, PCMON_LINK_NARROW_UPSTREAM);
	nodes[1].link_speed = 0;
	check_port(nodes, 2, 0, PCMON_LINK_NARROW_UPSTREAM);
	check_port(nodes, 1, 0, 0);
}

Test(link, a_slow_link_is_not_degraded_and_has_its_full_speed_in_reserve)
{
	const struct pcmon_node nodes[] = {
		{ NODE(1, 0, PORT), MAXIMUM(16000, 16) },
		{ NODE(2, 1, DEVICE), LINK(2500, 16), MAXIMUM(32000, 16) },
	};
	const struct pcmon_link_change change = { .present = 1 << PCMON_A_LINK_WIDTH,
						  .node = 1,
						  .speed = 16000,
						  .width = 8,
						  .payload = 256 };
	struct pcmon_topology *topology = make_topology(nodes, 2);
	const struct pcmon_node *port = pcmon_topology_find(topology, 1);

	cr_assert_eq(pcmon_port_link_flags(port), PCMON_LINK_SLOW | PCMON_LINK_NARROW_UPSTREAM);
	cr_assert(pcmon_port_max_capacity(port) == pcmon_link_capacity(16000, 16, 256));
	cr_assert(pcmon_port_full_speed_capacity(port) == 0);

	pcmon_topology_apply_link(topology, &change);
	cr_assert_eq(pcmon_port_link_flags(port), PCMON_LINK_DEGRADED | PCMON_LINK_NARROW_UPSTREAM);
	cr_assert(pcmon_port_capacity(port) == pcmon_link_capacity(16000, 8, 256));
	pcmon_topology_free(topology);
}

Test(link, a_switch_carries_the_lesser_of_its_uplink_and_its_downlinks)
{
	struct pcmon_node nodes[] = {
		{ NODE(1, 0, PORT) },		{ NODE(2, 1, DEVICE), BRIDGE, LINK(16000, 16) },
		{ NODE(3, 2, DEVICE), BRIDGE }, { NODE(4, 3, DEVICE), LINK(16000, 4) },
		{ NODE(5, 2, DEVICE), BRIDGE }, { NODE(6, 5, DEVICE), LINK(16000, 4) },
		{ NODE(7, 2, DEVICE), BRIDGE },
	};

	check_port(nodes, 7, pcmon_link_capacity(16000, 8, 256), 0);
	nodes[1].link_width = 4;
	check_port(nodes, 7, pcmon_link_capacity(16000, 4, 256), 0);
	nodes[1].link_width = 2;
	check_port(nodes, 7, pcmon_link_capacity(16000, 2, 256), PCMON_LINK_NARROW_UPSTREAM);
}

Test(topology, refuses_orphans_cycles_and_repeated_ids)
{
	cr_assert_null(make_topology((struct pcmon_node[]){ { NODE(1, 9, PORT) } }, 1));
	cr_assert_null(make_topology(
		(struct pcmon_node[]){ { NODE(1, 2, PORT) }, { NODE(2, 1, PORT) } }, 2));
	cr_assert_null(make_topology(
		(struct pcmon_node[]){ { NODE(1, 0, PORT) }, { NODE(1, 0, PORT) } }, 2));
	cr_assert_null(make_topology((struct pcmon_node[]){ { NODE(0, 0, PORT) } }, 1));
}
