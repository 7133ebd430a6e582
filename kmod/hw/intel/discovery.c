// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the PMON discovery tables. Each table is in MMIO, behind a BAR of one of the CPU's own PCI
 * functions, and has an entry for each box.
 */

#include <linux/bitfield.h>
#include <linux/io.h>

#include "hw/access.h"
#include "discovery.h"
#include "ubox.h"

/* The PCIe vendor capability that points to a table. */
#define DVSEC_CAPABILITY 0x23
#define DVSEC_ID 0x8
#define DVSEC_ID_PMON 1
#define DVSEC_LOCATION 0xc /* holds the number of the BAR that has the table */

/*
 * Each entry has three 64-bit words. The first entry describes the table itself, with these fields
 * in its first word and the address of the global control in its second.
 */
#define ENTRY_WORDS 3
#define TABLE_STRIDE GENMASK_ULL(15, 8)
#define TABLE_UNITS GENMASK_ULL(25, 16)

/* Every other entry has these fields in its first and third words, and an address in its second. */
#define UNIT_COUNTERS GENMASK_ULL(7, 0)
#define UNIT_CONTROL GENMASK_ULL(15, 8)
#define UNIT_WIDTH GENMASK_ULL(23, 16)
#define UNIT_COUNT GENMASK_ULL(31, 24)
#define UNIT_ACCESS GENMASK_ULL(63, 62)
#define UNIT_TYPE GENMASK_ULL(15, 0)
#define UNIT_ID GENMASK_ULL(31, 16)

/*
 * What to do with a table. @found gets each entry of @type, and @found_global_msr gets the address
 * of the table's global control. Either may be NULL.
 */
struct search {
	u16 type;
	int (*found)(const struct pcmon_unit *unit, void *data);
	void (*found_global_msr)(u64 address, void *data);
	void *data;
};

struct table_location {
	u64 address; /* a physical address, or 0 if the capability has no table */
	u64 room; /* the most bytes that the table can take */
};

/*
 * Finds the table that a vendor capability points to. The firmware may hide the BAR from Linux, in
 * which case the BAR's size is unknown and sets no limit.
 */
static struct table_location find_table(struct pci_dev *dev, int capability)
{
	struct table_location location = {};
	u32 id, bar, low, high = 0;

	if (pcmon_read_config(dev, capability + DVSEC_ID, &id) || (u16)id != DVSEC_ID_PMON ||
	    pcmon_read_config(dev, capability + DVSEC_LOCATION, &bar) || bar >= PCI_STD_NUM_BARS ||
	    pcmon_read_config(dev, PCI_BASE_ADDRESS_0 + 4 * bar, &low))
		return location;
	if ((low & PCI_BASE_ADDRESS_MEM_TYPE_MASK) == PCI_BASE_ADDRESS_MEM_TYPE_64 &&
	    pcmon_read_config(dev, PCI_BASE_ADDRESS_0 + 4 * (bar + 1), &high))
		return location;
	location.address = (u64)high << 32 | (low & PCI_BASE_ADDRESS_MEM_MASK);
	location.room = pci_resource_len(dev, bar) ?: U64_MAX;
	return location;
}

/* Decodes an entry. Returns false if the entry is empty or cannot be read. */
static bool read_unit(const u64 __iomem *entry, struct pcmon_unit *unit)
{
	u64 layout = readq(entry), address = readq(entry + 1), name = readq(entry + 2);

	*unit = (struct pcmon_unit){
		.type = FIELD_GET(UNIT_TYPE, name),
		.id = FIELD_GET(UNIT_ID, name),
		.access = FIELD_GET(UNIT_ACCESS, layout),
		.counters = FIELD_GET(UNIT_COUNTERS, layout),
		.width = FIELD_GET(UNIT_WIDTH, layout),
		.control = FIELD_GET(UNIT_CONTROL, layout),
		.count = FIELD_GET(UNIT_COUNT, layout),
		.address = address,
	};
	return address && unit->control && unit->count && layout != U64_MAX && address != U64_MAX &&
	       name != U64_MAX;
}

static int search_table(struct table_location location, const struct search *search)
{
	u64 __iomem *table = pcmon_map_registers(location.address, sizeof(u64));
	unsigned int stride, units, i;
	size_t size;
	int err = 0;
	u64 head;

	if (IS_ERR(table))
		return PTR_ERR(table);
	head = readq(table);
	iounmap(table);
	stride = FIELD_GET(TABLE_STRIDE, head);
	units = FIELD_GET(TABLE_UNITS, head);
	size = (units + 1) * stride * sizeof(u64);
	if (head == U64_MAX || stride < ENTRY_WORDS || !units || size > location.room)
		return -EINVAL;

	table = pcmon_map_registers(location.address, size);
	if (IS_ERR(table))
		return PTR_ERR(table);
	if (search->found_global_msr && FIELD_GET(UNIT_ACCESS, head) == PCMON_UNIT_MSR)
		search->found_global_msr(readq(table + 1), search->data);
	for (i = 1; search->found && !err && i <= units; i++) {
		struct pcmon_unit unit;

		if (read_unit(table + i * stride, &unit) && unit.type == search->type)
			err = search->found(&unit, search->data);
	}
	iounmap(table);
	return err;
}

/*
 * Searches all of a socket's tables. There may be one for each die, and one function may have
 * several vendor capabilities. An invalid table does not stop the search of the others.
 */
static int search_tables(struct pcmon_socket *socket, const struct cpudb_ubox *ubox,
			 const struct search *search)
{
	struct pci_dev *dev = NULL;
	int result = 0;

	while ((dev = pci_get_device(PCI_VENDOR_ID_INTEL, PCI_ANY_ID, dev))) {
		int capability = 0, most = PCI_CFG_SPACE_EXP_SIZE / 16; /* the list may loop */

		while (most-- && (capability = pci_find_next_ext_capability(dev, capability,
									    DVSEC_CAPABILITY))) {
			struct table_location location = find_table(dev, capability);
			int err;

			if (!location.address || pcmon_package_of(ubox, dev) != socket->package)
				continue;
			err = search_table(location, search);
			if (err && result != -ENOMEM)
				result = err;
		}
	}
	if (result == -EINVAL)
		pr_warn_once("ignoring a PMON discovery table that is corrupt or out of reach\n");
	return result;
}

int pcmon_discover(struct pcmon_socket *socket, const struct cpudb_ubox *ubox, u16 type,
		   int (*found)(const struct pcmon_unit *unit, void *data), void *data)
{
	const struct search search = { .type = type, .found = found, .data = data };

	return search_tables(socket, ubox, &search);
}

struct global_controls {
	u32 *msrs;
	int room;
	int count;
};

/* A reset writes to these MSRs, so any address outside the PMON range is ignored. */
static void list_global_control(u64 address, void *data)
{
	struct global_controls *controls = data;
	int i;

	if (address < FIRST_PMON_MSR || address > LAST_PMON_MSR)
		return;
	for (i = 0; i < controls->count; i++)
		if (controls->msrs[i] == address)
			return;
	if (controls->count < controls->room)
		controls->msrs[controls->count++] = address;
}

int pcmon_discover_global_controls(struct pcmon_socket *socket, u32 *msrs, int room)
{
	struct global_controls controls = { .msrs = msrs, .room = room };
	const struct search search = { .found_global_msr = list_global_control, .data = &controls };

	return search_tables(socket, NULL, &search) == -ENOMEM ? -ENOMEM : controls.count;
}

struct range_search {
	const struct cpudb_layout *layout;
	const struct cpudb_msr_range *range;
	unsigned long *listed;
};

/* An entry must match the CPU's tables, so that a corrupt one cannot direct a write elsewhere. */
static int mark_listed(const struct pcmon_unit *unit, void *data)
{
	const struct range_search *search = data;
	u64 offset = unit->address - search->range->first;

	if (unit->access != PCMON_UNIT_MSR || offset % search->range->step ||
	    offset / search->range->step >= search->range->count ||
	    !pcmon_unit_has_layout(unit, search->layout))
		return -EINVAL;
	__set_bit(offset / search->range->step, search->listed);
	return 0;
}

int pcmon_discover_range(struct pcmon_socket *socket, const struct cpudb_box_probe *probe,
			 u16 unit_type, const struct cpudb_msr_range *range, unsigned long *listed)
{
	struct range_search search = {
		.layout = &probe->type->layout,
		.range = range,
		.listed = listed,
	};
	int err;

	bitmap_zero(listed, range->count);
	err = pcmon_discover(socket, probe->ubox, unit_type, mark_listed, &search);
	if (err)
		bitmap_zero(listed, range->count);
	return err == -ENOMEM ? err : 0;
}
