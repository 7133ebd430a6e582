// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the machine from its file, a line at a time. docs/contributing/virtual-xeon.md has the
 * common lines. These lines are rarer:
 *
 *   cache-slices N            the slices of a socket; by default the CPU's most
 *   die xcc|mcc               the die of Sapphire or Emerald Rapids; by default xcc
 *   discovery-memory ADDRESS  a reserved megabyte for the discovery tables; see discovery.inc
 *   e-cores N                 makes the last N CPUs E-cores
 *   fault ...                 the command `fault`, in force from boot
 *   spare-units PMON_ID...    units that the discovery table lists without a `stack`
 *   swap-units ID ID          makes two units count each other's devices
 *   builtin KIND              an on-die device: chipset, dma, dsa, iaa, qat, dlb or nis
 *   vmd BUS                   a VMD function; the stack's further ports are on BUS, in a domain
 *                             from 10000
 *
 * The machines that copy real servers also list single PCI functions. A LIST is as for
 * sim_parse_function_list(), and a FUNCTION as for sim_parse_function():
 *
 *   functions LIST                  the CPU's own functions, on the root bus last named
 *   bus NUMBER                      a further root bus for such functions
 *   on-die PART LIST                functions that reach the stack without a root port
 *   on-die-port PART FUNCTION LINK  a port that is not one of the CPU's, such as the chipset's
 *   card LINK [absent] LIST         like `device`, with the listed functions
 *   virtual-functions COUNT ID      so many for each function of the last card
 *   pci-bridge LINK [id ID] [LIST]  a bridge to conventional PCI, and the functions below it
 *
 * There, a line that adds a bridge may end with `bus NUMBER`, for the bus below it. Before that,
 * `switch` takes `id ID`, and `downstream` takes `slot SLOT` and `id ID`. `vmd` takes `at FUNCTION`.
 *
 * A BUS may be followed by `node N`, where N counts the socket's NUMA nodes from 0. The buses below
 * it are numbered in file order. A link trains to the least of its two ends and `trained`. A socket
 * is skipped if QEMU lacks it or the CPU is unknown. Without `uncore-buses`, the UBOX and the
 * capability registers are absent, and an IIO unit without a `stack` has no bus.
 */
#include <linux/log2.h>
#include <linux/nodemask.h>

#include "core.h"
#include "drivers.h"
#include "function_list.h"
#include "machine.h"
#include "slots.h"

#define MAX_DEPTH 7 /* bridges above a device: a root port and three switches */
#define MAX_DOMAIN 0xfffff
#define FIRST_VMD_DOMAIN 0x10000
#define VMD_DEVFN PCI_DEVFN(0, 5)
#define MAX_NODE_ID 7
#define MAX_PART 7
#define MAX_SLOT 0x1f
#define FIRST_VIRTUAL_DEVFN PCI_DEVFN(2, 0)
#define DEFAULT_PAYLOAD 256
#define BRIDGE_CLASS (PCI_CLASS_BRIDGE_PCI << 8)

static const struct sim_identity switch_identity = { PCI_VENDOR_ID_PLX, 0x8747, BRIDGE_CLASS };
static const struct sim_identity pci_bridge_identity = { PCI_VENDOR_ID_TI, 0x8240, BRIDGE_CLASS };
static const struct sim_identity vmd_identity = { PCI_VENDOR_ID_INTEL, 0x28c0,
						  PCI_CLASS_STORAGE_RAID << 8 };

struct bridge {
	struct sim_function *function;
	struct sim_link ability;
	u8 bus; /* below it */
	unsigned int next_slot; /* on that bus */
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
	const struct sim_root_bus *cpu_bus; /* of the next 'functions' line */
	const struct sim_function *root_port; /* NULL below an on-die port */
	struct sim_link far_end; /* the ability of what is being plugged in */
	struct sim_slot *slot; /* that the last 'device' or 'card' line filled */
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
	at.skipping = id >= sim_machine.nr_sockets || !sim_machine.cpu_model;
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
	id = sim_number(request, "the stack's PMON id", 0, sim_machine.cpu_model->stacks - 1);
	at.stack = &at.socket->stacks[id];
	at.slot = NULL;
	at.depth = 0;
	if (at.stack->bus)
		sim_fail(request, "this socket has a stack %u already", id);
	else
		at.stack->bus = parse_root_bus(request);
	at.bus = at.stack->bus;
	at.cpu_bus = at.stack->bus;
}

static void parse_bus(struct sim_request *request)
{
	if (require(request, at.socket, "socket"))
		at.cpu_bus = parse_root_bus(request);
}

static void list_cpu_function(struct sim_request *request, u8 devfn, struct sim_identity identity)
{
	sim_list_cpu_function(request, at.cpu_bus, devfn, identity);
}

static void parse_functions(struct sim_request *request)
{
	if (require(request, at.cpu_bus, "stack"))
		sim_parse_function_list(request, list_cpu_function);
}

static void parse_vmd(struct sim_request *request)
{
	struct sim_identity identity = vmd_identity;
	struct sim_function *function;
	struct sim_root_bus *bus;
	u8 devfn = VMD_DEVFN;

	if (!require(request, at.stack, "stack"))
		return;
	bus = parse_root_bus(request);
	if (bus && (bus->sysdata.domain < FIRST_VMD_DOMAIN || bus->vmd))
		sim_fail(request, "VMD needs a domain of its own, from %x", FIRST_VMD_DOMAIN);
	if (sim_accept(request, "at"))
		identity = sim_parse_function(request, identity.class, &devfn);
	if (!sim_parsed(request))
		return;
	function =
		sim_pci_add_function(request, at.stack->bus, at.stack->bus->numbers.start, devfn);
	if (!function)
		return;
	sim_pcie_init(function, identity, PCI_EXP_TYPE_RC_END);
	bus->vmd = function;
	bus->sysdata.node = at.stack->bus->sysdata.node;
	at.bus = bus;
	at.slot = NULL;
	at.depth = 0;
}

static struct sim_stack *parse_earlier_stack(struct sim_request *request)
{
	struct sim_stack *stack =
		&at.socket->stacks[sim_number(request, "a PMON id", 0, SIM_MAX_STACKS - 1)];

	require(request, stack->bus, "stack");
	return stack;
}

static void swap_lists(struct list_head *first, struct list_head *second)
{
	LIST_HEAD(spare);

	list_splice_init(first, &spare);
	list_splice_init(second, first);
	list_splice(&spare, second);
}

/* Swaps two units: each counts the other's devices, while the firmware's bus map stays. */
static void parse_swap_units(struct sim_request *request)
{
	struct sim_stack *first, *second;

	if (!require(request, at.socket, "socket"))
		return;
	first = parse_earlier_stack(request);
	second = parse_earlier_stack(request);
	if (first == second)
		sim_fail(request, "name two different stacks");
	if (!sim_parsed(request))
		return;
	swap_lists(&first->devices, &second->devices);
	swap_lists(&first->bridges, &second->bridges);
	at.stack = NULL;
	at.slot = NULL;
	at.depth = 0;
}

/* On the bus below the innermost bridge. */
static struct sim_function *add_below(struct sim_request *request, u8 devfn)
{
	struct bridge *parent = &at.bridges[at.depth - 1];

	parent->next_slot = PCI_SLOT(devfn) + 1;
	return sim_pci_add_function(request, at.bus, parent->bus, devfn);
}

/* The same, for a function at one end of a link. */
static struct sim_function *add_link_end(struct sim_request *request, u8 devfn,
					 struct sim_identity identity, unsigned int type,
					 struct sim_link ability)
{
	struct sim_function *function = add_below(request, devfn);

	if (function) {
		sim_pcie_init(function, identity, type);
		sim_pcie_set_ability(function, ability, at.max_payload);
	}
	return function;
}

/* The on-die functions of bus 0000:00 are the chipset's, but for the CPU's DMA engine. */
static bool is_behind_dmi(const struct sim_function *function)
{
	return !at.root_port && !function->domain && !function->bus &&
	       sim_config_get(function, PCI_CLASS_DEVICE, 2) != PCI_CLASS_SYSTEM_OTHER;
}

/* Puts @function on the present part of the stack, in that stack's @list. */
static struct sim_device *attach(struct sim_request *request, struct sim_function *function,
				 struct list_head *list)
{
	struct sim_device *device = kzalloc(sizeof(*device), GFP_KERNEL);

	if (!device) {
		sim_fail(request, "out of memory");
		return NULL;
	}
	device->socket = at.socket;
	device->function = function;
	device->root_port = at.root_port;
	device->part = at.part;
	device->vmd_bus = at.bus->vmd ? at.bus : NULL;
	if (at.depth || is_behind_dmi(function))
		function->counted_as = device;
	list_add_tail(&device->on_stack, list);
	return device;
}

/* Makes @function a source of traffic. */
static struct sim_device *add_device(struct sim_request *request, struct sim_function *function)
{
	struct sim_device *device = attach(request, function, &at.stack->devices);

	if (device) {
		device->wants_driver = true;
		list_add_tail(&device->on_machine, &sim_machine.devices);
	}
	return device;
}

/* [bus NUMBER]: the bus below a bridge, or 0 for the next that is free. */
static u8 parse_secondary_bus(struct sim_request *request)
{
	return sim_accept(request, "bus") ? sim_parse_hex(request, "the bus", U8_MAX) : 0;
}

/* Gives @function a bus below it, and makes it the innermost bridge. */
static void descend(struct sim_request *request, struct sim_function *function,
		    struct sim_link ability, u8 wanted_bus)
{
	u8 primary = at.depth ? at.bridges[at.depth - 1].bus : at.bus->numbers.start;
	unsigned int i;
	int bus;

	if (at.depth == MAX_DEPTH)
		sim_fail(request, "switches are nested too deeply");
	bus = request->failed ? -EINVAL : sim_pci_add_bus(request, at.bus, wanted_bus);
	if (bus < 0)
		return;
	if (at.depth)
		attach(request, function, &at.stack->bridges);
	sim_pcie_set_buses(function, primary, bus);
	for (i = 0; i < at.depth; i++)
		sim_config_set(at.bridges[i].function, PCI_SUBORDINATE_BUS, 1, bus);
	at.bridges[at.depth++] = (struct bridge){ function, ability, bus };
	at.slot = NULL;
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

/* [payload BYTES] [bus NUMBER]: the end of a line that adds a port to the root bus. */
static struct sim_function *add_port(struct sim_request *request, u8 devfn,
				     struct sim_identity identity, struct sim_link link)
{
	struct sim_function *function;
	u8 bus;

	at.max_payload = DEFAULT_PAYLOAD;
	if (sim_accept(request, "payload"))
		at.max_payload = sim_number(request, "the payload", 128, 2048);
	if (!is_power_of_2(at.max_payload))
		sim_fail(request, "the payload must be a power of two");
	bus = parse_secondary_bus(request);
	if (!sim_parsed(request))
		return NULL;
	function = sim_pci_add_function(request, at.bus, at.bus->numbers.start, devfn);
	if (!function)
		return NULL;
	sim_pcie_init(function, identity, PCI_EXP_TYPE_ROOT_PORT);
	sim_pcie_set_ability(function, link, at.max_payload);
	at.depth = 0;
	descend(request, function, link, bus);
	return function;
}

static void parse_port(struct sim_request *request)
{
	struct sim_identity identity = { PCI_VENDOR_ID_INTEL, 0, BRIDGE_CLASS };
	const struct sim_root_ports *ports;
	unsigned int slot, index;
	struct sim_link link;

	if (!require(request, at.stack, "stack"))
		return;
	ports = &sim_machine.cpu_model->root_ports;
	slot = sim_number(request, "the port's device number", ports->first_slot,
			  ports->first_slot + ports->count - 1);
	index = slot - ports->first_slot;
	link = sim_parse_link(request);
	claim_lanes(request, ports, index, link);
	identity.device = ports->first_id + index;
	at.part = ports->first_part + index;
	at.bus->port_parts |= BIT(at.part);
	at.root_port = add_port(request, PCI_DEVFN(slot, 0), identity, link);
}

/* The start of a line whose functions reach the stack without one of the CPU's root ports. */
static bool parse_on_die_part(struct sim_request *request)
{
	if (!require(request, at.stack, "stack"))
		return false;
	at.part = sim_number(request, "the part", 0, MAX_PART);
	at.bus = at.stack->bus;
	at.root_port = NULL;
	at.slot = NULL;
	at.depth = 0;
	return !request->failed;
}

/* Without a PCI Express capability, below the innermost bridge or else on the root bus. */
static void add_conventional(struct sim_request *request, u8 devfn, struct sim_identity identity)
{
	struct sim_function *function;

	if (at.depth)
		function = add_below(request, devfn);
	else
		function = sim_pci_add_function(request, at.bus, at.bus->numbers.start, devfn);
	if (!function)
		return;
	sim_pci_init(function, identity);
	add_device(request, function);
}

static void parse_on_die(struct sim_request *request)
{
	if (parse_on_die_part(request))
		sim_parse_function_list(request, add_conventional);
}

static void parse_on_die_port(struct sim_request *request)
{
	struct sim_function *function;
	struct sim_identity identity;
	struct sim_link link;
	u8 devfn;

	if (!parse_on_die_part(request))
		return;
	identity = sim_parse_function(request, BRIDGE_CLASS, &devfn);
	link = sim_parse_link(request);
	function = add_port(request, devfn, identity, link);
	if (function && is_behind_dmi(function))
		attach(request, function, &at.stack->bridges);
}

/* LINK [trained LINK]: starts to describe what is at the far end of the innermost port's link. */
static bool parse_far_end(struct sim_request *request, struct sim_slot *slot)
{
	const struct bridge *port;

	at.far_end = sim_parse_link(request);
	*slot = (struct sim_slot){ .boot_link = at.far_end };
	if (sim_accept(request, "trained"))
		slot->boot_link = sim_parse_link(request);
	if (at.depth % 2 == 0 || at.bridges[at.depth - 1].next_slot)
		sim_fail(request, "an empty 'port' or 'downstream' line must come first");
	if (request->failed)
		return false;
	port = &at.bridges[at.depth - 1];
	slot->port = port->function;
	slot->top = at.bridges[0].function;
	slot->ability = sim_slower_link(at.far_end, port->ability);
	return true;
}

static struct sim_device *add_to_card(struct sim_request *request, struct sim_function *function)
{
	struct sim_device **end = &at.slot->device;

	while (*end)
		end = &(*end)->next_on_card;
	*end = add_device(request, function);
	function->absent = at.slot->boot_absent;
	return *end;
}

static void add_physical_function(struct sim_request *request, u8 devfn,
				  struct sim_identity identity)
{
	struct sim_function *function;

	if (PCI_SLOT(devfn) || (devfn && !at.slot->function)) {
		sim_fail(request, "a card's functions are in slot 00, and start with 00.0");
		return;
	}
	function = add_link_end(request, devfn, identity, PCI_EXP_TYPE_ENDPOINT, at.far_end);
	if (!function)
		return;
	if (!devfn)
		at.slot->function = function;
	add_to_card(request, function);
}

/* A card has one function of the kind @identity, or for NULL those that the line lists. */
static void plug_card(struct sim_request *request, const struct sim_identity *identity)
{
	struct sim_slot slot;

	if (!parse_far_end(request, &slot))
		return;
	slot.boot_absent = sim_accept(request, "absent");
	at.slot = &slot;
	if (!identity)
		sim_parse_function_list(request, add_physical_function);
	else if (sim_parsed(request))
		add_physical_function(request, 0, *identity);
	if (!slot.function)
		sim_fail(request, "a card needs a function 00.0");
	at.slot = request->failed ? NULL : sim_slot_register(request, &slot);
}

static void parse_device(struct sim_request *request)
{
	unsigned int kind = sim_choice(request, "device", sim_device_kind_names, SIM_DEVICE_KINDS);

	plug_card(request, &sim_device_identities[kind]);
}

static void parse_card(struct sim_request *request)
{
	plug_card(request, NULL);
}

static void add_virtual_function(struct sim_request *request, u8 devfn, u32 class)
{
	/* Only its physical function tells a virtual function's ids. */
	struct sim_identity identity = { U16_MAX, U16_MAX, class };
	struct sim_function *function = add_below(request, devfn);
	struct sim_device *device;

	if (!function)
		return;
	sim_pcie_init(function, identity, PCI_EXP_TYPE_ENDPOINT);
	device = add_to_card(request, function);
	if (device)
		device->is_virtual = true;
}

/* COUNT ID: so many for each function of the last card. */
static void parse_virtual_functions(struct sim_request *request)
{
	unsigned int count = sim_number(request, "the count", 1, U8_MAX);
	u16 id = sim_parse_hex(request, "the device id", U16_MAX);
	unsigned int devfn = FIRST_VIRTUAL_DEVFN, i;
	struct sim_device *device;

	if (!sim_parsed(request) || !require(request, at.slot, "card"))
		return;
	sim_for_each_on_card(device, at.slot) {
		u32 class = sim_config_get(device->function, PCI_CLASS_PROG, 3);

		if (device->is_virtual)
			return;
		if (devfn + count - 1 > U8_MAX) {
			sim_fail(request, "so many virtual functions do not fit on one bus");
			return;
		}
		sim_pcie_add_sriov(device->function, count, devfn, id);
		device->virtual_functions = count;
		for (i = 0; i < count; i++)
			add_virtual_function(request, devfn++, class);
	}
}

/* LINK [trained LINK] [id ID] [bus NUMBER] */
static void plug_bridge(struct sim_request *request, struct sim_identity identity,
			unsigned int type)
{
	struct sim_slot slot;
	u8 bus;

	if (!parse_far_end(request, &slot))
		return;
	if (sim_accept(request, "id"))
		identity = sim_parse_identity(request, BRIDGE_CLASS);
	bus = parse_secondary_bus(request);
	if (request->failed)
		return;
	slot.function = add_link_end(request, 0, identity, type, at.far_end);
	if (slot.function && sim_slot_register(request, &slot))
		descend(request, slot.function, (struct sim_link){}, bus);
}

static void parse_switch(struct sim_request *request)
{
	plug_bridge(request, switch_identity, PCI_EXP_TYPE_UPSTREAM);
}

static void parse_pci_bridge(struct sim_request *request)
{
	plug_bridge(request, pci_bridge_identity, PCI_EXP_TYPE_PCI_BRIDGE);
	if (sim_more(request))
		sim_parse_function_list(request, add_conventional);
	if (!request->failed)
		at.depth--;
}

/* Leaves the innermost switch's upstream port as the innermost bridge. */
static bool return_to_switch(struct sim_request *request)
{
	if (!require(request, at.depth >= 2, "switch"))
		return false;
	at.depth &= ~1;
	at.slot = NULL;
	return true;
}

/* LINK [slot NUMBER] [id ID] [bus NUMBER]. By default it has the id of its switch. */
static void parse_downstream(struct sim_request *request)
{
	struct sim_link link = sim_parse_link(request);
	struct sim_identity identity = { .class = BRIDGE_CLASS };
	const struct bridge *upstream;
	struct sim_function *function;
	unsigned int slot;
	u8 bus;

	if (!return_to_switch(request))
		return;
	upstream = &at.bridges[at.depth - 1];
	slot = upstream->next_slot;
	identity.vendor = sim_config_get(upstream->function, PCI_VENDOR_ID, 2);
	identity.device = sim_config_get(upstream->function, PCI_DEVICE_ID, 2);
	if (sim_accept(request, "slot"))
		slot = sim_parse_hex(request, "the slot", MAX_SLOT);
	if (sim_accept(request, "id"))
		identity = sim_parse_identity(request, BRIDGE_CLASS);
	bus = parse_secondary_bus(request);
	if (!sim_parsed(request))
		return;
	function =
		add_link_end(request, PCI_DEVFN(slot, 0), identity, PCI_EXP_TYPE_DOWNSTREAM, link);
	if (function)
		descend(request, function, link, bus);
}

static void parse_end(struct sim_request *request)
{
	if (return_to_switch(request))
		at.depth--;
}

static void parse_cache_slices(struct sim_request *request)
{
	const struct sim_cpu_model *cpu_model = sim_machine.cpu_model;

	if (sim_machine.sockets[0].boxes)
		sim_fail(request, "this line must come before any 'fault' line");
	sim_machine.cache_slices = sim_number(request, "the number of slices", 1,
					      cpu_model ? cpu_model->cache_slices : U16_MAX);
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
		{ "nfit", skip },
		{ "nodes", skip },
		{ "qemu-device", skip },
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
	static const struct sim_verb socket_lines[] = {
		{ "builtin", parse_builtin },
		{ "bus", parse_bus },
		{ "card", parse_card },
		{ "device", parse_device },
		{ "downstream", parse_downstream },
		{ "end", parse_end },
		{ "functions", parse_functions },
		{ "on-die", parse_on_die },
		{ "on-die-port", parse_on_die_port },
		{ "pci-bridge", parse_pci_bridge },
		{ "port", parse_port },
		{ "spare-units", parse_spare_units },
		{ "stack", parse_stack },
		{ "swap-units", parse_swap_units },
		{ "switch", parse_switch },
		{ "uncore-buses", parse_uncore_buses },
		{ "virtual-functions", parse_virtual_functions },
		{ "vmd", parse_vmd },
		{},
	};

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
