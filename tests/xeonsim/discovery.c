// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the firmware's discovery tables. They are made to catch a careless reader: they have
 * holes, a long stride, a falling order and a BAR above 4 GiB. Units that a table does not list
 * still have their registers.
 */
#include <linux/bitfield.h>
#include <linux/io.h>
#include <linux/sizes.h>

#include "block.h"
#include "discovery.h"
#include "global_control.h"
#include "machine.h"
#include "mmio.h"
#include "pcie.h"

#define DISCOVERY_ID 0x09a7
#define DISCOVERY_SLOT 3 /* function 0 is the MSM */
#define FIRST_FUNCTION 4 /* after those of a UPI link */
#define TABLE_BYTES SZ_32K
#define MAX_TABLES 4 /* a socket */
#define MEMORY_BYTES (SIM_MAX_SOCKETS * MAX_TABLES * TABLE_BYTES)
#define TABLE_BAR 2

#define DVSEC_BYTES 0x10
#define DVSEC_ENTRY_ID 0x8
#define DVSEC_BAR 0xc
#define PMON_ENTRY_ID 1

#define ACCESS GENMASK_ULL(63, 62)
#define GLOBAL_STRIDE GENMASK_ULL(15, 8)
#define GLOBAL_UNITS GENMASK_ULL(25, 16)
#define UNIT_COUNTERS GENMASK_ULL(7, 0)
#define UNIT_CONTROL GENMASK_ULL(15, 8)
#define UNIT_WIDTH GENMASK_ULL(23, 16)
#define UNIT_COUNTER GENMASK_ULL(31, 24)
#define UNIT_STATUS GENMASK_ULL(39, 32)
#define UNIT_TYPE GENMASK_ULL(15, 0)
#define UNIT_ID GENMASK_ULL(31, 16)

#define PCI_DOMAIN GENMASK_ULL(30, 28)
#define PCI_BUS GENMASK_ULL(27, 20)
#define PCI_FUNCTION GENMASK_ULL(19, 12) /* a devfn */

#define UNITS_BETWEEN_HOLES 3
#define HOLE_ID 99

/* The stride is longer than an entry, so that a reader has to take it from the table. */
struct entry {
	u64 layout, address, identity, padding;
};

struct table {
	struct entry *entries; /* the first is the global one */
	unsigned int length, units;
};

static phys_addr_t memory;
static bool changed; /* by a command */

static bool has_tables(const struct sim_socket *socket)
{
	return memory && sim_machine.cpu_model && sim_machine.cpu_model->discovery &&
	       socket->uncore_buses[0];
}

static phys_addr_t table_address(const struct sim_socket *socket, unsigned int number)
{
	return memory + (socket->id * MAX_TABLES + number) * TABLE_BYTES;
}

/* The table is mapped only briefly, because its readers map the same memory uncached. */
static void *map_table(struct sim_request *request, const struct sim_socket *socket,
		       unsigned int number)
{
	void *table = memremap(table_address(socket, number), TABLE_BYTES, MEMREMAP_WB);

	if (!table)
		sim_fail(request, "cannot map the memory for a discovery table");
	return table;
}

void sim_parse_discovery_memory(struct sim_request *request)
{
	memory = sim_number(request, "the address", SZ_1M, BIT_ULL(40));
	if (!IS_ALIGNED(memory, TABLE_BYTES) ||
	    region_intersects(memory, MEMORY_BYTES, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
		    REGION_DISJOINT)
		sim_fail(request, "reserve an aligned megabyte there with 'cmdline memmap='");
}

void sim_parse_spare_units(struct sim_request *request, struct sim_socket *socket)
{
	do {
		unsigned int id =
			sim_number(request, "a PMON id", 0, sim_machine.cpu_model->stacks - 1);

		socket->stacks[id].spare = true;
	} while (!request->failed && sim_more(request));
}

bool sim_stack_is_listed(const struct sim_box *box)
{
	const struct sim_stack *stack = &box->socket->stacks[box->id];

	return stack->bus || stack->spare;
}

unsigned int sim_discovery_tables(void)
{
	const struct sim_discovery *discovery = sim_machine.cpu_model->discovery;

	return discovery ? discovery->tables : 1;
}

unsigned int sim_table_of(const struct sim_box *box)
{
	return box->id % sim_discovery_tables();
}

/* The ids of IIO slots 2, 4, 6 and 9 are those of a Xeon 8480+. The others are invented. */
static unsigned int unit_id(enum sim_unit_type unit_type, const struct sim_box *box)
{
	static const u8 shuffled[SIM_MAX_STACKS] = { 1, 0, 5, 4,  7,  6,  11, 8,
						     9, 2, 3, 10, 13, 12, 15, 14 };

	if ((unit_type == SIM_UNIT_IIO || unit_type == SIM_UNIT_IRP) &&
	    sim_chosen(box->socket, SIM_CHOICE_UNIT_IDS) == SIM_IDS_SHUFFLED)
		return shuffled[box->id];
	return box->id;
}

static struct entry describe(enum sim_unit_type unit_type, const struct sim_box *box)
{
	const struct sim_box_type *type = box->type;

	return (struct entry){
		.layout = FIELD_PREP(UNIT_COUNTERS, type->counters) |
			  FIELD_PREP(UNIT_CONTROL, type->control_offset) |
			  FIELD_PREP(UNIT_WIDTH, type->width) |
			  FIELD_PREP(UNIT_COUNTER, type->counter_offset) |
			  FIELD_PREP(UNIT_STATUS, type->status_offset),
		.address = box->address,
		.identity = FIELD_PREP(UNIT_TYPE, unit_type) |
			    FIELD_PREP(UNIT_ID, unit_id(unit_type, box)),
	};
}

/* Returns the box control's address. A deliberately wrong one names the previous function. */
static u64 block_address(const struct sim_box *box)
{
	const struct sim_block *block = box->type->block;
	const struct sim_root_bus *bus = sim_block_bus(box);

	if (block->space == SIM_ACCESS_MMIO)
		return sim_mmio_base(box->socket) + box->address + block->box_control;
	return FIELD_PREP(PCI_DOMAIN, bus->sysdata.domain) |
	       FIELD_PREP(PCI_BUS, bus->numbers.start) |
	       FIELD_PREP(PCI_FUNCTION, box->address - box->type->mislisted) | block->box_control;
}

/* The tables know nothing of a fixed counter. */
static struct entry describe_block(const struct sim_box *box)
{
	const struct sim_box_type *type = box->type;
	const struct sim_block *block = type->block;

	return (struct entry){
		.layout = FIELD_PREP(UNIT_COUNTERS, type->counters - !!type->fixed_hz) |
			  FIELD_PREP(UNIT_CONTROL, block->controls[0] - block->box_control) |
			  FIELD_PREP(UNIT_WIDTH, type->width) |
			  FIELD_PREP(UNIT_COUNTER, block->counters[0] - block->box_control) |
			  FIELD_PREP(ACCESS, block->space),
		.address = block_address(box),
		.identity = FIELD_PREP(UNIT_TYPE, type->unit_type) | FIELD_PREP(UNIT_ID, box->id),
	};
}

/*
 * Turns @unit into an entry that a reader must skip, in one of five ways that @kind selects. The
 * rest of the entry stays valid, so a reader that overlooks that way finds a false box.
 */
static struct entry make_hole(struct entry unit, unsigned int kind)
{
	unit.identity = (unit.identity & UNIT_TYPE) | FIELD_PREP(UNIT_ID, HOLE_ID);
	switch (kind % 5) {
	case 0:
		return (struct entry){};
	case 1:
		unit.address = 0;
		break;
	case 2:
		unit.layout &= ~UNIT_CONTROL;
		break;
	case 3:
		return (struct entry){ U64_MAX, U64_MAX, U64_MAX };
	default:
		unit.layout &= ~UNIT_COUNTER;
	}
	return unit;
}

static void append(struct sim_request *request, struct table *table, struct entry unit)
{
	if (table->length + 2 > TABLE_BYTES / sizeof(unit)) {
		sim_fail(request, "the CPU's boxes do not fit its discovery tables");
		return;
	}
	if (table->units % UNITS_BETWEEN_HOLES == 0)
		table->entries[table->length++] =
			make_hole(unit, table->units / UNITS_BETWEEN_HOLES);
	table->entries[table->length++] = unit;
	table->units++;
}

/* Boxes go in from the last to the first, so that a position says nothing of an id. */
static void list_boxes(struct sim_request *request, struct table *table,
		       const struct sim_socket *socket, unsigned int number)
{
	const struct sim_discovery *discovery = sim_machine.cpu_model->discovery;
	const struct sim_listing *listing;
	unsigned int i;

	for (listing = discovery->listings; listing->boxes; listing++) {
		for (i = socket->nr_boxes; i--;) {
			const struct sim_box *box = &socket->boxes[i];

			if (box->type == listing->boxes && sim_table_of(box) == number &&
			    (!listing->is_listed || listing->is_listed(box)))
				append(request, table, describe(listing->type, box));
		}
	}
	for (i = socket->nr_boxes; i--;) {
		const struct sim_box *box = &socket->boxes[i];

		if (!box->type->unit_type || !sim_box_is_present(box) ||
		    sim_table_of(box) != number)
			continue;
		append(request, table,
		       box->type->block ? describe_block(box) :
					  describe(box->type->unit_type, box));
	}
}

static void write_table(struct sim_request *request, const struct sim_socket *socket,
			unsigned int number)
{
	struct table table = { map_table(request, socket, number), 1 };

	if (!table.entries)
		return;
	memset(table.entries, 0, TABLE_BYTES);
	list_boxes(request, &table, socket, number);
	table.entries[0] = (struct entry){
		.layout = FIELD_PREP(GLOBAL_STRIDE, sizeof(struct entry) / sizeof(u64)) |
			  FIELD_PREP(GLOBAL_UNITS, table.length - 1),
		.address = sim_global_control_address(socket, number),
	};
	memunmap(table.entries);
}

/* The PMON capability stands between two others, which name a BAR that holds nothing. */
static void add_capabilities(struct sim_function *function)
{
	static const u16 entry_ids[] = { 2, PMON_ENTRY_ID, 4 };
	unsigned int i, offset = PCI_CFG_SPACE_SIZE;

	for (i = 0; i < ARRAY_SIZE(entry_ids); i++, offset += DVSEC_BYTES) {
		u32 next = i + 1 < ARRAY_SIZE(entry_ids) ? offset + DVSEC_BYTES : 0;

		sim_config_set(function, offset, 4, next << 20 | 1 << 16 | PCI_EXT_CAP_ID_DVSEC);
		sim_config_set(function, offset + PCI_DVSEC_HEADER1, 4,
			       DVSEC_BYTES << 20 | 1 << 16 | PCI_VENDOR_ID_INTEL);
		sim_config_set(function, offset + DVSEC_ENTRY_ID, 2, entry_ids[i]);
		sim_config_set(function, offset + DVSEC_BAR, 4,
			       entry_ids[i] == PMON_ENTRY_ID ? TABLE_BAR : 0);
	}
}

static void set_bar(struct sim_function *function, phys_addr_t address)
{
	unsigned int offset = PCI_BASE_ADDRESS_0 + 4 * TABLE_BAR;
	u64 address_bits = ~(u64)(TABLE_BYTES - 1);

	sim_config_set(function, offset, 8, address | PCI_BASE_ADDRESS_MEM_TYPE_64);
	memcpy(function->writable + offset, &address_bits, sizeof(address_bits));
}

void sim_add_discovery_tables(struct sim_request *request, const struct sim_socket *socket)
{
	const struct sim_discovery *discovery = sim_machine.cpu_model->discovery;
	const struct sim_root_bus *bus = socket->uncore_buses[0];
	unsigned int i;

	if (!has_tables(socket))
		return;
	for (i = 0; i < discovery->tables; i++) {
		struct sim_function *function = sim_add_cpu_function(
			request, bus, PCI_DEVFN(DISCOVERY_SLOT, FIRST_FUNCTION + i), DISCOVERY_ID);

		if (!function)
			return;
		add_capabilities(function);
		set_bar(function, table_address(socket, i));
		write_table(request, socket, i);
	}
}

static void show_table(struct sim_request *request, const struct entry *entries)
{
	unsigned int i, units = FIELD_GET(GLOBAL_UNITS, entries->layout);

	for (i = 0; i <= units; i++)
		sim_reply(request, "%#llx %#llx %#llx\n", entries[i].layout, entries[i].address,
			  entries[i].identity);
}

static void change_table(struct sim_request *request, struct entry *entries)
{
	while (!request->failed && sim_more(request)) {
		u64 index = sim_number(request, "ENTRY", 0, TABLE_BYTES / sizeof(*entries) - 1);
		struct entry entry = {};

		entry.layout = sim_number(request, "LAYOUT", 0, U64_MAX);
		entry.address = sim_number(request, "ADDRESS", 0, U64_MAX);
		entry.identity = sim_number(request, "IDENTITY", 0, U64_MAX);
		if (!request->failed)
			entries[index] = entry;
		changed = true;
	}
}

void sim_discovery_table(struct sim_request *request)
{
	const struct sim_socket *socket = sim_parse_socket(request);
	struct entry *entries;
	unsigned int number;

	if (!has_tables(socket)) {
		sim_fail(request, "this machine has no discovery tables");
		return;
	}
	number = sim_number(request, "TABLE", 0, sim_machine.cpu_model->discovery->tables - 1);
	entries = request->failed ? NULL : map_table(request, socket, number);
	if (!entries)
		return;
	if (sim_more(request))
		change_table(request, entries);
	else
		show_table(request, entries);
	memunmap(entries);
}

void sim_discovery_rewrite(struct sim_request *request)
{
	const struct sim_socket *socket;
	unsigned int i;

	changed = false;
	sim_for_each_socket(socket)
		for (i = 0; has_tables(socket) && i < sim_machine.cpu_model->discovery->tables; i++)
			write_table(request, socket, i);
}

void sim_discovery_reset(struct sim_request *request)
{
	if (changed)
		sim_discovery_rewrite(request);
}
