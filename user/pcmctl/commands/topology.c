// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "frame.h"
#include "topology.h"

static const char help[] =
	"Usage: pcmctl topology\n\n"
	"Shows each socket, its stacks (groups of PCIe lanes that share counters), their ports and\n"
	"the devices below them, with each link's speed and width and the payload it can carry.\n";

/* Cache slices, memory channels and the like: they have no devices, so they are only counted. */
static bool is_other_box(const struct pcmon_node *node)
{
	return PCMON_HAS(node, PCMON_A_NODE_BOX_TYPE) && node->scope != PCMON_SCOPE_STACK;
}

/* The boxes of a type are neighbours. One that has its type's name is a lone register. */
static void add_socket(struct text *line, const struct pcmon_node *node)
{
	const char *separator = "  other counter boxes: ";
	size_t count = 0;

	text_printf(line, "Socket %u", node->socket);
	for (const struct pcmon_node *box = node->first_child; box; box = box->next_sibling) {
		if (!is_other_box(box) || strcmp(box->name, box->box_type) == 0)
			continue;
		count++;
		if (box->next_sibling && strcmp(box->next_sibling->box_type, box->box_type) == 0)
			continue;
		text_printf(line, "%s%zu %s", separator, count, box->box_type);
		separator = ", ";
		count = 0;
	}
}

static void add_stack(struct text *line, const struct pcmon_node *node)
{
	text_printf(line, "Stack %s", node->name);
	if (PCMON_HAS(node, PCMON_A_NODE_PCI_BUS))
		text_printf(line, "  bus %04x:%02x", node->pci_domain, node->pci_bus);
}

static void add_port(struct text *line, const struct pcmon_node *node)
{
	const struct pcmon_node *device = node->first_child;
	uint32_t flags = pcmon_port_link_flags(node);
	double capacity = pcmon_port_capacity(node);

	text_printf(line, "Port %s", node->name);
	if (device && PCMON_HAS(device, PCMON_A_NODE_LINK_WIDTH)) {
		text_add(line, "  ");
		text_link(line, device->link_speed, device->link_width);
		text_printf(line, " (%g GT/s), max payload %u B", device->link_speed / 1e3,
			    device->link_payload);
	} else if (node->link_max_width) {
		text_add(line, "  up to ");
		text_link(line, node->link_max_speed, node->link_max_width);
	}
	if (capacity > 0) {
		text_add(line, ", ");
		text_quantity(line, capacity, "B/s");
		text_add(line, " each way");
	}
	if (flags & PCMON_LINK_DEGRADED)
		text_add(line, "  [degraded]");
	if (flags & PCMON_LINK_NARROW_UPSTREAM)
		text_add(line, "  [narrow-upstream]");
}

static void add_device(struct text *line, const struct pcmon_node *node)
{
	bool below_able =
		node->link_speed < node->link_max_speed || node->link_width < node->link_max_width;
	struct device device;

	device_describe(&device, node, SYSFS_PCI_DEVICES);
	text_printf(line, "%s ", device.address);
	text_device(line, &device);
	device_release(&device);
	/* The port's line has the first link, unless there is more to say of it. */
	if (!PCMON_HAS(node, PCMON_A_NODE_LINK_WIDTH) ||
	    (node->parent->scope == PCMON_SCOPE_PORT && !below_able))
		return;
	text_add(line, "  ");
	text_link(line, node->link_speed, node->link_width);
	if (below_able) {
		text_add(line, ", able to run ");
		text_link(line, node->link_max_speed, node->link_max_width);
	}
}

static void print_node(const struct pcmon_node *node)
{
	static void (*const describers[])(struct text * line, const struct pcmon_node *node) = {
		[PCMON_SCOPE_SOCKET] = add_socket,
		[PCMON_SCOPE_STACK] = add_stack,
		[PCMON_SCOPE_PORT] = add_port,
		[PCMON_SCOPE_DEVICE] = add_device,
	};
	static const struct {
		uint32_t flag;
		const char *word;
	} flags[] = {
		{ PCMON_NODE_EMPTY, "empty" },
		{ PCMON_NODE_ON_DIE, "on-die" },
		{ PCMON_NODE_UNMAPPED, "unmapped" },
		{ PCMON_NODE_UNVERIFIED, "unverified" },
	};
	struct text line = { 0 };

	for (const struct pcmon_node *above = node->parent; above->parent; above = above->parent)
		text_add(&line, "  ");
	if (node->scope < ARRAY_SIZE(describers) && describers[node->scope])
		describers[node->scope](&line, node);
	else
		text_printf(&line, "%s %s", pcmon_scope_name(node->scope), node->name);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (node->flags & flags[i].flag)
			text_printf(&line, "  [%s]", flags[i].word);
	puts(text_string(&line));
	text_free(&line);
}

void topology_print(const struct pcmon_topology *topology)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	for (const struct pcmon_node *node = root; (node = pcmon_node_next(node, root));)
		if (!(node->flags & PCMON_NODE_UNATTRIBUTED) && !is_other_box(node))
			print_node(node);
}

static int print_topology(struct pcmon *connection, const struct pcmon_info *info)
{
	struct pcmon_topology *topology;
	int error = pcmon_get_topology(connection, &topology);

	if (error)
		return fail_library(error);
	device_names_load(topology, NULL);
	printf("%s (%s)\n", info->cpu_name, info->cpu_id);
	topology_print(topology);
	device_names_free();
	pcmon_topology_free(topology);
	return 0;
}

static int run(int argc, char **argv)
{
	return run_report(argc, argv, help, print_topology);
}

const struct command topology_command = {
	.name = "topology",
	.summary = "show the sockets, stacks, ports, links and devices",
	.run = run,
};
