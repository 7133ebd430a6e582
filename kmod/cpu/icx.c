// SPDX-License-Identifier: GPL-2.0-only
/* Ice Lake-SP. */

#include "generations.h"
#include "iio.h"

#define CLASSES_SHIFT 48

static const struct pcmon_ubox ubox = { .device = 0x3450, .node_id = 0xc0, .node_map = 0xd4 };

static const struct pcmon_constraint iio_constraints[] = {
	PCMON_EVENT_CONSTRAINT(IIO_BY_DEVICE, 0x3),
	PCMON_EVENT_CONSTRAINT(IIO_BY_CPU, 0xc),
	{},
};

static const struct pcmon_event iio_events[] = {
	{ IIO_BYTES(inbound_write, IIO_BY_DEVICE, 0x01, CLASSES_SHIFT) },
	{ IIO_BYTES(inbound_read, IIO_BY_DEVICE, 0x04, CLASSES_SHIFT) },
	{ IIO_BYTES(outbound_write, IIO_BY_CPU, 0x01, CLASSES_SHIFT) },
	/* The device's completions. Here 0xc0 with umask 0x04 would count inbound reads again. */
	{ IIO_BYTES(outbound_read, IIO_BY_DEVICE, 0x80, CLASSES_SHIFT),
	  .flags = PCMON_METRIC_CONTENDS },
	{},
};

static const struct pcmon_box_type iio = {
	.name = "iio",
	.scope = PCMON_SCOPE_STACK,
	.access = &pcmon_msr_access,
	.layout = { PCMON_MSR_LAYOUT(48, 8, 1) },
	PCMON_CONTROLS_BEFORE_SPR,
	.parts = 0xff,
	.parts_shift = IIO_PARTS_SHIFT,
	.constraints = iio_constraints,
	.events = iio_events,
};

static const struct pcmon_on_die dmi_devices[] = {
	{ "DMA", .parts = BIT(3), .first_slot = 1, .last_slot = 1 },
	{ "chipset", .parts = BIT(0), .first_slot = 0x11, .last_slot = 0x1f },
	{},
};

static const struct pcmon_wiring dmi = { .on_die = dmi_devices };
static const struct pcmon_wiring pcie = { .first_slot = 2, .ports = 4 };

/* By SAD id. */
static const struct pcmon_iio_unit iio_units[] = {
	{ "DMI", 5, &dmi },  { "PCIe0", 0, &pcie }, { "PCIe1", 1, &pcie },
	{ "MCP", 2, &pcie }, { "PCIe2", 3, &pcie }, { "PCIe3", 4, &pcie },
};

static u32 iio_address(unsigned int index)
{
	static const u16 addresses[] = { 0xa50, 0xa70, 0xa90, 0xae0, 0xb00, 0xb20 };

	return addresses[index];
}

static const struct pcmon_iio_map iio_map = { &iio, iio_units, ARRAY_SIZE(iio_units), iio_address };

static int probe(struct pcmon_socket *socket)
{
	return pcmon_iio_probe_mesh2iio(socket, &iio_map, &ubox);
}

static const struct pcmon_box_type *const types[] = { &iio, NULL };

const struct pcmon_generation pcmon_icx = { "Ice Lake-SP", types, probe };
