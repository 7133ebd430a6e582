// SPDX-License-Identifier: GPL-2.0-only
/* Builds the machine from its file, a line at a time. docs/virtual-xeon.md has the grammar. */
#include <linux/log2.h>
#include <linux/nodemask.h>

#include "core.h"
#include "drivers.h"
#include "machine.h"
#include "slots.h"

#define MAX_DEPTH 7 /* bridges above a device: a root port and three switches */
#define MAX_DOMAIN 0xfffff
#define FIRST_VMD_DOMAIN 0x10000
#define VMD_DEVFN PCI_DEVFN(0, 5)
#define MAX_NODE_ID 7
#define DEFAULT_PAYLOAD 256
#define BRIDGE_CLASS (PCI_CLASS_BRIDGE_PCI << 8)

static const struct sim_identity switch_identity = { PCI_VENDOR_ID_PLX, 0x8747, BRIDGE_CLASS };
static const struct sim_identity vmd_identity = { PCI_VENDOR_ID_INTEL, 0x28c0,
						  PCI_CLASS_STORAGE_RAID << 8 };

struct bridge {
	struct sim_function *function;
	struct sim_link ability;
	u8 bus; /* below it */
	unsigned int children;
};

/*
 * Where the next line goes. The bridges are the path from a root port: ports, which face down a
 * link, at even places, and switches' upstream ports between them.
 */
static struct {
	bool skipping; /* the lines of a socket that QEMU does not have */
	struct sim_socket *socket;
	struct sim_stack *stack;
	struct sim_root_bus *bus; /* of the stack's next root port: its own, or its VMD's */
	unsigned int part, max_payload;
	unsigned int depth;
	struct bridge bridges[MAX_DEPTH];
} at;

static bool require(struct sim_request *request, bool present, const char *line)
{
	if (!present)
		sim_fail(request, "a '%s' line must come first", line);
	return !request->failed;
}

/* DOMAIN:BUS [node N] */
static struct sim_root_bus *parse_root_bus(struct sim_request *request)
{
	const char *word = sim_word(request, "DOMAIN:BUS");
	int node = at.socket->numa_node;
	unsigned int domain, bus;
	char extra;

	if (sscanf(word, "%x:%x%c", &domain, &bus, &extra) != 2 || domain > MAX_DOMAIN ||
	    bus > U8_MAX)
		sim_fail(request, "a bus looks like 0000:17, not '%s'", word);
	if (sim_accept(request, "node"))
		node += sim_number(request, "the node", 0,
				   num_online_nodes() / sim_machine.nr_sockets - 1);
	return request->failed ? NULL : sim_pci_root_bus(request, domain, bus, node);
}

static void parse_socket(struct sim_request *request)
{
	unsigned int id = sim_number(request, "the socket", 0, SIM_MAX_SOCKETS - 1);
	unsigned int node_id = id;

	if (sim_accept(request, "node-id"))
		node_id = sim_number(request, "the node id", 0, MAX_NODE_ID);
	if (!sim_parsed(request))
		return;
	memset(&at, 0, sizeof(at));
	at.skipping = id >= sim_machine.nr_sockets || !sim_machine.generation;
	if (at.skipping)
		return;
	at.socket = &sim_machine.sockets[id];
	at.socket->node_id = node_id;
}

static void parse_uncore_buses(struct sim_request *request)
{
	unsigned int i;

	if (!require(request, at.socket, "socket"))
		return;
	for (i = 0; i < SIM_UNCORE_BUSES; i++)
		at.socket->uncore_buses[i] = parse_root_bus(request);
}

static void parse_stack(struct sim_request *request)
{
	unsigned int id;

	if (!require(request, at.socket, "socket"))
		return;
	id = sim_number(request, "the stack's PMON id", 0, sim_machine.generation->stacks - 1);
	at.stack = &at.socket->stacks[id];
	at.depth = 0;
	if (at.stack->bus)
		sim_fail(request, "this socket has a stack %u already", id);
	else
		at.stack->bus = parse_root_bus(request);
	at.bus = at.stack->bus;
}

static void parse_vmd(struct sim_request *request)
{
	struct sim_function *function;
	struct sim_root_bus *bus;

	if (!require(request, at.stack, "stack"))
		return;
	bus = parse_root_bus(request);
	if (bus && (bus->sysdata.domain < FIRST_VMD_DOMAIN || bus->vmd))
		sim_fail(request, "VMD needs a domain of its own, from %x", FIRST_VMD_DOMAIN);
	if (!sim_parsed(request))
		return;
	function = sim_pci_add_function(request, at.stack->bus, at.stack->bus->numbers.start,
					VMD_DEVFN);
	if (!function)
		return;
	sim_pcie_init(function, vmd_identity, PCI_EXP_TYPE_RC_END);
	bus->vmd = function;
	bus->sysdata.node = at.stack->bus->sysdata.node;
	at.bus = bus;
	at.depth = 0;
}

static struct sim_stack *parse_earlier_stack(struct sim_request *request)
{
	struct sim_stack *stack =
		&at.socket->stacks[sim_number(request, "a PMON id", 0, SIM_MAX_STACKS - 1)];

	require(request, stack->bus, "stack");
	return stack;
}

/* Each unit sees the other's devices, while the firmware's bus map stays as it was. */
static void parse_swap_units(struct sim_request *request)
{
	struct sim_stack *first, *second;
	LIST_HEAD(devices);

	if (!require(request, at.socket, "socket"))
		return;
	first = parse_earlier_stack(request);
	second = parse_earlier_stack(request);
	if (first == second)
		sim_fail(request, "name two different stacks");
	if (!sim_parsed(request))
		return;
	list_splice_init(&first->devices, &devices);
	list_splice_init(&second->devices, &first->devices);
	list_splice(&devices, &second->devices);
	at.stack = NULL;
	at.depth = 0;
}

/* In the next slot below the innermost bridge. */
static struct sim_function *add_child(struct sim_request *request, struct sim_identity identity,
				      unsigned int type, struct sim_link ability)
{
	struct bridge *parent = &at.bridges[at.depth - 1];
	struct sim_function *function;

	function = sim_pci_add_function(request, at.bus, parent->bus,
					PCI_DEVFN(parent->children++, 0));
	if (function) {
		sim_pcie_init(function, identity, type);
		sim_pcie_set_ability(function, ability, at.max_payload);
	}
	return function;
}

/* Gives @function a bus below it, and makes it the innermost bridge. */
static void descend(struct sim_request *request, struct sim_function *function,
		    struct sim_link ability)
{
	u8 primary = at.depth ? at.bridges[at.depth - 1].bus : at.bus->numbers.start;
	unsigned int i;
	int bus;

	if (at.depth == MAX_DEPTH)
		sim_fail(request, "switches are nested too deeply");
	bus = request->failed ? -EINVAL : sim_pci_add_bus(request, at.bus);
	if (bus < 0)
		return;
	sim_pcie_set_buses(function, primary, bus);
	for (i = 0; i < at.depth; i++)
		sim_config_set(at.bridges[i].function, PCI_SUBORDINATE_BUS, 1, bus);
	at.bridges[at.depth++] = (struct bridge){ function, ability, bus };
}

/* A wide port takes the lanes of the following parts, and must start on a multiple of its width. */
static void claim_lanes(struct sim_request *request, const struct sim_root_ports *ports,
			unsigned int index, struct sim_link link)
{
	unsigned int span = DIV_ROUND_UP(link.width, ports->lanes);
	u32 parts = GENMASK(index + span - 1, index);

	if (link.generation > ports->generation)
		sim_fail(request, "this CPU's ports reach gen%u", ports->generation);
	if (index % span || at.stack->used_parts & parts)
		sim_fail(request, "the lanes for x%u are not free at this port", link.width);
	at.stack->used_parts |= parts;
}

static void parse_port(struct sim_request *request)
{
	const struct sim_root_ports *ports;
	struct sim_function *function;
	struct sim_identity identity = { PCI_VENDOR_ID_INTEL, 0, BRIDGE_CLASS };
	struct sim_link link;
	unsigned int slot;

	if (!require(request, at.stack, "stack"))
		return;
	ports = &sim_machine.generation->root_ports;
	slot = sim_number(request, "the port's device number", ports->first_slot,
			  ports->first_slot + ports->count - 1);
	link = sim_parse_link(request);
	at.max_payload = DEFAULT_PAYLOAD;
	if (sim_accept(request, "payload"))
		at.max_payload = sim_number(request, "the payload", 128, 2048);
	if (!is_power_of_2(at.max_payload))
		sim_fail(request, "the payload must be a power of two");
	claim_lanes(request, ports, slot - ports->first_slot, link);
	if (!sim_parsed(request))
		return;
	function = sim_pci_add_function(request, at.bus, at.bus->numbers.start, PCI_DEVFN(slot, 0));
	if (!function)
		return;
	identity.device = ports->first_id + slot - ports->first_slot;
	sim_pcie_init(function, identity, PCI_EXP_TYPE_ROOT_PORT);
	sim_pcie_set_ability(function, link, at.max_payload);
	at.part = ports->first_part + slot - ports->first_slot;
	at.depth = 0;
	descend(request, function, link);
}

/* LINK [trained LINK] [absent]: puts a function at the far end of the innermost port's link. */
static struct sim_slot *plug(struct sim_request *request, struct sim_identity identity,
			     unsigned int type)
{
	struct sim_link ability = sim_parse_link(request);
	struct sim_slot slot = { .boot_link = ability };
	struct bridge *port;

	if (sim_accept(request, "trained"))
		slot.boot_link = sim_parse_link(request);
	slot.boot_absent = type == PCI_EXP_TYPE_ENDPOINT && sim_accept(request, "absent");
	if (at.depth % 2 == 0 || at.bridges[at.depth - 1].children)
		sim_fail(request, "an empty 'port' or 'downstream' line must come first");
	if (!sim_parsed(request))
		return NULL;
	port = &at.bridges[at.depth - 1];
	slot.port = port->function;
	slot.ability = sim_slower_link(ability, port->ability);
	slot.function = add_child(request, identity, type, ability);
	return slot.function ? sim_slot_register(request, &slot) : NULL;
}

static void parse_device(struct sim_request *request)
{
	unsigned int kind = sim_choice(request, "device", sim_device_kind_names, SIM_DEVICE_KINDS);
	struct sim_slot *slot = plug(request, sim_device_identities[kind], PCI_EXP_TYPE_ENDPOINT);
	struct sim_device *device;

	if (!slot)
		return;
	device = kzalloc(sizeof(*device), GFP_KERNEL);
	if (!device) {
		sim_fail(request, "out of memory");
		return;
	}
	device->socket = at.socket;
	slot->device = device;
	device->function = slot->function;
	device->root_port = at.bridges[0].function;
	device->part = at.part;
	list_add_tail(&device->on_machine, &sim_machine.devices);
	list_add_tail(&device->on_stack, &at.stack->devices);
}

static void parse_switch(struct sim_request *request)
{
	struct sim_slot *slot = plug(request, switch_identity, PCI_EXP_TYPE_UPSTREAM);

	if (slot)
		descend(request, slot->function, (struct sim_link){});
}

/* Leaves the innermost switch's upstream port as the innermost bridge. */
static bool return_to_switch(struct sim_request *request)
{
	if (!require(request, at.depth >= 2, "switch"))
		return false;
	at.depth &= ~1;
	return true;
}

static void parse_downstream(struct sim_request *request)
{
	struct sim_link link = sim_parse_link(request);
	struct sim_function *function;

	if (!sim_parsed(request) || !return_to_switch(request))
		return;
	function = add_child(request, switch_identity, PCI_EXP_TYPE_DOWNSTREAM, link);
	if (function)
		descend(request, function, link);
}

static void parse_end(struct sim_request *request)
{
	if (return_to_switch(request))
		at.depth--;
}

static void parse_cache_slices(struct sim_request *request)
{
	const struct sim_generation *generation = sim_machine.generation;

	if (sim_machine.sockets[0].boxes)
		sim_fail(request, "this line must come before any 'fault' line");
	sim_machine.cache_slices = sim_number(request, "the number of slices", 1,
					      generation ? generation->cache_slices : U16_MAX);
}

static void parse_builtin(struct sim_request *request)
{
	if (require(request, at.stack, "stack"))
		sim_parse_builtin(request, at.socket, at.stack);
}

static void parse_spare_units(struct sim_request *request)
{
	if (require(request, at.socket, "socket"))
		sim_parse_spare_units(request, at.socket);
}

static void skip(struct sim_request *request)
{
	request->rest += strlen(request->rest);
}

void sim_machine_file_line(struct sim_request *request)
{
	static const struct sim_verb machine_lines[] = {
		/* For the runner, which starts QEMU. */
		{ "cmdline", skip },
		{ "cores", skip },
		{ "cpu", skip },
		{ "hypervisor", skip },
		{ "nodes", skip },
		{ "sockets", skip },
		{ "suspends", skip },
		{ "threads", skip },
		{ "vendor", skip },

		{ "cache-slices", parse_cache_slices },
		{ "die", sim_parse_die },
		{ "discovery-memory", sim_parse_discovery_memory },
		{ "e-cores", sim_parse_e_cores },
		{ "fault", sim_machine_set_fault },
		{ "socket", parse_socket },
		{}
	};
	static const struct sim_verb socket_lines[] = { { "uncore-buses", parse_uncore_buses },
							{ "stack", parse_stack },
							{ "swap-units", parse_swap_units },
							{ "vmd", parse_vmd },
							{ "spare-units", parse_spare_units },
							{ "builtin", parse_builtin },
							{ "port", parse_port },
							{ "device", parse_device },
							{ "switch", parse_switch },
							{ "downstream", parse_downstream },
							{ "end", parse_end },
							{} };

	*strchrnul(request->rest, '#') = '\0';
	if (!sim_more(request))
		return;
	if (!sim_dispatch(request, machine_lines)) {
		if (at.skipping)
			return;
		if (!sim_dispatch(request, socket_lines))
			sim_fail(request, "unknown line '%s'", sim_word(request, "a keyword"));
	}
	sim_parsed(request);
}
