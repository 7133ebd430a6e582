// SPDX-License-Identifier: GPL-2.0-only
/* Skylake-SP, Cascade Lake and Cooper Lake. */

#include "generations.h"
#include "iio.h"

#define CLASSES_SHIFT 44
#define MSR_CPU_BUS_NUMBER 0x300 /* byte n is the root bus of unit n */
#define CPU_BUS_NUMBER_VALID BIT_ULL(63)

static const struct pcmon_ubox ubox = {
	.device = 0x2014,
	.node_id = 0xc0,
	.node_map = 0xd4,
	.leads = true,
};

static const struct pcmon_constraint iio_constraints[] = {
	PCMON_EVENT_CONSTRAINT(IIO_BY_DEVICE, 0x3),
	PCMON_EVENT_CONSTRAINT(IIO_BY_CPU, 0xc),
	{},
};

static const struct pcmon_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_BY_DEVICE, 0x01, CLASSES_SHIFT) },
	{ IIO_BYTES(inbound_read, IIO_BY_DEVICE, 0x04, CLASSES_SHIFT) },
	{ IIO_BYTES(outbound_write, IIO_BY_CPU, 0x01, CLASSES_SHIFT) },
	{ IIO_BYTES(outbound_read, IIO_BY_CPU, 0x04, CLASSES_SHIFT) },
	{},
};

static const struct pcmon_box_type iio = {
	.name = "iio",
	.scope = PCMON_SCOPE_STACK,
	.access = &pcmon_msr_access,
	.layout = { PCMON_MSR_LAYOUT(48, 8, 1) },
	PCMON_CONTROLS_BEFORE_SPR,
	.parts = 0x0f, /* the next two bits are the IOMMU's own accesses */
	.parts_shift = IIO_PARTS_SHIFT,
	.constraints = iio_constraints,
	.events = iio_events,
};

static const struct pcmon_on_die dmi_devices[] = {
	{ "DMA", .first_slot = 4, .last_slot = 4 },
	{ "chipset", .parts = BIT(0), .first_slot = 0x11, .last_slot = 0x1f },
	{},
};

static const struct pcmon_wiring dmi = { .ports = 4, .on_die = dmi_devices };
static const struct pcmon_wiring pcie = { .ports = 4 };

static const struct pcmon_iio_unit iio_units[] = {
	{ "DMI", 0, &dmi },    { "PCIe0", 1, &pcie }, { "PCIe1", 2, &pcie },
	{ "PCIe2", 3, &pcie }, { "MCP0", 4, &pcie },  { "MCP1", 5, &pcie },
};

static u32 iio_address(unsigned int index)
{
	return 0xa40 + 0x20 * index;
}

static const struct pcmon_iio_map iio_map = { &iio, iio_units, ARRAY_SIZE(iio_units), iio_address };

static int probe(struct pcmon_socket *socket)
{
	struct pci_dev *dev = pcmon_next_function(&ubox, socket->package, ubox.device, NULL);
	int domain = dev ? pci_domain_nr(dev->bus) : -ENODEV, err = 0;
	unsigned int unit;
	u64 buses;

	pci_dev_put(dev);
	if (domain < 0 || pcmon_socket_read_msr(socket, MSR_CPU_BUS_NUMBER, &buses) ||
	    !(buses & CPU_BUS_NUMBER_VALID))
		return pcmon_iio_add_unmapped(socket, &iio_map);

	/* Only unit 0 can be on bus 0; for the others it means that the stack is absent. */
	for (unit = 0; !err && unit < ARRAY_SIZE(iio_units); unit++, buses >>= 8)
		if ((u8)buses || !unit)
			err = pcmon_iio_add_mapped(socket, &iio_map, unit, domain, (u8)buses);
	return err;
}

static const struct pcmon_box_type *const types[] = { &iio, NULL };

const struct pcmon_generation pcmon_skx = { "Skylake-SP, Cascade Lake or Cooper Lake", types,
					    probe };
