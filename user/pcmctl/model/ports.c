// SPDX-License-Identifier: GPL-2.0-only
/* Follows each port's devices and link through changes of the topology; see ports.h. */
#include <time.h>

#include "ports.h"
#include "util/memory.h"
#include "util/message.h"
#include "util/numbers.h"

/* The devices of one port that have all gone, or have all been plugged in. */
struct device_group {
	const struct device *first;
	size_t count;
};

struct port *ports_find(const struct ports *ports, uint32_t node)
{
	for (size_t i = 0; i < ports->count; i++)
		if (ports->items[i]->node == node)
			return ports->items[i];
	return NULL;
}

static struct port *add_port(struct ports *ports, uint32_t node)
{
	struct port *port = allocate(1, sizeof(*port));

	port->node = node;
	ports->items = reallocate(ports->items, ports->count + 1, sizeof(void *));
	ports->items[ports->count++] = port;
	return port;
}

static void follow_link(struct port *port, const struct pcmon_node *node, uint64_t since_ns,
			uint64_t time_ns)
{
	struct link_state state;

	link_state_read(&state, node);
	link_history_add(&port->history, &state, since_ns, time_ns);
	if (state.link.capacity > 0)
		port->threshold_capacity = state.link.capacity;
}

void ports_follow_link(struct ports *ports, const struct pcmon_node *node, uint64_t since_ns,
		       uint64_t time_ns)
{
	const struct pcmon_node *top = pcmon_node_ancestor(node, PCMON_SCOPE_PORT);
	struct port *port = top ? ports_find(ports, top->id) : NULL;

	if (port)
		follow_link(port, top, since_ns, time_ns);
}

static void add_to_group(struct device_group *device_group, const struct device *device)
{
	if (!device_group->count++)
		device_group->first = device;
}

/* Says on stderr what has happened to these devices, with the time, for the log of a long run. */
static void announce(const struct device_group *device_group, const char *what,
		     const char *consequence)
{
	struct text text = { 0 };
	struct timespec now;

	if (!device_group->count)
		return;
	text_add(&text, device_group->first->address);
	if (*device_group->first->kernel_names)
		text_printf(&text, " (%s)", device_group->first->kernel_names);
	if (device_group->count > 1)
		text_printf(&text, " and %zu more", device_group->count - 1);
	text_printf(&text, " %s %s%s (", device_group->count > 1 ? "have" : "has", what,
		    consequence);
	clock_gettime(CLOCK_REALTIME, &now);
	text_time(&text, now.tv_sec * NS_PER_S + now.tv_nsec);
	note("%s)", text_string(&text));
	text_free(&text);
}

static bool has_chosen_at(const struct port *port, const char *address)
{
	for (size_t i = 0; i < port->device_count; i++)
		if (port->devices[i].chosen &&
		    strcmp(port->devices[i].device.address, address) == 0)
			return true;
	return false;
}

/*
 * Finds or adds the record of this address and model, which takes over @device's strings. A new
 * record has the node 0.
 */
static struct port_device *keep_device(struct port *port, const struct device *device)
{
	struct port_device *known;

	for (known = port->devices; known && known < port->devices + port->device_count; known++) {
		if (device_is_same(&known->device, device)) {
			device_release(&known->device);
			known->device = *device;
			return known;
		}
	}
	port->devices = reallocate(port->devices, port->device_count + 1, sizeof(*known));
	known = &port->devices[port->device_count++];
	*known = (struct port_device){ .device = *device };
	return known;
}

static void announce_changes(const struct port *port, const uint32_t *old_nodes, size_t old_count,
			     uint32_t generation)
{
	struct device_group gone = { 0 }, returned = { 0 }, other = { 0 };

	for (size_t i = 0; i < port->device_count; i++) {
		const struct port_device *known = &port->devices[i];
		uint32_t old_node = i < old_count ? old_nodes[i] : 0;

		if (old_node && known->until == generation && known->chosen)
			add_to_group(&gone, &known->device);
		else if (known->until != STILL_PRESENT || known->node == old_node)
			continue;
		else if (known->chosen)
			add_to_group(&returned, &known->device);
		else if (has_chosen_at(port, known->device.address))
			add_to_group(&other, &known->device);
	}
	announce(&gone, "gone", "");
	announce(&returned, "been plugged in", ", and is counted");
	announce(&other, "been plugged in", ", but is not the chosen device, and is left out");
}

/*
 * Brings the port's devices up to date with a new topology. @selection is NULL if no device was
 * chosen. The devices of the @first topology count as having always been there.
 */
static void follow_devices(struct port *port, const struct pcmon_node *top,
			   const struct node_selection *selection, bool first)
{
	size_t old_count = port->device_count;
	/* 0 for a device that was absent */
	uint32_t *old_nodes = allocate(old_count, sizeof(*old_nodes));

	for (size_t i = 0; i < old_count; i++) {
		if (port->devices[i].until != STILL_PRESENT)
			continue;
		old_nodes[i] = port->devices[i].node;
		port->devices[i].until = top->generation;
	}
	for (const struct pcmon_node *node = top; node; node = pcmon_node_next(node, top)) {
		struct port_device *known;
		struct device device;

		if (!node_is_endpoint(node))
			continue;
		device_describe(&device, node, SYSFS_PCI_DEVICES);
		known = keep_device(port, &device);
		if (!known->node && !first)
			known->from = top->generation;
		known->node = node->id;
		known->until = STILL_PRESENT;
		if (known->chosen ||
		    (selection && !node_selection_has(selection, top->id, &device)))
			continue;
		/*
		 * A device that was chosen by its driver is announced once that driver has bound to
		 * it.
		 */
		known->chosen = true;
		if (known < port->devices + old_count)
			old_nodes[known - port->devices] = 0;
	}
	if (selection && !first)
		announce_changes(port, old_nodes, old_count, top->generation);
	free(old_nodes);
}

void ports_follow(struct ports *ports, const struct pcmon_topology *topology,
		  const struct node_selection *selection, uint64_t since_ns, uint64_t time_ns)
{
	const struct pcmon_node *root = pcmon_topology_root(topology);

	if (selection && !selection->choice_count)
		selection = NULL;
	for (const struct pcmon_node *node = root; node; node = pcmon_node_next(node, root)) {
		struct port *port;

		if (node->scope != PCMON_SCOPE_PORT)
			continue;
		port = ports_find(ports, node->id);
		if (!port)
			port = add_port(ports, node->id);
		follow_link(port, node, since_ns, time_ns);
		if (selection && node_selection_has_port(selection, node->id))
			follow_devices(port, node, selection, !ports->topology);
		else
			follow_devices(port, node, NULL, !ports->topology);
	}
	ports->topology = topology;
	ports->generation = pcmon_topology_generation(topology);
}

void ports_name_models(struct ports *ports)
{
	for (size_t i = 0; i < ports->count; i++)
		for (size_t device = 0; device < ports->items[i]->device_count; device++)
			device_name_model(&ports->items[i]->devices[device].device);
}

static enum port_owner find_owner(const struct port *port)
{
	bool chosen = false, other = false, in_its_slot = false;

	for (size_t i = 0; i < port->device_count; i++) {
		const struct port_device *known = &port->devices[i];

		if (!known->listed)
			continue;
		chosen |= known->chosen;
		other |= !known->chosen;
		in_its_slot |= !known->chosen && has_chosen_at(port, known->device.address);
	}
	if (other && !chosen)
		return OWNER_OTHER;
	return in_its_slot ? OWNER_MIXED : OWNER_CHOSEN;
}

bool port_list_devices(struct port *port, uint32_t first, uint32_t last)
{
	struct row *row = port->row;
	bool changed = false;
	size_t count = 0;

	for (size_t i = 0; i < port->device_count; i++) {
		struct port_device *known = &port->devices[i];
		bool listed = known->from <= last && known->until > first;

		changed |= listed != known->listed;
		known->listed = listed;
		count += listed;
	}
	port->owner = find_owner(port);
	if (!changed && count == row->device_count)
		return false;

	while (row->device_count)
		device_release(&row->devices[--row->device_count]);
	row->devices = reallocate(row->devices, count, sizeof(*row->devices));
	for (size_t i = 0; i < port->device_count; i++)
		if (port->devices[i].listed)
			device_copy(&row->devices[row->device_count++], &port->devices[i].device);
	return true;
}

void ports_release(struct ports *ports)
{
	for (size_t i = 0; i < ports->count; i++) {
		struct port *port = ports->items[i];

		for (size_t device = 0; device < port->device_count; device++)
			device_release(&port->devices[device].device);
		link_history_release(&port->history);
		free(port->devices);
		free(port->fields);
		free(port);
	}
	free(ports->items);
}
