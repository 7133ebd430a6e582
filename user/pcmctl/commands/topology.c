// SPDX-License-Identifier: GPL-2.0-only
/*
 * 'pcmctl topology': prints the module's tree of sockets, stacks, ports and devices, as indented
 * lines or as JSON.
 */
#include <stdio.h>

#include "commands.h"
#include "cpudb/box_probe.h"
#include "host/cpus.h"
#include "model/weak_links.h"
#include "query.h"
#include "session/module.h"
#include "topology.h"
#include "util/json.h"
#include "util/numbers.h"

static const char help[] =
	"Usage: pcmctl topology [OPTIONS]\n\n"
	"Shows each socket, its stacks (groups of PCIe lanes that share counters), their ports and\n"
	"the devices below them, with each link's speed and width and the payload it can carry.\n"
	"Each port is marked by how pcmon knows its counters: [measured], or from a [table].\n"
	"A switch's ports have no lines of their own: each device names the one that it is below.\n\n" QUERY_OPTIONS_HELP
	"  -d, --device DEVICE   only this device and what is above it; may be repeated. Give a PCI\n"
	"                        address, a name such as eth0, a driver, or part of a model's name\n";

/**
 * struct flag_label - a word that is printed after a node that has a certain flag
 * @word: The word.
 * @link_flag: The flag of a port's link that it stands for, or 0.
 * @node_flag: The flag of a node that it stands for, or 0.
 */
static const struct flag_label {
	const char *word;
	uint32_t link_flag, node_flag;
} flag_labels[] = {
	{ .word = "degraded", .link_flag = PCMON_LINK_DEGRADED },
	{ .word = "low-speed", .link_flag = PCMON_LINK_SLOW },
	{ .word = "narrow-upstream", .link_flag = PCMON_LINK_NARROW_UPSTREAM },
	{ .word = "empty", .node_flag = PCMON_NODE_EMPTY },
	{ .word = "on-die", .node_flag = PCMON_NODE_ON_DIE },
	{ .word = "unmapped", .node_flag = PCMON_NODE_UNMAPPED },
	{ .word = "unverified", .node_flag = PCMON_NODE_UNVERIFIED },
};

static bool has_label(const struct pcmon_node *node, const struct flag_label *label)
{
	return (node->flags & label->node_flag) ||
	       (node->scope == PCMON_SCOPE_PORT &&
		(pcmon_port_link_flags(node) & label->link_flag));
}

/* Says how the module knows which counters see a port. */
static const char *map_source(const struct pcmon_node *port)
{
	return port->flags & PCMON_NODE_MEASURED ? "measured" : "table";
}

/* Leaves out the nodes that exist only to carry a series: unattributed and removed ones. */
static bool is_listed(const struct pcmon_node *node)
{
	return !(node->flags & (PCMON_NODE_UNATTRIBUTED | PCMON_NODE_REMOVED));
}

static bool is_chosen(const struct node_selection *selection, const struct pcmon_node *node)
{
	const struct pcmon_node *port = pcmon_node_ancestor(node, PCMON_SCOPE_PORT);
	struct device device;
	bool chosen;

	if (!port) {
		for (size_t i = 0; i < selection->count; i++)
			if (selection->nodes[i] == node->id)
				return true;
		return false;
	}
	if (node->scope != PCMON_SCOPE_DEVICE || !node_selection_has_port(selection, port->id))
		return false;
	device_describe(&device, node, SYSFS_PCI_DEVICES);
	chosen = node_selection_has(selection, port->id, &device);
	device_release(&device);
	return chosen;
}

/* Whether the node is a chosen device, or is above one. An empty selection has every node. */
static bool is_selected(const struct node_selection *selection, const struct pcmon_node *top)
{
	if (!selection->count)
		return true;
	for (const struct pcmon_node *node = top; node; node = pcmon_node_next(node, top))
		if (is_chosen(selection, node))
			return true;
	return false;
}

static bool is_bridge(const struct pcmon_node *node)
{
	return node->scope == PCMON_SCOPE_DEVICE && (node->flags & PCMON_NODE_BRIDGE);
}

/* A downstream port is a bridge inside a switch: it has no link above it, but its parent has. */
static bool is_switch_port(const struct pcmon_node *node)
{
	return node->parent && is_bridge(node) && !PCMON_HAS(node, PCMON_A_NODE_LINK_WIDTH) &&
	       is_bridge(node->parent) && PCMON_HAS(node->parent, PCMON_A_NODE_LINK_WIDTH);
}

/*
 * Returns whether the node is a box other than a stack, such as a cache slice or a memory channel.
 * These have no devices, so the tree only says how many of them a socket has.
 */
static bool is_other_box(const struct pcmon_node *node)
{
	return PCMON_HAS(node, PCMON_A_NODE_BOX_TYPE) && node->scope != PCMON_SCOPE_STACK;
}

static bool is_auxiliary(const struct cpudb_model *model, const struct pcmon_node *box)
{
	for (size_t i = 0; model && model->probes[i]; i++)
		if (strcmp(model->probes[i]->type->name, box->box_type) == 0)
			return model->probes[i]->type->auxiliary;
	return false;
}

/*
 * Describes a socket, with the number of its boxes of each type. Boxes of one type are adjacent
 * siblings. A box that has the name of its type is just a single register, and is left out. So is
 * one that only raw events use.
 */
static void add_socket(struct text *line, const struct pcmon_node *node)
{
	const char *separator = "  other counter boxes: ";
	const struct cpudb_model *model = cpu_model_here();
	size_t count = 0;

	text_printf(line, "Socket %u", node->socket);
	for (const struct pcmon_node *box = node->first_child; box; box = box->next_sibling) {
		if (!is_other_box(box) || strcmp(box->name, box->box_type) == 0 ||
		    is_auxiliary(model, box))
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
	double capacity = pcmon_port_capacity(node);

	text_printf(line, "Port %s", node->name);
	if (device && PCMON_HAS(device, PCMON_A_NODE_LINK_WIDTH)) {
		text_add(line, "  ");
		text_link(line, device->link_speed, device->link_width);
		text_printf(line, " (%g GT/s), max payload %u B%s", device->link_speed / 1e3,
			    device->link_payload,
			    PCMON_HAS(device, PCMON_A_NODE_LINK_PAYLOAD) ? "" : " assumed");
	} else if (node->link_max_width) {
		text_add(line, "  up to ");
		text_link(line, node->link_max_speed, node->link_max_width);
	}
	if (capacity > 0) {
		text_add(line, ", ");
		text_quantity(line, capacity, "B/s");
		text_add(line, " each way");
	}
}

static void add_device(struct text *line, const struct pcmon_node *node)
{
	bool below_maximum =
		node->link_speed < node->link_max_speed || node->link_width < node->link_max_width;
	struct device device;

	device_describe(&device, node, SYSFS_PCI_DEVICES);
	text_printf(line, "%s ", device.address);
	text_device(line, &device);
	device_release(&device);
	/*
	 * The port's line shows the first link already. Repeat it only if it is below its maximum.
	 */
	if (!PCMON_HAS(node, PCMON_A_NODE_LINK_WIDTH) ||
	    (node->parent->scope == PCMON_SCOPE_PORT && !below_maximum))
		return;
	text_add(line, "  ");
	text_link(line, node->link_speed, node->link_width);
	if (below_maximum) {
		text_add(line, ", able to run ");
		text_link(line, node->link_max_speed, node->link_max_width);
	}
}

/* Says what the lines of a switch's ports would: how many they are, and which one a device has. */
static void add_switch_ports(struct text *line, const struct pcmon_node *node)
{
	const struct pcmon_node *above = node->parent;
	size_t count = 0, empty = 0;

	if (is_switch_port(above))
		text_printf(line, "  below %02x:%02x.%x", above->pci_bus, above->pci_devfn >> 3,
			    above->pci_devfn & 7);
	for (const struct pcmon_node *port = node->first_child; port; port = port->next_sibling) {
		if (!is_listed(port) || !is_switch_port(port))
			continue;
		count++;
		empty += !port->first_child;
	}
	if (count)
		text_printf(line, "  %zu port%s", count, count == 1 ? "" : "s");
	if (empty)
		text_printf(line, ", %zu empty", empty);
}

/* A port has the labels of every link below it. Behind a switch, each device repeats its own. */
static bool has_own_label(const struct pcmon_node *node, const struct flag_label *label)
{
	return node->scope == PCMON_SCOPE_DEVICE && node->parent->scope == PCMON_SCOPE_DEVICE &&
	       (link_shortfall(node) & label->link_flag);
}

static void print_node(const struct pcmon_node *node)
{
	static void (*const describers[])(struct text * line, const struct pcmon_node *node) = {
		[PCMON_SCOPE_SOCKET] = add_socket,
		[PCMON_SCOPE_STACK] = add_stack,
		[PCMON_SCOPE_PORT] = add_port,
		[PCMON_SCOPE_DEVICE] = add_device,
	};
	struct text line = { 0 };

	for (const struct pcmon_node *above = node->parent; above->parent; above = above->parent)
		text_add(&line, is_switch_port(above) ? "" : "  ");
	if (node->scope < ARRAY_SIZE(describers) && describers[node->scope])
		describers[node->scope](&line, node);
	else
		text_printf(&line, "%s %s", pcmon_scope_name(node->scope), node->name);
	if (node->scope == PCMON_SCOPE_PORT)
		text_printf(&line, "  [%s]", map_source(node));
	add_switch_ports(&line, node);
	for (size_t i = 0; i < ARRAY_SIZE(flag_labels); i++)
		if (has_label(node, &flag_labels[i]) || has_own_label(node, &flag_labels[i]))
			text_printf(&line, "  [%s]", flag_labels[i].word);
	puts(text_string(&line));
	text_free(&line);
}

static void print_tree(const struct pcmon_topology *topology,
		       const struct node_selection *selection)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	for (const struct pcmon_node *node = root; (node = pcmon_node_next(node, root));)
		if (is_listed(node) && !is_other_box(node) && !is_switch_port(node) &&
		    is_selected(selection, node))
			print_node(node);
}

void topology_print(const struct pcmon_topology *topology)
{
	print_tree(topology, &(struct node_selection){ 0 });
}

/*
 * Adds a node's link as JSON. As in 'pcmctl watch', a port's link is the one to its first device.
 */
static void add_link(struct text *text, const struct pcmon_node *node)
{
	bool is_port = node->scope == PCMON_SCOPE_PORT;
	const struct pcmon_node *end = is_port ? node->first_child : node;
	double capacity = is_port ? pcmon_port_capacity(node) : 0;

	if (!node->link_max_width && !(end && end->link_width))
		return;
	json_open(text, "link", '{');
	if (end && PCMON_HAS(end, PCMON_A_NODE_LINK_WIDTH)) {
		json_put_unsigned(text, "speed", end->link_speed);
		json_put_unsigned(text, "width", end->link_width);
		json_put_unsigned(text, "max_payload", end->link_payload);
		json_put_flag(text, "max_payload_assumed",
			      !PCMON_HAS(end, PCMON_A_NODE_LINK_PAYLOAD));
	}
	if (capacity > 0)
		json_put_number(text, "capacity", capacity, 0);
	if (node->link_max_width) {
		json_put_unsigned(text, "max_speed", node->link_max_speed);
		json_put_unsigned(text, "max_width", node->link_max_width);
	}
	json_close(text, '}');
}

static void add_node(struct text *text, const struct pcmon_node *node)
{
	json_open(text, NULL, '{');
	json_put_unsigned(text, "id", node->id);
	if (node->parent->parent)
		json_put_unsigned(text, "parent", node->parent_id);
	json_put_string(text, "scope", pcmon_scope_name(node->scope));
	json_put_unsigned(text, "socket", node->socket);
	json_put_string(text, "name", node->name);
	json_put_optional(text, "type", node->box_type);
	if (node->scope == PCMON_SCOPE_DEVICE) {
		struct device device;

		device_describe(&device, node, SYSFS_PCI_DEVICES);
		device_put_json(text, "device", &device);
		device_release(&device);
	}
	if (node->scope == PCMON_SCOPE_PORT)
		json_put_string(text, "map", map_source(node));
	add_link(text, node);
	json_open(text, "flags", '[');
	for (size_t i = 0; i < ARRAY_SIZE(flag_labels); i++)
		if (has_label(node, &flag_labels[i]))
			json_put_string(text, NULL, flag_labels[i].word);
	json_close(text, ']');
	json_close(text, '}');
}

static void add_nodes(struct text *text, const struct pcmon_topology *topology,
		      const struct node_selection *selection)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	json_open(text, "nodes", '[');
	for (const struct pcmon_node *node = root; (node = pcmon_node_next(node, root));)
		if (is_listed(node) && is_selected(selection, node))
			add_node(text, node);
	json_close(text, ']');
}

static int answer(struct query *query)
{
	struct node_selection selection = { 0 };
	struct pcmon_topology *topology;
	int status, error = get_best_topology(query->connection, &topology);

	if (error)
		return fail_library(error);
	device_names_load(topology, NULL);
	status = filter_resolve(&query->filter, topology, &selection);
	if (!status && query->json) {
		add_nodes(&query->object, topology, &selection);
	} else if (!status) {
		printf("%s (%s) via %s\n", query->info->cpu_name, query->info->cpu_id,
		       query->info->backend);
		print_tree(topology, &selection);
	}
	node_selection_release(&selection);
	device_names_free();
	pcmon_topology_free(topology);
	return status;
}

static int run(int argc, char **argv)
{
	return query_run_for_devices(argc, argv, help, answer);
}

const struct command topology_command = {
	.name = "topology",
	.summary = "show the sockets, stacks, ports, links and devices",
	.run = run,
};
